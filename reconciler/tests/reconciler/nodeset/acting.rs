use std::sync::atomic::Ordering;
use std::sync::mpsc;

use lockstep_reconciler::{Executor, Reconciler, kinds};
use lockstep_testkit::eventually;
use serde_json::{Value, json};

use super::rack::{RECORD, RUN, RUNNING, Rack, SET, SUCCEEDED, node_set};
use super::webhook;
use crate::support::{Fate, Process, Scene, actions, history};

const ACT: &[&str] = &["nodeset"];
const CREATE: &str = "create deployments";
const MARK: &str = "patch nodesets";

/// A NodeSet that the running reconciler has deployed and marked.
fn deployed(namespace: &str) -> (Rack, Process) {
    let rack = Rack::managed(namespace);
    let process = rack.run(ACT);
    rack.report(&rack.next_run(), SUCCEEDED);
    rack.marked();
    (rack, process)
}

fn told(rack: &Rack, reason: &str, times: usize) -> Value {
    let count = |record: &Value| history(record).into_iter().filter(|told| *told == reason).count();
    rack.record_when(RECORD, reason, |record| count(record) == times)
}

fn a_node_set_is_deployed_once_and_again_on_each_request(scene: Scene) {
    let rack = Rack::new(scene);
    rack.annotate("manage", "true");
    let process = rack.run(ACT);
    rack.record_with(RECORD, "Acting", "True", "Managed");
    rack.another_pass(&process, RECORD);
    assert_eq!(rack.names(RUN), [""; 0], "it is not SetupReady");

    rack.set_up();
    let first = rack.next_run();
    let identifier = rack.get("UpdateRecord", RECORD).unwrap()["spec"]["memory"]["deployIdentifier"].take();
    assert_eq!(first, format!("rack-{}", identifier.as_str().unwrap()));
    let created = rack.get(RUN, &first).unwrap();
    assert_eq!(created["metadata"]["labels"]["lockstep.dev/deploy-identifier"], identifier);
    assert_eq!(created["spec"]["nodeSets"], json!(["rack"]));
    rack.report(&first, SUCCEEDED);
    assert_eq!(history(&rack.marked()), ["FirstSeen", "Requested", "Create", "Succeeded", "Patch"]);

    rack.annotate("redeploy", "1");
    let second = rack.next_run();
    rack.report(&second, RUNNING);
    rack.annotate("redeploy", "2");
    let waits = format!("Deployment \"{second}\" has not finished");
    rack.record_when(RECORD, "the next run to wait", |record| {
        record["status"]["details"]["waitingFor"] == waits
    });
    rack.report(&second, SUCCEEDED);
    rack.report(&rack.next_run(), SUCCEEDED);
    told(&rack, "Succeeded", 3);

    rack.annotate("redeploy-on-removal", "true");
    rack.annotate("deployed", Value::Null);
    let fourth = rack.next_run();
    assert!(!rack.is_marked());
    rack.report(&fourth, SUCCEEDED);
    rack.marked();
    rack.another_pass(&process, RECORD);
    process.stop();
    assert_eq!(rack.changes(), [CREATE, MARK, CREATE, CREATE, CREATE, MARK]);
    assert_eq!(rack.refusals(), [""; 0]);
}

#[test]
fn each_request_gets_one_deployment_under_exactly_the_shipped_roles() {
    a_node_set_is_deployed_once_and_again_on_each_request(Scene::new("nodeset-requests"));
}

#[test]
fn requests_are_served_under_the_vendors_own_crds() {
    if let Some(scene) = Scene::upstream("nodeset-requests") {
        a_node_set_is_deployed_once_and_again_on_each_request(scene);
    }
}

#[test]
fn with_either_opt_in_missing_the_deployment_is_shown_and_nothing_is_touched() {
    let rack = Rack::managed("nodeset-opt-in");
    for (act, annotation, reason) in
        [(&[][..], json!("true"), "NotEnabled"), (ACT, Value::Null, "NotManaged")]
    {
        rack.annotate("manage", annotation);
        let process = rack.run(act);
        let record = rack.record_with(RECORD, "Acting", "False", reason);
        assert!(actions(&record)[0].starts_with("Create OpenStackDataPlaneDeployment rack-1-"));
        rack.another_pass(&process, RECORD);
        process.stop();
    }
    assert_eq!((rack.foreign_writes(), rack.refusals()), (vec![], vec![]));
}

