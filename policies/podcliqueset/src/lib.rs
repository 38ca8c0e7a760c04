//! The `podcliqueset` rules as a wasm policy.

lockstep_guest::export!(lockstep_rules::podcliqueset::POLICY);
