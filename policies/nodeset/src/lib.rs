//! The `nodeset` rules as a wasm policy.

lockstep_guest::export!(lockstep_rules::nodeset::POLICY);