#[test]
fn opting_in_never_redeploys_even_with_a_request_from_before() {
    let rack = Rack::new(Scene::new("nodeset-was-deployed"));
    rack.set_up();
    rack.start("long-gone", json!({}));
    rack.report("long-gone", SUCCEEDED);
    rack.delete(RUN, "long-gone");
    let process = rack.run(ACT);
    rack.record_with(RECORD, "Acting", "False", "NotManaged");
    rack.annotate("redeploy", "1");
    rack.record_when(RECORD, "the request to show", |record| actions(record).concat().starts_with("Create"));

    rack.annotate("manage", "true");
    assert_eq!(history(&rack.marked()), ["FirstSeen", "RequestDropped", "Patch"]);
    process.stop();
    assert_eq!(rack.changes(), [MARK]);
}

#[test]
fn a_restored_node_set_is_not_deployed_again() {
    let (rack, process) = deployed("nodeset-restored");
    process.stop();
    rack.annotate("redeploy-on-removal", "true");
    rack.annotate("deployed", Value::Null);
    rack.restore();
    rack.set_up();
    let process = rack.run(ACT);
    assert!(history(&rack.marked()).contains(&"Adopted"));
    process.stop();
    assert_eq!(rack.changes(), [CREATE, MARK, MARK]);
}

#[test]
fn a_request_waits_for_an_open_denial_to_be_approved() {
    let (rack, process) = deployed("nodeset-denied");
    let metadata = json!({"annotations": {"lockstep.dev/redeploy": "1"}});
    rack.patch(SET, "rack", &json!({"metadata": metadata, "spec": {"nodes": {"birch": null}}}));
    rack.set_up();
    rack.record_with(RECORD, "Acting", "False", "DenialOpen");
    let record = rack.record_when(RECORD, "the plan", |record| actions(record).len() == 1);
    rack.another_pass(&process, RECORD);
    assert_eq!(rack.changes(), [CREATE, MARK]);

    rack.annotate("approve", record["spec"]["denials"][0]["approval"].clone());
    assert_eq!(format!("Create {RUN} {}", rack.next_run()), actions(&record)[0]);
}

#[test]
fn a_mark_that_is_dropped_by_accident_comes_back_without_a_run() {
    let (rack, process) = deployed("nodeset-accident");
    rack.annotate("deployed", Value::Null);
    told(&rack, "RequestIgnored", 1);
    rack.marked();

    rack.annotate("redeploy-on-removal", "true");
    let mut replacement = rack.get(SET, "rack").unwrap();
    replacement["metadata"]["annotations"].as_object_mut().unwrap().remove("lockstep.dev/deployed");
    replacement["spec"]["tags"] = json!(["gpu"]);
    rack.request("PUT", SET, "/rack", Some(&replacement)).ok();
    rack.set_up();
    told(&rack, "RequestIgnored", 2);
    rack.marked();

    rack.start("theirs", json!({}));
    rack.report("theirs", RUNNING);
    rack.annotate("deployed", Value::Null);
    told(&rack, "RequestIgnored", 3);
    rack.report("theirs", SUCCEEDED);
    rack.marked();
    process.stop();
    assert_eq!(rack.changes(), [CREATE, MARK, MARK, MARK, MARK]);
}

