//! Tests of the real binary.
#![cfg(test)]

mod desk;
mod plan;
