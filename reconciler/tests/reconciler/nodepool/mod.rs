//! Redpanda's node pools. The tests play the vendor's operator, and kube-controller-manager makes the pods.

mod acting;
mod example;
mod observing;
mod owning;

use lockstep_testkit::eventually;
use serde_json::{Value, json};

use crate::support::{Scene, annotate, controlled_by};

const RECORD: &str = "nodepool-events";
const SET: &str = "StatefulSet";
const POOL_SPEC: &str = "cluster.redpanda.com/node-pool-spec";
const BROKER_ID: &str = "operator.redpanda.com/node-id";

fn pools(sizes: &[(&str, u64)]) -> Value {
    let pool = |(name, replicas): &(&str, u64)| {
        let resources = json!({"requests": {"cpu": "2000m", "memory": "8Gi"}});
        json!({"name": name, "replicas": replicas, "storage": {}, "cloudCacheStorage": {}, "resources": resources})
    };
    sizes.iter().map(pool).collect()
}

/// One of `pools`, as the vendor's operator writes it into the annotation.
fn pool_spec(name: &str, replicas: u64) -> String {
    let resources = r#""resources":{"requests":{"cpu":"2","memory":"8Gi"}}"#;
    format!(
        r#"{{"name":"{name}","replicas":{replicas},"storage":{{"capacity":"0"}},{resources},"cloudCacheStorage":{{"capacity":"0"}},"hostIndexOffset":0}}"#
    )
}

fn cluster(name: &str, sizes: &[(&str, u64)]) -> Value {
    json!({
        "apiVersion": "redpanda.vectorized.io/v1alpha1", "kind": "Cluster", "metadata": {"name": name},
        "spec": {"image": "example.test/redpanda", "version": "v24.1.8", "nodePools": pools(sizes)},
    })
}

/// A StatefulSet that the Cluster `events` would make, whoever `owner` is.
fn stateful_set(owner: &Value, pool: &str, replicas: u64) -> Value {
    let labels = json!({"app.kubernetes.io/instance": "events", "cluster.redpanda.com/nodepool": pool});
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "100Gi"}}});
    json!({
        "apiVersion": "apps/v1", "kind": SET,
        "metadata": {
            "name": format!("events-{pool}"), "labels": labels, "ownerReferences": controlled_by(owner),
            "annotations": {POOL_SPEC: pool_spec(pool, replicas)},
        },
        "spec": {
            "replicas": replicas, "podManagementPolicy": "Parallel", "updateStrategy": {"type": "OnDelete"},
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "redpanda", "image": "redpanda"}]}},
            "volumeClaimTemplates": [{"metadata": {"name": "datadir"}, "spec": claim}],
        },
    })
}

/// Creates the Cluster `events` with running pools.
fn running(scene: &Scene, sizes: &[(&str, u64)]) -> Value {
    let created = scene.create(&cluster("events", sizes));
    for (pool, replicas) in sizes {
        scene.create(&stateful_set(&created, pool, *replicas));
    }
    register_brokers(scene, sizes.iter().map(|(_, replicas)| replicas).sum());
    created
}

/// Waits for this many pods, and numbers their brokers from 10 by name, so that no id is an ordinal.
fn register_brokers(scene: &Scene, brokers: u64) {
    let counted = |set: &Value| set["status"]["replicas"].as_u64().unwrap_or(0);
    eventually("the pods", || scene.list(SET).iter().map(counted).sum::<u64>() == brokers);
    for (position, pod) in scene.names("Pod").iter().enumerate() {
        scene.patch("Pod", pod, &annotate(BROKER_ID, (10 + position).to_string()));
    }
}

fn ask_for(scene: &Scene, sizes: &[(&str, u64)]) {
    scene.patch("Cluster", "events", &json!({"spec": {"nodePools": pools(sizes)}}));
}

fn stored(scene: &Scene, set: &str) -> Value {
    scene.get(SET, set).unwrap()["metadata"]["annotations"][POOL_SPEC].take()
}

fn recoverable(scene: &Scene) -> Value {
    scene.record_with(RECORD, "PoolsRecoverable", "True", "AnnotationsCurrent")
}

fn scaled(scene: &Scene) -> Value {
    scene.record_with(RECORD, "PoolsScaled", "True", "Settled")
}
