//! The measurement behind the figures in docs/reconciler.md.

use std::sync::Arc;
use std::time::Instant;

use lockstep_testkit::{eventually, root};
use serde_json::{Value, json};

use crate::graphs::{component, deployment, graph};
use crate::support::{Cluster, Process, Scene, documents};

const GRAPHS: i64 = 2000;
const MOST_RESIDENT_KIB: u64 = 150_000_000 / 1024;

/// About 4 KB, as the larger real graphs are.
fn sized_graph(name: &str) -> Value {
    let mut graph = graph(name);
    let env: Vec<_> = (0..24)
        .map(|n| json!({"name": format!("SETTING_NUMBER_{n}"), "value": format!("{name}/{n:0>32}")}))
        .collect();
    for service in ["Frontend", "Decode"] {
        graph["spec"]["services"][service]["envs"] = env.clone().into();
    }
    graph
}

fn peak_resident_kib(process: &Process) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.daemon.id())).unwrap();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok())
        .unwrap()
}

#[test]
#[ignore = "a measurement that takes minutes; docs/reconciler.md has its command"]
fn two_thousand_graphs_fit_in_150_mb_and_cause_no_writes_once_settled() {
    let cluster = Arc::new(Cluster::bare());
    cluster.install_records();
    documents(&root().join("reconciler/tests/crds/dgd.yaml")).iter().for_each(|crd| cluster.install(crd));
    let scene = Scene::on(cluster, "scale");
    for number in 0..GRAPHS {
        let graph = scene.create(&sized_graph(&format!("graph-{number}")));
        for service in ["Frontend", "Decode"] {
            let mut component = component(&graph, service, false);
            component.as_object_mut().unwrap().remove("status");
            let component = scene.create(&component);
            scene.create(&deployment(component["metadata"]["name"].as_str().unwrap(), &component, 1));
        }
    }
    for (start, writes) in [("first start", GRAPHS), ("restart", 0)] {
        let (began, process) = (Instant::now(), scene.run(&["dgd"]));
        for share in (100..=GRAPHS).step_by(100) {
            eventually("the records", || process.metric("lockstep_objects") >= share);
        }
        let resident = peak_resident_kib(&process);
        println!("{start}: settled in {:.1?}, at most {} MiB resident", began.elapsed(), resident >> 10);
        assert!(resident < MOST_RESIDENT_KIB);
        assert_eq!(process.metric("lockstep_record_writes_total"), writes);
        process.stop();
    }
    assert_eq!(scene.writes().len() as i64, GRAPHS);
}
