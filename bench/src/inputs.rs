//! The graphs and reviews that the benchmarks judge.

use std::fmt::Write;

use serde_json::{Map, Value, json};

/// A graph's size: its services, and each one's env variables.
#[derive(Clone, Copy)]
pub(crate) struct Size(pub usize, pub usize);

/// Its review has about 15 KB.
pub(crate) const TYPICAL: Size = Size(3, 12);
/// Its review has about 270 KB.
pub(crate) const LARGE: Size = Size(25, 40);

/// What the new object does to the first service.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edit {
    None,
    /// Allowed, and restarts it.
    Image,
    /// Denied, by the policy and by the peer.
    SingleNode,
}

pub(crate) fn graph(name: &str, Size(services, variables): Size, edit: Edit) -> Value {
    let service = |number: usize| {
        let edit = if number == 0 { edit } else { Edit::None };
        let variable =
            |at| json!({"name": format!("ENGINE_SETTING_{at}"), "value": format!("level-{number}-{at}")});
        let mut service = json!({
            "componentType": "worker",
            "envFromSecret": "model-token",
            "envs": Value::from_iter((0..variables).map(variable)),
            "extraPodSpec": {"mainContainer": {
                "args": ["--model", "example/llm", "--pipeline-parallel-size", "2"],
                "command": ["python3", "-m", "dynamo.vllm"],
                "image": format!("example.test/runtime:1.{}.0", if edit == Edit::Image { 5 } else { 4 }),
                "workingDir": "/models",
            }},
            "replicas": 2,
            "resources": {"limits": {"gpu": "8"}},
        });
        if let Some(fields) = service.as_object_mut().filter(|_| edit != Edit::SingleNode) {
            fields.insert("multinode".into(), json!({"nodeCount": 2}));
        }
        (format!("Worker{number}"), service)
    };
    json!({
        "apiVersion": "nvidia.com/v1alpha1",
        "kind": "DynamoGraphDeployment",
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"backendFramework": "vllm", "services": Value::from_iter((0..services).map(service))},
    })
}

/// The object as the API server has it after `kubectl apply`.
fn stored(mut manifest: Value, generation: u32) -> Value {
    let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": manifest.to_string()});
    let owned = json!({"f:spec": manifest.get("spec").map(managed)});
    let metadata = json!({
        "annotations": annotations,
        "creationTimestamp": "2026-01-01T00:00:00Z",
        "generation": generation,
        "managedFields": [{
            "apiVersion": "nvidia.com/v1alpha1", "fieldsType": "FieldsV1", "fieldsV1": owned,
            "manager": "kubectl-client-side-apply", "operation": "Update", "time": "2026-01-01T00:00:00Z",
        }],
        "name": "llm",
        "namespace": "default",
        "resourceVersion": "512",
        "uid": "11111111-2222-4333-8444-555555555555",
    });
    manifest.as_object_mut().and_then(|fields| fields.insert("metadata".into(), metadata));
    manifest
}

fn managed(value: &Value) -> Value {
    let Some(fields) = value.as_object() else { return json!({}) };
    let fields = fields.iter().map(|(key, field)| (format!("f:{key}"), managed(field)));
    fields.chain([(".".to_owned(), json!({}))]).collect::<Map<_, _>>().into()
}

pub(crate) fn review(size: Size, edit: Edit) -> String {
    let kind = json!({"group": "nvidia.com", "version": "v1alpha1", "kind": "DynamoGraphDeployment"});
    let resource =
        json!({"group": "nvidia.com", "version": "v1alpha1", "resource": "dynamographdeployments"});
    let request = json!({
        "uid": "66666666-7777-4888-8999-000000000000",
        "kind": kind, "requestKind": kind, "resource": resource, "requestResource": resource,
        "name": "llm", "namespace": "default", "operation": "UPDATE", "dryRun": false,
        "userInfo": {"username": "deployer", "groups": ["system:authenticated"]},
        "object": stored(graph("llm", size, edit), 2),
        "oldObject": stored(graph("llm", size, Edit::None), 1),
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string()
}

/// Documents in block style, as people and Helm write them.
pub(crate) fn yaml(documents: impl Iterator<Item = Value>) -> String {
    documents.fold(String::new(), |mut text, document| {
        text.push_str("---");
        block(&mut text, &document, 0, false);
        text + "\n"
    })
}

fn block(text: &mut String, value: &Value, indent: usize, in_item: bool) {
    match value {
        Value::Object(fields) => {
            for (at, (key, field)) in fields.iter().enumerate() {
                let _ = if in_item && at == 0 {
                    write!(text, " {key}:")
                } else {
                    write!(text, "\n{:indent$}{key}:", "")
                };
                block(text, field, indent + 2, false);
            }
        }
        Value::Array(items) => {
            for item in items {
                let _ = write!(text, "\n{:indent$}-", "");
                block(text, item, indent + 2, true);
            }
        }
        Value::String(plain) if plain.starts_with(char::is_alphabetic) => *text += &format!(" {plain}"),
        other => *text += &format!(" {other}"),
    }
}
