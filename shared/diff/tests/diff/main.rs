//! The diff's tests. They run natively and on 32-bit wasm.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test fails by panicking")]

mod changes;
mod documents;
mod generate;
mod laws;
mod paths;
mod units;
