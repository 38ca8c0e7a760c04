//! The `nodepool` rules as a wasm policy.

lockstep_guest::export!(lockstep_rules::nodepool::POLICY);
