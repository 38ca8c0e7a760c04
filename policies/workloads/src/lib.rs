//! The `workloads` rules as a wasm policy.

lockstep_guest::export!(lockstep_rules::workloads::POLICY);
