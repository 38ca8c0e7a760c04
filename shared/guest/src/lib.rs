//! The glue between Lockstep's rules and the hosts of wasm policies.
//!
//! A policy crate is one call of [`export!`]. On other targets than wasm that expands to no export, so
//! the whole workspace builds natively.

#[cfg(all(target_arch = "wasm32", target_os = "wasi"))]
mod cluster;
#[cfg(all(target_arch = "wasm32", target_os = "wasi"))]
#[doc(hidden)]
pub mod wapc;

#[doc(hidden)]
pub use lockstep_rules::Policy;

/// Exports a [`Policy`](lockstep_rules::Policy) from a `cdylib`.
#[macro_export]
macro_rules! export {
    ($policy:expr) => {
        #[allow(dead_code, reason = "only wasm targets export it")]
        static POLICY: &$crate::Policy = &$policy;

        /// The host calls this once for each instance.
        #[cfg(all(target_arch = "wasm32", target_os = "wasi"))]
        #[allow(unsafe_code, reason = "the host finds it by name")]
        #[unsafe(no_mangle)]
        pub extern "C" fn wapc_init() {
            $crate::wapc::register(POLICY);
        }
    };
}
