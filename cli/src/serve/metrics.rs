//! What `/metrics` shows. No label comes from a request, so the series are few and fixed.

use std::time::Duration;

use hyper::StatusCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels = Vec<(&'static str, String)>;

/// What a policy said, whatever its mode.
#[derive(Clone, Copy)]
pub(super) enum Decision {
    Allowed,
    Denied,
    Failed,
}

impl Decision {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Denied => "denied",
            Self::Failed => "failed",
        }
    }
}

pub(super) fn mode(monitors: bool) -> &'static str {
    if monitors { "monitor" } else { "protect" }
}

pub(super) struct Metrics {
    registry: Registry,
    decisions: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram>,
    refusals: Family<Labels, Counter>,
    pub failed_reloads: Counter,
    pub dropped_decisions: Counter,
}

/// One policy's series.
pub(super) struct PolicyMetrics {
    allowed: Counter,
    denied: Counter,
    failed: Counter,
    seconds: Histogram,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut all = Self {
            registry: Registry::with_prefix("lockstep_webhook"),
            decisions: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_25, 4.0, 8))),
            refusals: Family::default(),
            failed_reloads: Counter::default(),
            dropped_decisions: Counter::default(),
        };
        let registry = &mut all.registry;
        registry.register("decisions", "What policies said, before monitor mode", all.decisions.clone());
        registry.register("evaluation_seconds", "The time that evaluations took", all.seconds.clone());
        registry.register("refusals", "Requests that no policy saw", all.refusals.clone());
        registry.register(
            "certificate_failures",
            "Changed certificates that could not be used",
            all.failed_reloads.clone(),
        );
        registry.register(
            "log_drops",
            "Decisions that the log had no room for",
            all.dropped_decisions.clone(),
        );
        all
    }

    /// Starts a policy's series at zero, so that a rate sees its first denial.
    pub(super) fn of_policy(&self, id: &str, monitors: bool) -> PolicyMetrics {
        let policy = ("policy", id.to_owned());
        let [allowed, denied, failed] =
            [Decision::Allowed, Decision::Denied, Decision::Failed].map(|decision| {
                let labels = vec![
                    policy.clone(),
                    ("mode", mode(monitors).into()),
                    ("decision", decision.name().into()),
                ];
                self.decisions.get_or_create_owned(&labels)
            });
        PolicyMetrics { allowed, denied, failed, seconds: self.seconds.get_or_create_owned(&vec![policy]) }
    }

    pub(super) fn count_refusal(&self, status: StatusCode) {
        self.refusals.get_or_create(&vec![("status", status.as_str().to_owned())]).inc();
    }

    pub(super) fn encode(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}

impl PolicyMetrics {
    pub(super) fn count(&self, decision: Decision, took: Duration) {
        self.seconds.observe(took.as_secs_f64());
        match decision {
            Decision::Allowed => self.allowed.inc(),
            Decision::Denied => self.denied.inc(),
            Decision::Failed => self.failed.inc(),
        };
    }
}
