//! The built modules in their hosts, and their packaging. `make test` builds them first.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used,
    reason = "a panic is how a test's helper reports a failure"
)]

mod admission;
mod chart;
mod kubewarden;
mod metadata;
mod opa;
mod serve;
mod support;
