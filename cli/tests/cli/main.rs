//! Tests of the real binary.
#![cfg(test)]

mod corpus;
mod desk;
mod eval;
mod plan;
mod rules;
mod test;
