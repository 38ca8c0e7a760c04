//! The reconciler's memory and writes, with 2,000 graphs on a real API server.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::ensure;
use lockstep_testkit::{ControlPlane, dist, eventually, free_port, root};
use serde_json::Value;

use crate::http;
use crate::inputs::{Edit, TYPICAL, graph};
use crate::measure::{megabytes, memory};

const OBJECTS: usize = 2000;
const QUIET: Duration = Duration::from_secs(30);
const USER: &str = "system:serviceaccount:default:reconciler";

pub(crate) fn run(folder: &Path) -> anyhow::Result<()> {
    let plane = ControlPlane::start();
    for file in ["reconciler/manifests/crd.yaml", "reconciler/tests/crds/dgd.yaml"] {
        plane.kubectl(&["create", "-f", &root().join(file).display().to_string()]).ok();
    }
    plane.kubectl(&["wait", "--for=condition=Established", "crd", "--all"]).ok();
    for number in 0..OBJECTS {
        let graph = graph(&format!("llm-{number}"), TYPICAL, Edit::None);
        plane
            .request(
                "POST",
                "/apis/nvidia.com/v1alpha1/namespaces/default/dynamographdeployments",
                Some(&graph),
            )
            .ok();
    }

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
        ["Reconciler, 2,000 graphs", &ours, "", &result, "under 150 MB, no writes"],
        peak < 150_000_000 && later == 0,
    );
    Ok(())
}
