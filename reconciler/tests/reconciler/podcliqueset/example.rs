//! The example operator owns a set from its creation to its scale-in. The test is only the kubelet.

use lockstep_testkit::eventually;
use serde_json::{Value, json};

use super::grove::{Grove, LEADER, RECORD, ROUTER, SET, image, name};
use crate::support::Scene;

/// Starts pods as they come, until the operator's status says that `sets` replicas are updated and every
/// pod is Ready. Returns the pods that came, and the availability at each look.
fn settle(grove: &Grove, sets: usize) -> (Vec<Value>, Vec<Vec<[usize; 2]>>) {
    let (mut came, mut seen) = (Vec::new(), Vec::new());
    eventually("the operator to finish", || {
        let set = grove.get(SET, "chat").unwrap();
        // Read before the look, so that each pod is missing from at least one.
        let pods = grove.unready();
        seen.push(grove.available(sets));
        grove.start(&pods);
        came.extend(pods);
        let status = &set["status"];
        status["observedGeneration"] == set["metadata"]["generation"]
            && status["updatedReplicas"] == sets
            && status["updateProgress"]["currentlyUpdating"].is_null()
            && grove.list("Pod").len() == sets * 6
            && grove.available(sets) == vec![[2, 2]; sets]
    });
    (came, seen)
}

fn uids(grove: &Grove) -> Vec<Value> {
    grove.list("Pod").iter().map(|pod| pod["metadata"]["uid"].clone()).collect()
}

fn it_runs_both_strategies_and_scales_in(scene: Scene) {
    let grove = Grove::declare(scene, "RollingRecreate", [2, 2, 2]);
    let operator = grove.run_example();
    assert_eq!(settle(&grove, 2).0.len(), 12);

    grove.set_images(&[ROUTER, LEADER], "v2");
    let (came, seen) = settle(&grove, 2);
    assert!(seen.iter().flatten().flatten().all(|available| *available >= 1), "{seen:?}");
    let sets: Vec<_> = came.iter().map(|pod| name(pod).starts_with("chat-1")).collect();
    assert_eq!(sets, [[false; 6], [true; 6]].concat());
    assert!(came.iter().all(|pod| (image(pod) == "v1") == name(pod).contains("worker")));
    assert!(grove.get(SET, "chat").unwrap()["status"]["updateProgress"]["updateEndedAt"].is_string());

    let before = uids(&grove);
    grove.patch(SET, "chat", &json!({"spec": {"updateStrategy": {"type": "OnDelete"}}}));
    grove.set_images(&[ROUTER], "v3");
    eventually("the specs to change in place", || {
        ["chat-0-router", "chat-1-router"]
            .iter()
            .all(|clique| image(&grove.get("PodClique", clique).unwrap()) == "v3")
    });
    grove.record_with(RECORD, "PodsUpToDate", "False", "AwaitingDeletion");
    assert_eq!(uids(&grove), before);

    let scale =
        |replicas: usize| grove.patch("PodClique", "chat-0-router", &json!({"spec": {"replicas": replicas}}));
    scale(3);
    eventually("a pod with the new spec", || grove.images("chat-0-router") == ["v2", "v2", "v3"]);
    grove.start(&grove.unready());
    scale(2);
    eventually("an outdated pod to go", || grove.images("chat-0-router") == ["v2", "v3"]);

    grove.patch(SET, "chat", &json!({"spec": {"replicas": 1}}));
    eventually("the second set replica to go", || grove.images("chat-1").is_empty());
    grove.mark("roll", "1");
    let (came, seen) = settle(&grove, 1);
    assert_eq!((came.len(), grove.images("chat-0-router")), (1, vec!["v3".to_owned(); 2]));
    assert!(seen.iter().all(|available| available[0][0] >= 1), "{seen:?}");
    grove.record_with(RECORD, "RollComplete", "True", "Completed");
    assert!(!operator.log().contains("chat:"), "{}", operator.log());
}

#[test]
fn the_example_operator_runs_rolling_recreate_on_delete_and_scale_in() {
    it_runs_both_strategies_and_scales_in(Scene::new("pcs-example"));
}

#[test]
fn the_example_operator_works_under_groves_own_crds() {
    if let Some(scene) = Scene::upstream("pcs-example") {
        it_runs_both_strategies_and_scales_in(scene);
    }
}
