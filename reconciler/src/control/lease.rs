//! Leader election by Lease.
//!
//! As in client-go, every write is conditional and no replica trusts another's clock: a Lease has expired
//! once it has stood unchanged for its duration. The crates for this compare wall clocks and write blindly.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::Api;
use kube::api::PostParams;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::Options;
use super::problems::Slot;
use crate::store::random_text;
use crate::{Error, Reconciler};

const NAME: &str = "lockstep-reconciler";
/// How long shutdown waits for the Lease to be given up.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(5);

/// The time for which no other replica can be the leader.
#[derive(Clone)]
pub(crate) struct Term(Arc<Mutex<Instant>>);

impl Term {
    /// Asked before each action, since a process that was paused may not have noticed its loss yet.
    pub(crate) fn holds(&self) -> bool {
        Instant::now() < *self.0.lock()
    }
}

pub(super) struct Elector {
    api: Api<Lease>,
    name: String,
    identity: String,
    seconds: u16,
    /// The version last seen, and since when.
    seen: Option<(Option<String>, Instant)>,
    has_held: bool,
    problem: Slot,
}

impl Elector {
    pub(super) fn new(reconciler: &Reconciler, options: &Options) -> Result<Self, Error> {
        let client = reconciler.executor.cluster.client.clone();
        let namespace = options.lease_namespace.as_deref().unwrap_or(client.default_namespace()).to_owned();
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| NAME.to_owned());
        Ok(Self {
            api: Api::namespaced(client, &namespace),
            // Reconcilers of different namespaces do not compete.
            name: options
                .namespace
                .as_ref()
                .map_or_else(|| NAME.to_owned(), |watched| format!("{NAME}-{watched}")),
            identity: format!("{host}_{}", random_text()?),
            seconds: options.lease_seconds.max(1),
            seen: None,
            has_held: false,
            problem: reconciler.problems.slot("the Lease has not been read yet".to_owned()),
        })
    }

    /// A leader stops a third of the duration before another may start.
    fn term_length(&self) -> Duration {
        Duration::from_secs(self.seconds.into()) * 2 / 3
    }

    fn interval(&self) -> Duration {
        self.term_length() / 5
    }

    pub(super) async fn acquire(&mut self) -> Term {
        loop {
            let end = Instant::now() + self.term_length();
            if self.attempt(end).await {
                tracing::info!(lease = self.name, identity = self.identity, "took the Lease");
                return Term(Arc::new(Mutex::new(end)));
            }
            sleep(self.interval()).await;
        }
    }

    /// Renews the Lease, and returns once the term has run out.
    pub(super) async fn keep(&mut self, term: &Term) {
        loop {
            let end = *term.0.lock();
            tokio::time::sleep_until(end.min(Instant::now() + self.interval())).await;
            if !term.holds() {
                return;
            }
            let next_end = Instant::now() + self.term_length();
            if self.attempt(end).await {
                *term.0.lock() = next_end;
            }
        }
    }

    /// Lets another replica start at once.
    pub(super) async fn release(&self) {
        let release = async {
            let mut lease = self.api.get(&self.name).await?;
            if lease
                .spec
                .get_or_insert_default()
                .holder_identity
                .take_if(|holder| *holder == self.identity)
                .is_some()
            {
                self.api.replace(&self.name, &PostParams::default(), &lease).await?;
            }
            Ok::<_, kube::Error>(())
        };
        if self.has_held && !matches!(timeout(RELEASE_TIMEOUT, release).await, Ok(Ok(()))) {
            tracing::warn!("could not give up the Lease, so the next leader waits until it expires");
        }
    }

    async fn attempt(&mut self, deadline: Instant) -> bool {
        let result = timeout_at(deadline, self.claim()).await;
        match result.map(|result| result.map_err(Error::during("take or renew", "the Lease"))) {
            Ok(Ok(held)) => {
                self.problem.clear();
                self.has_held |= held;
                return held;
            }
            // Another replica was quicker.
            Ok(Err(error)) if error.code() == Some(409) => self.problem.clear(),
            Ok(Err(error)) => self.problem.set(&error.to_string()),
            Err(_) => {
                self.problem.set("cannot take or renew the Lease: the API server does not answer in time")
            }
        }
        false
    }

    async fn claim(&mut self) -> Result<bool, kube::Error> {
        let found = self.api.get_opt(&self.name).await?;
        let exists = found.is_some();
        let mut lease = found.unwrap_or_default();
        let before = lease.spec.take().unwrap_or_default();
        self.seen.take_if(|(version, _)| *version != lease.metadata.resource_version);
        let (_, since) =
            self.seen.get_or_insert_with(|| (lease.metadata.resource_version.clone(), Instant::now()));

        let holder = before.holder_identity.as_deref().unwrap_or_default();
        let ours = holder == self.identity;
        let lasts = Duration::from_secs(before.lease_duration_seconds.unwrap_or(0).unsigned_abs().into());
        if !ours && !holder.is_empty() && since.elapsed() < lasts {
            return Ok(false);
        }
        let now = MicroTime(Timestamp::now());
        lease.metadata.name = Some(self.name.clone());
        lease.spec = Some(LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: Some(self.seconds.into()),
            acquire_time: before.acquire_time.filter(|_| ours).or(Some(now.clone())),
            renew_time: Some(now),
            lease_transitions: Some(
                before.lease_transitions.unwrap_or(0).saturating_add((exists && !ours).into()),
            ),
            ..LeaseSpec::default()
        });
        match exists {
            true => self.api.replace(&self.name, &PostParams::default(), &lease).await?,
            false => self.api.create(&PostParams::default(), &lease).await?,
        };
        Ok(true)
    }
}
