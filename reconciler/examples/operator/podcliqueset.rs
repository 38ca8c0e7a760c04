//! PodCliqueSets. The plan is the whole work: it creates the groups, PodCliques and pods, scales them,
//! runs RollingRecreate and OnDelete, and writes the set's status.

use anyhow::Result;
use kube::Client;
use lockstep_reconciler::{Reconciler, kinds};

pub(crate) async fn run(client: &Client, namespace: &str) -> Result<()> {
    // Services, PodGangs and autoscalers would be the operator's own work.
    let own_work = async |_| Ok(());
    crate::control(client, namespace, kinds::PODCLIQUESET, Reconciler::new(client.clone()), own_work).await
}
