//! The drain, taken by an operator that links the library.

use std::sync::{Arc, Mutex};

use lockstep_reconciler::{Broker, Error, Executor, HookError, Pass, Reconciler, kinds};
use lockstep_testkit::eventually;
use serde_json::json;

use super::{RECORD, SET, ask_for, running, scaled};
use crate::support::{Scene, condition};

/// What Redpanda knows. It outlives the operator.
#[derive(Default)]
struct Redpanda {
    draining: Option<i64>,
    left: Vec<i64>,
    recommissioned: Vec<i64>,
    /// Whether a decommission finishes when it is next asked about.
    finishes: bool,
}

impl Redpanda {
    fn decommission(&mut self, broker: &Broker) -> Result<bool, HookError> {
        if !self.left.contains(&broker.id) {
            let earlier = self.draining.replace(broker.id);
            assert!(earlier.is_none_or(|earlier| earlier == broker.id), "two brokers drain at once");
            if earlier.is_some() && self.finishes {
                self.left.extend(self.draining.take());
            }
        }
        Ok(self.left.contains(&broker.id))
    }

    fn recommission(&mut self, broker: &Broker) -> Result<bool, HookError> {
        if self.left.contains(&broker.id) {
            return Err("it has left".into());
        }
        self.recommissioned.extend(self.draining.take_if(|draining| *draining == broker.id));
        Ok(true)
    }
}

struct Operator<'s> {
    scene: &'s Scene,
    redpanda: Arc<Mutex<Redpanda>>,
}

impl<'s> Operator<'s> {
    fn new(scene: &'s Scene, finishes: bool) -> Self {
        Self { scene, redpanda: Arc::new(Mutex::new(Redpanda { finishes, ..Redpanda::default() })) }
    }

    /// Each pass starts from nothing, as after a crash.
    fn pass(&self) -> Result<Pass, Error> {
        let (leaving, staying) = (self.redpanda.clone(), self.redpanda.clone());
        self.scene.with_client(async |client| {
            let executor = Executor::new(client)
                .on_decommission(move |broker| {
                    std::future::ready(leaving.lock().unwrap().decommission(&broker))
                })
                .on_recommission(move |broker| {
                    std::future::ready(staying.lock().unwrap().recommission(&broker))
                });
            Reconciler::from(executor).reconcile(kinds::NODEPOOL, &self.scene.namespace, "events").await
        })
    }

    /// Makes passes until `done`. After each, every broker that has not left must still have its pod.
    fn until(&self, what: &str, done: impl Fn(&Pass, &Redpanda) -> bool) {
        let brokers = self.scene.names("Pod").len() + self.redpanda.lock().unwrap().left.len();
        eventually(what, || {
            let pass = self.pass().unwrap();
            let sizes: u64 =
                self.scene.list(SET).iter().map(|set| set["spec"]["replicas"].as_u64().unwrap()).sum();
            let redpanda = self.redpanda.lock().unwrap();
            assert!(sizes as usize + redpanda.left.len() >= brokers, "a pod went before its broker");
            done(&pass, &redpanda)
        });
    }

    fn settle(&self) {
        self.until("the end", |pass, _| pass.plan.conditions.iter().any(|found| found.reason == "Settled"));
        scaled(self.scene);
    }
}

#[test]
fn a_removed_and_a_shrunk_pool_drain_one_broker_at_a_time_and_keep_their_claims() {
    let scene = Scene::new("pools-owning");
    running(&scene, &[("blue", 2), ("green", 4)]);
    let (claims, survivor) = (scene.list("PersistentVolumeClaim"), scene.get("Pod", "events-green-0"));
    assert_eq!(claims.len(), 6);
    let template = scene.get(SET, "events-blue").unwrap()["spec"]["template"].take();
    let operator = Operator::new(&scene, false);
    operator.settle();

    ask_for(&scene, &[("green", 4)]);
    operator.until("the first decommission", |_, redpanda| redpanda.draining == Some(11));
    // Green comes first in the order, and must wait for the broker that is already leaving.
    ask_for(&scene, &[("green", 3)]);
    operator.redpanda.lock().unwrap().finishes = true;
    operator.until("the last decommission", |_, redpanda| redpanda.draining == Some(10));
    assert_eq!(scene.get(SET, "events-blue").unwrap()["spec"]["template"], template);
    operator.settle();

    assert_eq!(operator.redpanda.lock().unwrap().left, [11, 15, 10]);
    assert_eq!(scene.names(SET), ["events-green"]);
    assert_eq!(scene.names("Pod"), ["events-green-0", "events-green-1", "events-green-2"]);
    assert_eq!((scene.list("PersistentVolumeClaim"), scene.get("Pod", "events-green-0")), (claims, survivor));
}

#[test]
fn putting_a_pool_back_recommissions_its_broker_and_keeps_every_pod() {
    let scene = Scene::new("pools-undo");
    running(&scene, &[("blue", 2), ("green", 3)]);
    let (operator, pods) = (Operator::new(&scene, false), scene.list("Pod"));
    ask_for(&scene, &[("green", 3)]);
    operator.until("the decommission", |_, redpanda| redpanda.draining == Some(11));
    assert!(operator.pass().unwrap().again_after.is_some_and(|after| !after.is_zero()));

    ask_for(&scene, &[("blue", 2), ("green", 3)]);
    operator.settle();
    assert_eq!((&operator.redpanda.lock().unwrap().recommissioned[..], scene.list("Pod")), (&[11][..], pods));
}

#[test]
fn an_undo_that_comes_too_late_fails_and_shrinking_the_pool_gets_on() {
    let scene = Scene::new("pools-late");
    running(&scene, &[("blue", 4)]);
    let operator = Operator::new(&scene, false);
    ask_for(&scene, &[("blue", 3)]);
    operator.until("the decommission", |_, redpanda| redpanda.draining == Some(13));
    *operator.redpanda.lock().unwrap() = Redpanda { left: vec![13], ..Redpanda::default() };

    ask_for(&scene, &[("blue", 4)]);
    let error = eventually("the refusal", || operator.pass().err());
    assert!(error.to_string().ends_with("it has left"), "{error}");
    let record = scene.get("UpdateRecord", RECORD).unwrap();
    assert!(condition(&record, "PoolsScaled")["message"].as_str().unwrap().ends_with("shrink the pool to 3"));

    ask_for(&scene, &[("blue", 3)]);
    eventually("the pod to go", || operator.pass().is_ok() && scene.names("Pod").len() == 3);
}

#[test]
fn an_open_denial_stops_an_owners_drain_too() {
    let scene = Scene::new("pools-owning-denied");
    running(&scene, &[("blue", 1)]);
    let operator = Operator::new(&scene, true);
    operator.settle();
    scene.patch("Cluster", "events", &json!({"spec": {"nodePools": []}}));
    let before = scene.get(SET, "events-blue").unwrap()["metadata"]["annotations"].take();
    for _ in 0..2 {
        assert_eq!(operator.pass().unwrap().plan.actions.len(), 2);
    }
    assert_eq!(operator.redpanda.lock().unwrap().draining, None);
    assert_eq!(scene.get(SET, "events-blue").unwrap()["metadata"]["annotations"], before);
}
