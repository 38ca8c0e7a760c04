//! What Lockstep's tests share. Everything here is synchronous and fails by panicking.
//!
//! ```no_run
//! use lockstep_testkit::{ControlPlane, eventually};
//!
//! let plane = ControlPlane::start();
//! plane.kubectl(&["create", "namespace", "demo"]).ok();
//! let namespace = eventually("the namespace", || plane.get("/api/v1/namespaces/demo"));
//! assert_eq!(namespace["status"]["phase"], "Active");
//! ```
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "this crate runs only inside tests, where a panic is how a failure is reported"
)]

mod access;
mod daemon;
mod http;
mod kubectl;
mod places;
mod plane;
mod wait;

pub use daemon::{Daemon, free_port};
pub use http::{Response, http_get};
pub use kubectl::Ran;
pub use places::{dist, optional_program, program, reference, root, skipped};
pub use plane::{ControlPlane, Options};
pub use wait::{Outcome, eventually};
