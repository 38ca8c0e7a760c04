//! The NodeSet `rack`, and what its operator would write.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use lockstep_rules::plan::Time;
use lockstep_testkit::eventually;
use serde_json::{Value, json};

use crate::support::{Scene, annotate, condition, items};

pub(super) const SET: &str = "OpenStackDataPlaneNodeSet";
pub(super) const RUN: &str = "OpenStackDataPlaneDeployment";
pub(super) const RECORD: &str = "nodeset-rack";
pub(super) const SECRET: &str = "0pen5esame";

pub(super) const RUNNING: (&str, &str) = ("False", "Requested");
pub(super) const SUCCEEDED: (&str, &str) = ("True", "Ready");
pub(super) const FAILED: (&str, &str) = ("False", "BackoffLimitExceeded");

const VERSION: &str = "dataplane.openstack.org/v1beta1";

#[derive(Clone)]
pub(super) struct Rack(pub Scene);

impl Deref for Rack {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.0
    }
}

/// Two bare-metal nodes.
pub(super) fn node_set(name: &str) -> Value {
    json!({"apiVersion": VERSION, "kind": SET, "metadata": {"name": name}, "spec": {
        "baremetalSetTemplate": {"ctlplaneInterface": "eno1", "cloudUserName": "cloud-admin", "deploymentSSHSecret": "key"},
        "nodeTemplate": {
            "ansibleSSHPrivateKeySecret": "key",
            "ansible": {"ansibleVars": {"root_password": SECRET}},
            "networks": [{"name": "ctlplane", "subnetName": "rack"}],
        },
        "nodes": {"alder": {"hostName": "alder"}, "birch": {"hostName": "birch"}},
    }})
}

/// Each condition is a second later than the one before, as those of real runs are.
fn conditions(kind: &str, (status, reason): (&str, &str)) -> Value {
    static CLOCK: AtomicU64 = AtomicU64::new(0);
    let time = Time::from_unix(1_767_225_600 + CLOCK.fetch_add(1, Ordering::Relaxed));
    json!([{"type": kind, "status": status, "reason": reason, "lastTransitionTime": time}])
}

/// A record's nodes, as "alder=Deployed birch=Failed".
pub(super) fn nodes(record: &Value) -> String {
    let node = |node: &Value| ["name", "state"].map(|key| node[key].as_str().unwrap()).join("=");
    items(&record["status"]["details"]["nodes"]).iter().map(node).collect::<Vec<_>>().join(" ")
}

impl Rack {
    /// The NodeSet, which the operator has yet to set up.
    pub(super) fn new(scene: Scene) -> Self {
        scene.create(&node_set("rack"));
        Self(scene)
    }

    /// The NodeSet, set up and with its opt-in.
    pub(super) fn managed(namespace: &str) -> Self {
        let rack = Self::new(Scene::new(namespace));
        rack.set_up();
        rack.annotate("manage", "true");
        rack
    }

    pub(super) fn annotate(&self, key: &str, value: impl Into<Value>) {
        self.patch(SET, "rack", &annotate(&format!("lockstep.dev/{key}"), value));
    }

    pub(super) fn set_up(&self) {
        let generation = self.get(SET, "rack").unwrap()["metadata"]["generation"].take();
        let status = json!({"observedGeneration": generation, "configHash": format!("hash-{generation}"),
            "conditions": conditions("SetupReady", SUCCEEDED)});
        self.set_status(SET, "rack", &status);
    }

    /// A user's Deployment.
    pub(super) fn start(&self, name: &str, mut spec: Value) {
        spec["nodeSets"] = json!(["rack"]);
        self.create(&json!({"apiVersion": VERSION, "kind": RUN, "metadata": {"name": name}, "spec": spec}));
    }

    pub(super) fn report(&self, name: &str, state: (&str, &str)) {
        self.report_with(name, state, json!({}));
    }

    pub(super) fn report_with(&self, name: &str, state: (&str, &str), mut status: Value) {
        let hash = self.get(SET, "rack").unwrap()["status"]["configHash"].take();
        status["conditions"] = conditions("DeploymentReady", state);
        status["nodeSetConditions"] = json!({"rack": conditions("NodeSetDeploymentReady", state)});
        if state == SUCCEEDED {
            (status["deployed"], status["nodeSetHashes"]) = (json!(true), json!({"rack": hash}));
        }
        self.set_status(RUN, name, &status);
        if state == SUCCEEDED {
            self.set_status(SET, "rack", &json!({"deployedConfigHash": hash}));
        }
    }

    /// The Deployments that have no status yet.
    pub(super) fn pending(&self) -> Vec<String> {
        let pending = self.list(RUN).into_iter().filter(|run| run["status"].is_null());
        pending.map(|run| run["metadata"]["name"].as_str().unwrap().to_owned()).collect()
    }

    /// Waits for a new Deployment, which must be the only one.
    #[track_caller]
    pub(super) fn next_run(&self) -> String {
        let mut pending =
            eventually("a Deployment", || Some(self.pending()).filter(|names| !names.is_empty()));
        assert_eq!(pending.len(), 1, "{pending:?}");
        pending.remove(0)
    }

    pub(super) fn is_marked(&self) -> bool {
        self.get(SET, "rack").unwrap()["metadata"]["annotations"]["lockstep.dev/deployed"] == "true"
    }

    /// Waits until the record has seen `lockstep.dev/deployed` on the NodeSet.
    #[track_caller]
    pub(super) fn marked(&self) -> Value {
        eventually("the mark", || self.is_marked());
        self.record_when(RECORD, "the record to see the mark", |record| {
            !record["spec"]["memory"]["markedAt"].is_null()
        })
    }

    /// Waits for this status and message of `DeploymentReady`.
    #[track_caller]
    pub(super) fn ready(&self, status: &str, message: &str) -> Value {
        self.record_when(RECORD, message, |record| {
            let ready = condition(record, "DeploymentReady");
            ready["status"] == status && ready["message"] == message
        })
    }

    /// Deletes the NodeSet and its Deployments, and brings it and its record back as a backup tool does:
    /// with no UID, owner or status.
    pub(super) fn restore(&self) {
        let backup = [self.get("UpdateRecord", RECORD).unwrap(), self.get(SET, "rack").unwrap()];
        self.names(RUN).iter().for_each(|name| self.delete(RUN, name));
        self.delete("UpdateRecord", RECORD);
        self.delete(SET, "rack");
        for object in backup {
            let metadata = &object["metadata"];
            self.create(&json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "spec": object["spec"],
                "metadata": {"name": metadata["name"], "labels": metadata["labels"], "annotations": metadata["annotations"]}}));
        }
    }

    /// The writes to others' objects that went through, without their names. The operator may write a status at
    /// any moment, and then one attempt is refused.
    pub(super) fn changes(&self) -> Vec<String> {
        let done = self.foreign_writes().into_iter().filter(|write| !write.ends_with(" 409"));
        done.map(|write| {
            write.split(' ').take(2).collect::<Vec<_>>().join(" ").replace("openstackdataplane", "")
        })
        .collect()
    }
}
