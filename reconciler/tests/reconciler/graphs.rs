//! A DynamoGraphDeployment and what its operator makes of it. The tests of the loop itself use this kind too.

use serde_json::{Value, json};

use crate::support::{Process, Scene, controlled_by};

pub(crate) const DGD: &str = "DynamoGraphDeployment";
pub(crate) const DCD: &str = "DynamoComponentDeployment";
pub(crate) const LWS: &str = "LeaderWorkerSet";
/// The record of the graph `llama`.
pub(crate) const RECORD: &str = "dgd-llama";
pub(crate) const SECRET: &str = "hf_0pen5esame";

/// A frontend and a single-node worker.
pub(crate) fn graph(name: &str) -> Value {
    let service = |kind: &str| json!({"componentType": kind, "replicas": 1, "extraPodSpec": {"mainContainer": {"image": "vllm:1.0.0"}}});
    json!({
        "apiVersion": "nvidia.com/v1alpha1", "kind": DGD, "metadata": {"name": name},
        "spec": {
            "backendFramework": "vllm", "envs": [{"name": "HF_TOKEN", "value": SECRET}],
            "services": {"Frontend": service("frontend"), "Decode": service("worker")},
        },
    })
}

fn block(multinode: bool) -> Value {
    if multinode { json!({"nodeCount": 2}) } else { Value::Null }
}

/// The merge patch that changes the worker.
pub(crate) fn decode(patch: Value) -> Value {
    json!({"spec": {"services": {"Decode": patch}}})
}

pub(crate) fn toggle(to_multinode: bool) -> Value {
    decode(json!({"multinode": block(to_multinode)}))
}

pub(crate) fn component(graph: &Value, service: &str, multinode: bool) -> Value {
    let name = format!("{}-{}", graph["metadata"]["name"].as_str().unwrap(), service.to_lowercase());
    let kind = if multinode { LWS } else { "Deployment" };
    json!({
        "apiVersion": "nvidia.com/v1alpha1", "kind": DCD,
        "metadata": {"name": name, "ownerReferences": controlled_by(graph)},
        "spec": {"serviceName": service, "multinode": block(multinode)},
        "status": {"conditions": [], "service": {"replicas": 1, "updatedReplicas": 1, "componentKind": kind, "componentName": name}},
    })
}

fn template(name: &str) -> Value {
    json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "main", "image": "vllm:1.0.0"}]}})
}

pub(crate) fn deployment(name: &str, owner: &Value, replicas: u32) -> Value {
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, "ownerReferences": controlled_by(owner)},
        "spec": {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template(name)},
    })
}

pub(crate) fn leader_worker_set(name: &str, owner: &Value, ready: u32) -> Value {
    json!({
        "apiVersion": "leaderworkerset.x-k8s.io/v1", "kind": LWS,
        "metadata": {"name": name, "ownerReferences": controlled_by(owner)},
        "spec": {"replicas": 1, "leaderWorkerTemplate": {"size": 2, "workerTemplate": template(name)}},
        "status": {"readyReplicas": ready},
    })
}

impl Scene {
    /// The graph `llama`, and a reconciler that has seen it.
    pub(crate) fn observed_graph(&self) -> Process {
        self.create(&graph("llama"));
        let process = self.run(&[]);
        self.record_with(RECORD, "UpdateAccepted", "True", "FirstSeen");
        process
    }

    /// The graph `llama` as a toggle left it before Lockstep came: the worker has a Deployment and two
    /// LeaderWorkerSets, and the frontend a Deployment. Returns the worker's component.
    pub(crate) fn toggled_graph(&self, to_multinode: bool) -> Value {
        self.create(&graph("llama"));
        let graph = self.patch(DGD, "llama", &toggle(to_multinode));
        let frontend = self.create(&component(&graph, "Frontend", false));
        self.create(&deployment("llama-frontend", &frontend, 0));
        let worker = self.create(&component(&graph, "Decode", to_multinode));
        self.create(&deployment("llama-decode", &worker, 0));
        for name in ["llama-decode-0", "llama-decode-1"] {
            self.create(&leader_worker_set(name, &worker, 1));
        }
        worker
    }
}
