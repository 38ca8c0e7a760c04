//! One test's namespace, in which it plays the user and the vendor's operator.

use std::path::PathBuf;
use std::sync::Arc;

use kube::config::{KubeConfigOptions, Kubeconfig};
use lockstep_reconciler::kinds;
use lockstep_testkit::{Response, eventually};
use serde_json::{Value, json};

use super::{Cluster, condition, items};

#[derive(Clone)]
pub(crate) struct Scene {
    pub cluster: Arc<Cluster>,
    pub namespace: String,
}

impl Scene {
    /// A new namespace in the shared cluster.
    pub(crate) fn new(namespace: &str) -> Self {
        Self::on(Cluster::shared(), namespace)
    }

    /// A new namespace in the cluster with the vendors' own CRDs. `None`, having said so, without them.
    pub(crate) fn upstream(namespace: &str) -> Option<Self> {
        Some(Self::on(Cluster::upstream()?, namespace))
    }

    pub(crate) fn on(cluster: Arc<Cluster>, namespace: &str) -> Self {
        cluster
            .plane
            .request("POST", "/api/v1/namespaces", Some(&json!({"metadata": {"name": namespace}})))
            .ok();
        Self { cluster, namespace: namespace.to_owned() }
    }

    /// Calls the API server as admin. `rest` is empty, `/name` or `/name/status`.
    pub(crate) fn request(&self, method: &str, kind: &str, rest: &str, body: Option<&Value>) -> Response {
        self.cluster.plane.request(method, &(self.cluster.collection(kind, &self.namespace) + rest), body)
    }

    /// Creates an object, then writes its status if it has one.
    #[track_caller]
    pub(crate) fn create(&self, object: &Value) -> Value {
        let kind = object["kind"].as_str().unwrap();
        let created = self.request("POST", kind, "", Some(object)).ok();
        match object.get("status").filter(|status| **status != created["status"]) {
            Some(status) => self.set_status(kind, created["metadata"]["name"].as_str().unwrap(), status),
            None => created,
        }
    }

    pub(crate) fn get(&self, kind: &str, name: &str) -> Option<Value> {
        let response = self.request("GET", kind, &format!("/{name}"), None);
        (response.code != 404).then(|| response.ok())
    }

    pub(crate) fn list(&self, kind: &str) -> Vec<Value> {
        items(&self.request("GET", kind, "", None).ok()["items"]).to_vec()
    }

    /// The names of a kind's objects, sorted.
    pub(crate) fn names(&self, kind: &str) -> Vec<String> {
        self.list(kind).iter().map(|object| object["metadata"]["name"].as_str().unwrap().to_owned()).collect()
    }

    /// Applies a JSON merge patch.
    #[track_caller]
    pub(crate) fn patch(&self, kind: &str, name: &str, patch: &Value) -> Value {
        self.request("PATCH", kind, &format!("/{name}"), Some(patch)).ok()
    }

    /// Merges into the status.
    #[track_caller]
    pub(crate) fn set_status(&self, kind: &str, name: &str, status: &Value) -> Value {
        self.patch(kind, &format!("{name}/status"), &json!({"status": status}))
    }

    #[track_caller]
    pub(crate) fn delete(&self, kind: &str, name: &str) {
        self.request("DELETE", kind, &format!("/{name}"), None).ok();
    }

