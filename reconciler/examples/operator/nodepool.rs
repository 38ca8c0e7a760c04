//! Redpanda Clusters: this operator makes each pool's StatefulSet, and the library grows, drains and deletes it.

use std::sync::Arc;

use anyhow::Result;
use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::Pod;
use kube::api::{Patch, PatchParams, PostParams};
use kube::core::{ApiResource, DynamicObject, GroupVersionKind};
use kube::{Api, Client, Resource, ResourceExt};
use lockstep_reconciler::{Broker, Executor, HookError, Reconciler, kinds};
use lockstep_rules::Document;
use lockstep_rules::nodepool::{self, DesiredPool};
use serde_json::{Value, json};

pub(crate) async fn run(client: &Client, namespace: &str) -> Result<()> {
    let (leaving, staying) = (client.clone(), client.clone());
    let executor = Executor::new(client.clone())
        .on_decommission(move |broker| tell(leaving.clone(), broker, Some("leaving")))
        .on_recommission(move |broker| tell(staying.clone(), broker, None));
    let sets = Api::namespaced(client.clone(), namespace);
    let own_work = move |cluster| create_sets(sets.clone(), cluster);
    crate::control(client, namespace, kinds::NODEPOOL, Reconciler::from(executor), own_work).await
}

/// Stands in for Redpanda's admin API, so that the example runs with any image. A pod annotation asks the
/// broker to leave, and whoever plays the broker answers by changing it to `left`.
async fn tell(client: Client, broker: Broker, wish: Option<&str>) -> Result<bool, HookError> {
    let (pods, key) =
        (Api::<Pod>::namespaced(client, &broker.namespace), format!("example.com/broker-{}", broker.id));
    let pod = pods.get(&broker.pod).await?;
    match (pod.annotations().get(&key).map(String::as_str), wish) {
        (Some("left"), Some(_)) | (None, None) => Ok(true),
        (Some("left"), None) => Err(format!("broker {} has already left", broker.id).into()),
        (Some(_), Some(_)) => Ok(false),
        _ => {
            let patch =
                json!({"metadata": {"resourceVersion": pod.resource_version(), "annotations": {key: wish}}});
            pods.patch(&broker.pod, &PatchParams::default(), &Patch::Merge(patch)).await?;
            Ok(false)
        }
    }
}

async fn create_sets(sets: Api<StatefulSet>, cluster: Arc<DynamicObject>) -> Result<()> {
    for pool in nodepool::desired_pools(&Document::from_serialize(&*cluster)?.root())? {
        if cluster.metadata.deletion_timestamp.is_none() && sets.get_opt(&pool.stateful_set).await?.is_none()
        {
            sets.create(&PostParams::default(), &stateful_set(&cluster, &pool)?).await?;
        }
    }
    Ok(())
}

/// It starts with no replicas: sizes are the planner's.
fn stateful_set(cluster: &DynamicObject, pool: &DesiredPool) -> serde_json::Result<StatefulSet> {
    let text = |key| cluster.data.pointer(key).and_then(Value::as_str).unwrap_or_default();
    let container = json!({
        "name": "redpanda",
        "image": format!("{}:{}", text("/spec/image"), text("/spec/version")),
        "volumeMounts": [{"name": "datadir", "mountPath": "/var/lib/redpanda/data"}],
    });
    let labels =
        json!({"app.kubernetes.io/instance": cluster.name_any(), "cluster.redpanda.com/nodepool": pool.name});
    let kind = GroupVersionKind::gvk("redpanda.vectorized.io", "v1alpha1", "Cluster");
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "100Gi"}}});
    serde_json::from_value(json!({
        "metadata": {
            "name": pool.stateful_set,
            "annotations": {nodepool::POOL_ANNOTATION: pool.annotation},
            "ownerReferences": [cluster.controller_owner_ref(&ApiResource::from_gvk(&kind))],
        },
        "spec": {
            "replicas": 0,
            "serviceName": cluster.name_any(),
            "podManagementPolicy": "Parallel",
            "updateStrategy": {"type": "OnDelete"},
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
            "volumeClaimTemplates": [{"metadata": {"name": "datadir"}, "spec": claim}],
        },
    }))
}
