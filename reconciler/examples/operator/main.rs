//! A small operator that owns its workloads, and links Lockstep to update them.
//!
//! ```console
//! $ cargo run -p lockstep-reconciler --example operator -- NAMESPACE
//! ```
//!
//! It stands in for the vendors' operators, so never run it beside one of them or beside the binary.

// One a line.
mod nodepool;
mod podcliqueset;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::StreamExt;
use futures::future::{BoxFuture, try_join_all};
use kube::core::{ApiResource, DynamicObject, GroupVersionKind};
use kube::runtime::controller::{Action, Controller};
use kube::runtime::watcher;
use kube::{Api, Client, ResourceExt};
use lockstep_reconciler::Reconciler;
use lockstep_reconciler::kinds::Kind;

/// A real operator would watch its pods, and need no such timer.
const POLL: Duration = Duration::from_millis(250);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let namespace = std::env::args().nth(1).context("usage: operator NAMESPACE")?;
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds in seconds and without CMake"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    let client = Client::try_default().await?;
    let parts: Vec<BoxFuture<'_, Result<()>>> = vec![
        // One a line.
        Box::pin(podcliqueset::run(&client, &namespace)),
        Box::pin(control(
            &client,
            &namespace,
            lockstep_reconciler::kinds::DGD,
            Reconciler::new(client.clone()),
            async |_| Ok(()),
        )),
        Box::pin(nodepool::run(&client, &namespace)),
    ];
    try_join_all(parts).await.map(drop)
}

/// An ordinary kube controller for one kind. For each object it does the operator's own work, then has
/// Lockstep judge the update, keep the record and take the planned actions.
async fn control<F: Future<Output = Result<()>> + Send + 'static>(
    client: &Client,
    namespace: &str,
    kind: &'static Kind,
    lockstep: Reconciler,
    own_work: impl Fn(Arc<DynamicObject>) -> F + Send,
) -> Result<()> {
    let target = kind.planner().target;
    let version = target.versions.first().context("a kind has a version")?;
    let name = GroupVersionKind::gvk(target.group, version, target.kind);
    let resource = ApiResource::from_gvk_with_plural(&name, target.plural);
    let api = Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource);

    let reconcile = move |object: Arc<DynamicObject>, lockstep: Arc<Reconciler>| {
        let own_work = own_work(object.clone());
        async move {
            own_work.await.map_err(std::io::Error::other)?;
            let namespace = object.namespace().unwrap_or_default();
            let pass = lockstep
                .reconcile(kind, &namespace, &object.name_any())
                .await
                .map_err(std::io::Error::other)?;
            Ok(Action::requeue(pass.again_after.unwrap_or(POLL).min(POLL)))
        }
    };
    let on_error = |object: Arc<DynamicObject>, error: &std::io::Error, _| {
        eprintln!("{}: {error}", object.name_any());
        Action::requeue(POLL)
    };
    let controller = Controller::new_with(api, watcher::Config::default(), resource);
    controller.run(reconcile, on_error, Arc::new(lockstep)).count().await;
    Ok(())
}
