//! The `custom` rules as a wasm policy.

lockstep_guest::export!(lockstep_rules::custom::POLICY);