    /// Waits until the record of this name, such as `dgd-llama`, passes the check.
    #[track_caller]
    pub(crate) fn record_when(&self, name: &str, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || match self.get("UpdateRecord", name) {
            Some(record) if check(&record) => Ok(record),
            Some(record) => Err(format!("{} after {}", record["status"], record["spec"]["history"])),
            None => Err("no record".to_owned()),
        })
    }

    /// Waits until a record's condition has this status and reason.
    #[track_caller]
    pub(crate) fn record_with(&self, name: &str, kind: &str, status: &str, reason: &str) -> Value {
        self.record_when(name, &format!("{kind}={status} ({reason}) in {name}"), |record| {
            condition(record, kind)["status"] == status && condition(record, kind)["reason"] == reason
        })
    }

    /// The kubeconfig of an account that has exactly the shipped roles, in this namespace alone: those for
    /// observing, and those that `--act` adds for these kinds.
    pub(crate) fn account(&self, act: &[&str]) -> PathBuf {
        let name = [&["lockstep"], act].concat().join("-");
        let observing = kinds::ALL.iter().map(|kind| format!("lockstep-observe-{}", kind.name()));
        let roles = observing.chain(act.iter().map(|kind| format!("lockstep-act-{kind}")));
        for role in roles.chain(["lockstep-records".to_owned()]) {
            self.bind(&name, &self.namespace, "ClusterRole", &role);
        }
        self.bind(&name, "lockstep-system", "Role", "lockstep-lease");
        self.cluster.plane.kubeconfig_for_service_account(&self.namespace, &name)
    }

    /// Binds a role to an account of this namespace, and waits until the authoriser knows.
    pub(crate) fn bind(&self, account: &str, place: &str, kind: &str, role: &str) {
        let binding = json!({
            "metadata": {"name": format!("{}-{account}-{role}", self.namespace)},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": self.namespace}],
        });
        let plane = &self.cluster.plane;
        let created = plane.request("POST", &self.cluster.collection("RoleBinding", place), Some(&binding));
        assert!(matches!(created.code, 201 | 409), "{}", created.text);

        let roles = match kind {
            "Role" => self.cluster.collection(kind, place),
            _ => "/apis/rbac.authorization.k8s.io/v1/clusterroles".to_owned(),
        };
        let rule =
            plane.get(&format!("{roles}/{role}")).unwrap_or_else(|| panic!("no {kind} {role}"))["rules"][0]
                .take();
        let asked = json!({"namespace": place, "group": rule["apiGroups"][0], "resource": rule["resources"][0], "verb": rule["verbs"][0]});
        let user = format!("system:serviceaccount:{}:{account}", self.namespace);
        let review = json!({"spec": {"user": user, "resourceAttributes": asked}});
        let reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
        eventually("the binding", || {
            plane.request("POST", reviews, Some(&review)).ok()["status"]["allowed"] == true
        });
    }

    /// The audit events of this namespace's accounts.
    pub(crate) fn audit(&self) -> Vec<Value> {
        let accounts = format!("system:serviceaccount:{}:", self.namespace);
        self.cluster.plane.audit_of(&accounts)
    }

    /// Every write that those accounts tried, but for Leases, each as "delete deployments web 200".
    pub(crate) fn writes(&self) -> Vec<String> {
        let mut writes = self.audit();
        writes.retain(|event| !matches!(event["verb"].as_str(), Some("get" | "list" | "watch")));
        writes.retain(|event| event["objectRef"]["resource"] != "leases");
        writes.iter().map(describe).collect()
    }

    /// The writes to anything but Lockstep's own objects.
    pub(crate) fn foreign_writes(&self) -> Vec<String> {
        let mut writes = self.writes();
        writes.retain(|write| !matches!(write.split(' ').nth(1), Some("updaterecords" | "events")));
        writes
    }

    /// The requests that RBAC refused.
    pub(crate) fn refusals(&self) -> Vec<String> {
        let forbidden = |event: &&Value| event["annotations"]["authorization.k8s.io/decision"] == "forbid";
        self.audit().iter().filter(forbidden).map(describe).collect()
    }

    /// Runs library code with a client for `admin`.
    pub(crate) fn with_client<T>(&self, run: impl AsyncFnOnce(kube::Client) -> T) -> T {
        use_ring();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let kubeconfig = Kubeconfig::read_from(self.cluster.plane.kubeconfig()).unwrap();
            let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default())
                .await
                .unwrap();
            config.proxy_url = None;
            run(config.try_into().unwrap()).await
        })
    }
}

fn describe(event: &Value) -> String {
    let object = &event["objectRef"];
    let [verb, resource, name] =
        [&event["verb"], &object["resource"], &object["name"]].map(|part| part.as_str().unwrap_or("-"));
    let part = object["subresource"].as_str().map(|part| format!("/{part}")).unwrap_or_default();
    format!("{verb} {resource}{part} {name} {}", event["responseStatus"]["code"])
}

/// Chooses the TLS provider of this process.
pub(crate) fn use_ring() {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds in seconds and without CMake"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
}
