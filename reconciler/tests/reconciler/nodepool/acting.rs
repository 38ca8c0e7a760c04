//! The one thing that the binary does to a pool: repairing its annotation.

use std::sync::mpsc;

use lockstep_testkit::eventually;
use serde_json::{Value, json};

use super::{
    POOL_SPEC, RECORD, SET, ask_for, cluster, pool_spec, recoverable, running, stateful_set, stored,
};
use crate::support::{Fate, Process, Scene, actions, annotate};

const ACT: &[&str] = &["nodepool"];
const BOTH_PATCHES: [&str; 2] = ["patch statefulsets events-blue 200", "patch statefulsets events-green 200"];

fn manage(scene: &Scene, value: impl Into<Value>) {
    scene.patch("Cluster", "events", &annotate("lockstep.dev/manage", value));
}

/// Two managed pools: blue has no annotation, and that of green is from before it grew.
fn neglected(scene: &Scene) {
    running(scene, &[("blue", 1), ("green", 2)]);
    scene.patch(SET, "events-blue", &annotate(POOL_SPEC, Value::Null));
    scene.patch(SET, "events-green", &annotate(POOL_SPEC, pool_spec("green", 1)));
    manage(scene, "true");
}

fn is_repaired(scene: &Scene) -> bool {
    stored(scene, "events-blue") == pool_spec("blue", 1)
        && stored(scene, "events-green") == pool_spec("green", 2)
}

/// The writes that went through. kube-controller-manager may write a StatefulSet's status at any moment.
fn patches(scene: &Scene) -> Vec<String> {
    scene.foreign_writes().into_iter().filter(|write| !write.ends_with(" 409")).collect()
}

fn annotations_are_repaired_and_nothing_else(scene: &Scene) {
    neglected(scene);
    let specs = || scene.list(SET).iter().map(|set| set["spec"].clone()).collect::<Vec<_>>();
    let before = (specs(), scene.list("Pod"));
    let process = scene.run(ACT);
    recoverable(scene);
    assert!(is_repaired(scene));
    assert_eq!(patches(scene), BOTH_PATCHES);

    // The annotation follows the spec. The size does not: the vendor takes that from its own status.
    ask_for(scene, &[("blue", 4), ("green", 2)]);
    eventually("the new annotation", || stored(scene, "events-blue") == pool_spec("blue", 4));
    scene.another_pass(&process, RECORD);
    process.stop();
    assert_eq!((specs(), scene.list("Pod")), before);
    assert_eq!((patches(scene).len(), scene.refusals()), (3, vec![]));
}

#[test]
fn a_missing_and_a_stale_annotation_are_repaired_under_exactly_the_added_role() {
    annotations_are_repaired_and_nothing_else(&Scene::new("pools-repair"));
}

#[test]
fn annotations_are_repaired_under_the_vendors_own_crd() {
    Scene::upstream("pools-repair").inspect(annotations_are_repaired_and_nothing_else);
}

#[test]
fn with_either_opt_in_missing_or_a_denial_open_the_repair_is_only_shown() {
    let scene = Scene::new("pools-opt-in");
    neglected(&scene);
    let only_shown = |process: &Process, reason| {
        let record = scene.record_with(RECORD, "Acting", "False", reason);
        assert_eq!(actions(&record), ["Patch StatefulSet events-blue", "Patch StatefulSet events-green"]);
        scene.another_pass(process, RECORD);
        assert_eq!(scene.foreign_writes(), [""; 0]);
        record
    };
    let observer = scene.run(&[]);
    only_shown(&observer, "NotEnabled");
    observer.stop();

    manage(&scene, Value::Null);
    let process = scene.run(ACT);
    only_shown(&process, "NotManaged");

    let skip =
        json!({"metadata": {"annotations": {"lockstep.dev/manage": "true"}}, "spec": {"version": "v24.3.1"}});
    scene.patch("Cluster", "events", &skip);
    let token = only_shown(&process, "DenialOpen")["spec"]["denials"][0]["approval"].take();
    scene.patch("Cluster", "events", &annotate("lockstep.dev/approve", token));
    eventually("the repair", || is_repaired(&scene));
}

#[test]
fn without_the_added_role_the_repair_is_refused_and_the_record_says_so() {
    let scene = Scene::new("pools-no-role");
    neglected(&scene);
    let _process = scene.spawn(&scene.account(&[]), ACT, &[]);
    scene.record_when(RECORD, "the refusal", |record| record.to_string().contains("forbidden"));
    assert_eq!(stored(&scene, "events-blue"), Value::Null);
}

#[test]
fn a_stateful_set_of_another_owner_is_not_annotated_even_if_it_arrives_between_the_read_and_the_patch() {
    let scene = Scene::new("pools-replaced");
    neglected(&scene);
    let mut impostor = stateful_set(&scene.create(&cluster("other", &[])), "blue", 0);
    impostor["metadata"]["annotations"] = Value::Null;
    let ((replaced, done), user) = (mpsc::channel(), scene.clone());
    let mut impostor = Some(impostor);
    let relay = scene.relay(ACT, move |request| {
        if let Some(impostor) = impostor.take_if(|_| request.contains("/statefulsets/events-blue")) {
            user.delete(SET, "events-blue");
            replaced.send(user.create(&impostor)).unwrap();
        }
        Fate::Passes
    });
    let process = scene.spawn(&relay.kubeconfig, ACT, &[]);
    eventually("the replacement", || done.try_recv());
    recoverable(&scene);
    scene.another_pass(&process, RECORD);
    assert_eq!(stored(&scene, "events-blue"), Value::Null);
    assert_eq!(stored(&scene, "events-green"), pool_spec("green", 2));
}

#[test]
fn a_kill_after_every_write_repeats_no_repair() {
    let scene = Scene::new("pools-crash");
    neglected(&scene);
    let kills = scene.crash_after_every_write(ACT, || is_repaired(&scene));
    let process = scene.run(ACT);
    recoverable(&scene);
    process.stop();
    assert!(kills >= 3, "{kills}");
    assert_eq!(patches(&scene), BOTH_PATCHES);
}

#[test]
fn two_replicas_repair_each_annotation_once() {
    let scene = Scene::new("pools-replicas");
    neglected(&scene);
    let account = scene.account(ACT);
    let replicas = [scene.spawn(&account, ACT, &[]), scene.spawn(&account, ACT, &[])];
    recoverable(&scene);
    replicas.into_iter().for_each(|replica| replica.stop());
    assert_eq!(patches(&scene), BOTH_PATCHES);
}
