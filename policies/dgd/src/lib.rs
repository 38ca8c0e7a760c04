//! The `dgd` rules as a wasm policy.

lockstep_guest::export!(lockstep_rules::dgd::POLICY);
