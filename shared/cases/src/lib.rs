//! Old/new test cases with expected verdicts: the format of `lockstep test` and of the rules' own tests.
//!
//! docs/cases.md describes the files. This crate does no I/O, so the cases also run on wasm.

mod case;
mod edit;
mod expect;
mod file;

pub use case::Case;
pub use file::{Error, read};
