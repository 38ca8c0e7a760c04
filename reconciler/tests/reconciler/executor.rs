//! The library, as an operator links it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lockstep_reconciler::plan::{Action, Reference, Step};
use lockstep_reconciler::{Executor, Outcome, Reconciler, kinds};
use lockstep_rules::Document;
use serde_json::{Value, json};

use crate::graphs::{DGD, RECORD, graph};
use crate::support::{Scene, condition, history};

fn reference(object: &Value) -> Reference {
    Reference::to(&Document::from_serialize(object).unwrap().root()).unwrap()
}

#[test]
fn every_step_is_taken_on_the_object_that_was_read_and_on_no_later_version_or_namesake() {
    let scene = Scene::new("executor-steps");
    scene.with_client(async |client| {
        let executor = Executor::new(client).on_decommission(async |_| Ok(true));
        let take = async |step| {
            executor.execute(&scene.namespace, &Action::by_operator(step, "test")).await.unwrap()
        };
        let present = || scene.get(DGD, "llama").unwrap();
        assert_eq!(take(Step::Create(graph("llama"))).await, Outcome::Done);
        assert_eq!(take(Step::Create(graph("llama"))).await, Outcome::Stale);

        let steps: [fn(Reference) -> Step; 4] = [
            |pod| Step::Decommission { pod, broker: 0 },
            |target| Step::Patch(target, json!({"metadata": {"labels": {"tier": "gold"}}})),
            |target| Step::PatchStatus(target, json!({"state": "ready"})),
            Step::Delete,
        ];
        let mut results = Vec::new();
        for step in steps {
            let namesake = reference(&present());
            scene.delete(DGD, "llama");
            let earlier = reference(&scene.create(&graph("llama")));
            let read = scene.patch(DGD, "llama", &json!({"spec": {"edited": true}}));
            for stale in [namesake, earlier] {
                assert_eq!(take(step(stale)).await, Outcome::Stale);
            }
            assert_eq!(present(), read);
            assert_eq!(take(step(reference(&read))).await, Outcome::Done);
            results.push(scene.get(DGD, "llama"));
        }
        assert_eq!(results[1].as_ref().unwrap()["metadata"]["labels"]["tier"], "gold");
        assert_eq!(results[2].as_ref().unwrap()["status"]["state"], "ready");
        assert_eq!(results[3], None);
    });
}

#[test]
fn a_decommission_waits_for_the_hook_and_fails_without_one() {
    let scene = Scene::new("executor-hook");
    let spec = json!({"containers": [{"name": "main", "image": "redpanda"}]});
    let pod = scene.create(&json!({"kind": "Pod", "metadata": {"name": "blue-2"}, "spec": spec}));
    let action = Action::by_operator(Step::Decommission { pod: reference(&pod), broker: 7 }, "test");
    scene.with_client(async |client| {
        let (plain, asked) = (Executor::new(client), Arc::new(AtomicBool::new(false)));
        let error = plain.execute(&scene.namespace, &action).await.unwrap_err();
        assert_eq!(error.to_string(), "a drain needs a decommission hook");

        let failing = plain.clone().on_decommission(async |_| Err("no route".into()));
        let error = failing.execute(&scene.namespace, &action).await.unwrap_err();
        assert_eq!(error.to_string(), "the broker hook failed: no route");

        let patient = plain.on_decommission(move |broker| {
            assert_eq!(
                (broker.namespace.as_str(), broker.pod.as_str(), broker.id),
                ("executor-hook", "blue-2", 7)
            );
            std::future::ready(Ok(asked.swap(true, Ordering::SeqCst)))
        });
        assert_eq!(patient.execute(&scene.namespace, &action).await.unwrap(), Outcome::Waiting);
        assert_eq!(patient.execute(&scene.namespace, &action).await.unwrap(), Outcome::Done);
    });
}

#[test]
fn an_operator_needs_no_opt_in_and_is_told_when_to_call_again() {
    let scene = Scene::new("executor-owning");
    scene.toggled_graph(false);
    scene.with_client(async |client| {
        let reconciler = Reconciler::new(client);
        let pass = async |name| reconciler.reconcile(kinds::DGD, &scene.namespace, name).await.unwrap();
        let (first, second, missing) = (pass("llama").await, pass("llama").await, pass("missing").await);
        assert_eq!((first.plan.actions.len(), first.again_after), (2, Some(std::time::Duration::ZERO)));
        assert_eq!((second.plan.actions.len(), second.again_after, missing.again_after), (0, None, None));
    });
    let record = scene.get("UpdateRecord", RECORD).unwrap();
    assert_eq!(condition(&record, "Acting")["reason"], "Owning");
    assert_eq!(history(&record), ["FirstSeen", "Delete", "Delete"]);
}

#[test]
fn the_example_operator_deletes_what_a_toggle_left() {
    let scene = Scene::new("executor-example");
    scene.toggled_graph(true);
    let _operator = scene.run_example();
    scene.record_with(RECORD, "NoLeftovers", "True", "NoneFound");
    assert_eq!(scene.names("Deployment"), ["llama-frontend"]);
}
