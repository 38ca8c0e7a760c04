//! Rules about what an update to a Kubernetes resource will do.
//!
//! ```
//! use lockstep_rules::{Document, Request, Settings, evaluate};
//!
//! let graph = |service: &str| {
//!     Document::parse(format!(
//!         r#"{{"apiVersion": "nvidia.com/v1alpha1", "kind": "DynamoGraphDeployment",
//!             "metadata": {{"name": "llama"}}, "spec": {{"services": {{"Decode": {service}}}}}}}"#
//!     ))
//! };
//! let old = graph(r#"{"componentType": "worker"}"#)?;
//! let new = graph(r#"{"componentType": "worker", "multinode": {"nodeCount": 2}}"#)?;
//!
//! let verdict = evaluate(&Request::update(old.root(), new.root()), &Settings::default());
//! assert!(!verdict.allowed());
//! assert_eq!(verdict.findings[0].rule, "dgd/node-topology");
//! # Ok::<(), lockstep_rules::DocumentError>(())
//! ```
//!
//! Nothing here does I/O or reads a clock, so equal inputs give equal verdicts in every host.

mod admission;
mod approval;
mod check;
mod draft;
mod immutable;
mod mask;
mod meta;
mod pair;
mod pod;
mod policy;
mod request;
mod rule;
mod settings;
mod verdict;
mod wire;
mod words;

pub mod custom;
pub mod dgd;
pub mod nodepool;
pub mod nodeset;
pub mod plan;
pub mod podcliqueset;
#[doc(hidden)]
pub mod record;
pub mod workloads;

pub use admission::Admission;
pub use approval::APPROVE_ANNOTATION;
pub use lockstep_diff::{Document, DocumentError, Node, Path, ReadError};
pub use mask::{MASK, is_sensitive};
pub use policy::{Policy, Target};
pub use request::{Lookup, Operation, Request, Source};
pub use rule::{Effect, RefusedBy, Rule, Severity};
pub use settings::{PolicySettings, Setting, SettingDefault, Settings};
pub use verdict::{Finding, NotChecked, Restarts, Unreadable, Verdict};

/// Every policy.
pub const POLICIES: &[&Policy] = &[
    // In the order of the rule reference.
    &dgd::POLICY,
    &podcliqueset::POLICY,
    &nodeset::POLICY,
    &nodepool::POLICY,
    &workloads::POLICY,
    &custom::POLICY,
];

/// Judges one request by every policy that covers its kind.
pub fn evaluate(request: &Request<'_>, settings: &Settings) -> Verdict {
    POLICIES.iter().map(|policy| policy.evaluate(request, settings.of(policy))).collect()
}

/// The other objects that rules would read for this request. Pass them as [`Request::related`].
pub fn lookups(request: &Request<'_>) -> Vec<Lookup> {
    POLICIES.iter().flat_map(|policy| policy.lookups(request)).collect()
}
