//! A policy that accepts every request unread.

/// The host calls this once for each instance.
#[cfg(all(target_arch = "wasm32", target_os = "wasi"))]
#[allow(unsafe_code, reason = "the host finds it by name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    use kubewarden_policy_sdk::wapc_guest::register_function;

    register_function("validate", |_| kubewarden_policy_sdk::accept_request());
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    register_function("protocol_version", kubewarden_policy_sdk::protocol_version_guest);
}
