//! The reconciler's memory and writes, with 2,000 graphs on a real API server.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::ensure;
use lockstep_testkit::{ControlPlane, dist, eventually, free_port, root};
use serde_json::{Value, json};

use crate::http;
use crate::inputs::{Edit, TYPICAL, graph};
use crate::measure::{megabytes, memory};

const OBJECTS: usize = 2000;
const QUIET: Duration = Duration::from_secs(30);
const DYNAMO: &str = "nvidia.com/v1alpha1";
const USER: &str = "system:serviceaccount:default:reconciler";

pub(crate) fn run(folder: &Path) -> anyhow::Result<()> {
    let plane = ControlPlane::start();
    for file in ["reconciler/manifests/crd.yaml", "reconciler/tests/crds/dgd.yaml"] {
        plane.kubectl(&["create", "-f", &root().join(file).display().to_string()]).ok();
    }
    plane.kubectl(&["wait", "--for=condition=Established", "crd", "--all"]).ok();
    (0..OBJECTS).for_each(|number| create_family(&plane, &format!("llm-{number}")));

    let kubeconfig = plane.kubeconfig_for_service_account("default", "reconciler");
    plane
        .kubectl(&[
            "create",
            "clusterrolebinding",
            "reconciler",
            "--clusterrole=cluster-admin",
            "--user",
            USER,
        ])
        .ok();
    let address = format!("127.0.0.1:{}", free_port());
    let mut command = Command::new(dist().join("bin/lockstep-reconciler"));
    command.args(["run", "--addr", &address]).env("KUBECONFIG", kubeconfig);
    let daemon = http::start(&command, &folder.join("log"), &format!("http://{address}/readyz"))?;
    let all_settled = || {
        let records = plane.kubectl(&[
            "get",
            "updaterecords",
            "--output=jsonpath={.items[*].status.conditions[?(@.type=='UpdateAccepted')].status}",
        ]);
        records.ok().split_whitespace().filter(|status| *status == "True").count() == OBJECTS
    };
    eventually("every graph's record", all_settled);

    // The Lease is renewed for as long as it leads.
    let writes = || {
        let is_write = |event: &&Value| {
            let text = |pointer| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
            !["get", "list", "watch"].contains(&text("/verb")) && text("/objectRef/resource") != "leases"
        };
        plane.audit_of(USER).iter().filter(is_write).count()
    };
    let settled = writes();
    ensure!(settled >= OBJECTS, "the audit log shows only {settled} writes for {OBJECTS} records");
    std::thread::sleep(QUIET);
    let (later, peak) = (writes() - settled, memory(daemon.id(), "VmHWM")?);
    let (ours, result) = (
        format!("{} at its peak", megabytes(peak)),
        format!("{later} writes in {} s once settled", QUIET.as_secs()),
    );
    crate::row(
        ["Reconciler, 2,000 graphs with 12,000 children", &ours, "", &result, "under 150 MB, no writes"],
        peak < 150_000_000 && later == 0,
    );
    Ok(())
}

/// A graph, with a component and a LeaderWorkerSet for each service.
fn create_family(plane: &ControlPlane, name: &str) {
    let create = |api_version: &str, kind: &str, name: &str, owner: Option<&Value>, spec: &Value| {
        let metadata = json!({"name": name, "ownerReferences": Vec::from_iter(owner)});
        let object = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec});
        let path = format!("/apis/{api_version}/namespaces/default/{}s", kind.to_lowercase());
        let stored = plane.request("POST", &path, Some(&object)).ok();
        let uid = stored.pointer("/metadata/uid");
        json!({"apiVersion": api_version, "kind": kind, "name": name, "uid": uid, "controller": true})
    };
    let graph = graph(name, TYPICAL, Edit::None);
    let spec = graph.get("spec").unwrap_or(&Value::Null);
    let owner = create(DYNAMO, "DynamoGraphDeployment", name, None, spec);
    for (service, spec) in spec.get("services").and_then(Value::as_object).into_iter().flatten() {
        let name = format!("{name}-{}", service.to_lowercase());
        let mut component = spec.as_object().cloned().unwrap_or_default();
        component.insert("serviceName".into(), json!(service));
        let owner = create(DYNAMO, "DynamoComponentDeployment", &name, Some(&owner), &component.into());
        let workload = json!({"replicas": 2, "leaderWorkerTemplate": {"size": 2, "workerTemplate": spec}});
        create("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", &name, Some(&owner), &workload);
    }
}