#[test]
fn the_mark_is_retried_for_as_long_as_the_vendors_webhook_answers_with_a_conflict() {
    let rack = Rack::managed("nodeset-conflict");
    let locked = webhook::lock(&rack);
    let process = rack.run(ACT);
    rack.report(&rack.next_run(), SUCCEEDED);
    let record = rack.record_with(RECORD, "Acting", "False", "ActionFailed");
    assert!(record["status"]["conditions"].to_string().contains(webhook::REFUSAL));
    eventually("some retries", || {
        process.metric(r#"lockstep_actions_total{kind="nodeset",verb="Patch",result="error"}"#) > 1
    });

    locked.store(false, Ordering::SeqCst);
    assert_eq!(
        history(&rack.marked()),
        ["FirstSeen", "Requested", "Create", "Succeeded", "ActionFailed", "Patch"]
    );
}

#[test]
fn the_identifier_is_on_record_before_its_deployment_is_created() {
    let rack = Rack::managed("nodeset-order");
    let (watcher, (tell, recorded)) = (rack.clone(), mpsc::channel());
    let relay = rack.relay(ACT, move |request| {
        if !request.contains("openstackdataplanedeployments") {
            return Fate::Passes;
        }
        tell.send(watcher.get("UpdateRecord", RECORD).unwrap()["spec"]["memory"]["deployIdentifier"].take())
            .ok();
        Fate::Held
    });
    let process = rack.spawn(&relay.kubeconfig, ACT, &[]);
    let identifier = eventually("the attempt", || recorded.try_recv().ok());
    rack.crash(process);
    assert_eq!(rack.names(RUN), [""; 0]);

    let _process = rack.run(ACT);
    assert_eq!(rack.next_run(), format!("rack-{}", identifier.as_str().unwrap()));
}

/// Plays the operator and a user who asks for one more run in each way. Says whether all three have ended.
fn three_runs(rack: &Rack) -> bool {
    rack.pending().iter().for_each(|name| rack.report(name, SUCCEEDED));
    let Some(record) = rack.get("UpdateRecord", RECORD) else { return false };
    let annotations = rack.get(SET, "rack").unwrap()["metadata"]["annotations"].take();
    let successes = history(&record).into_iter().filter(|told| *told == "Succeeded").count();
    match successes {
        _ if record["spec"]["memory"]["markedAt"].is_null() => {}
        1 => rack.annotate("redeploy", "1"),
        2 if annotations["lockstep.dev/redeploy-on-removal"].is_null() => {
            rack.annotate("redeploy-on-removal", "true");
            rack.annotate("deployed", Value::Null);
        }
        _ => return successes == 3,
    }
    false
}

#[test]
fn killing_the_process_after_every_write_repeats_no_run() {
    let rack = Rack::managed("nodeset-crash");
    assert!(rack.crash_after_every_write(ACT, || three_runs(&rack)) >= 10);
    assert_eq!(rack.changes(), [CREATE, MARK, CREATE, CREATE, MARK]);
}

#[test]
fn two_replicas_start_each_run_once() {
    let rack = Rack::managed("nodeset-replicas");
    let account = rack.account(ACT);
    let replicas = [rack.spawn(&account, ACT, &[]), rack.spawn(&account, ACT, &[])];
    eventually("three runs", || three_runs(&rack));
    replicas.into_iter().for_each(Process::stop);
    assert_eq!(rack.changes(), [CREATE, MARK, CREATE, CREATE, MARK]);
}

#[test]
fn operators_that_link_the_library_and_race_with_no_lease_create_one_deployment() {
    let rack = Rack::new(Scene::new("nodeset-linked"));
    rack.set_up();
    rack.with_client(async |client| {
        let reconciler = Reconciler::from(Executor::new(client));
        let pass = || reconciler.reconcile(kinds::NODESET, &rack.namespace, "rack");
        for _ in 0..3 {
            // A pass that loses the race for the record fails, and is made again.
            let passes = futures::future::join_all([pass(), pass(), pass()]).await;
            assert!(passes.iter().any(Result::is_ok));
        }
    });
    assert_eq!(rack.names(RUN).len(), 1);
}

#[test]
fn a_node_set_that_is_made_again_gets_its_own_first_deployment() {
    let (rack, _process) = deployed("nodeset-again");
    let first = rack.names(RUN);
    rack.delete(SET, "rack");
    rack.create(&node_set("rack"));
    rack.set_up();
    rack.annotate("manage", "true");
    let second = rack.next_run();
    assert_ne!(first, [second.as_str()]);
    eventually("the old Deployment to be collected", || rack.names(RUN) == [second.as_str()]);
}

#[test]
fn a_node_set_that_is_too_large_to_keep_gets_a_condition_and_no_run() {
    let rack = Rack::managed("nodeset-oversized");
    let variables =
        json!({"ansible": {"ansibleVars": Value::from_iter((0..20_000).map(|n| (format!("v{n}"), n)))}});
    rack.patch(SET, "rack", &json!({"spec": {"nodeTemplate": variables}}));
    rack.set_up();
    let _process = rack.run(ACT);
    rack.record_with(RECORD, "Acting", "False", "Unreadable");
    assert_eq!(rack.names(RUN), [""; 0]);
}
