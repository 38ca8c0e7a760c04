//! A control plane with CRDs and the shipped RBAC.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use lockstep_testkit::{ControlPlane, eventually, reference, root};
use serde_json::Value;

use super::items;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

const BUILT_IN: [(&str, &str, &str); 9] = [
    ("ConfigMap", "/api/v1", "configmaps"),
    ("Deployment", "/apis/apps/v1", "deployments"),
    ("Event", "/apis/events.k8s.io/v1", "events"),
    ("Lease", "/apis/coordination.k8s.io/v1", "leases"),
    ("PersistentVolumeClaim", "/api/v1", "persistentvolumeclaims"),
    ("Pod", "/api/v1", "pods"),
    ("Role", "/apis/rbac.authorization.k8s.io/v1", "roles"),
    ("RoleBinding", "/apis/rbac.authorization.k8s.io/v1", "rolebindings"),
    ("StatefulSet", "/apis/apps/v1", "statefulsets"),
];

pub(crate) struct Cluster {
    pub plane: ControlPlane,
    /// For each kind, the start of its paths and its plural.
    kinds: Mutex<HashMap<String, (String, String)>>,
}

impl Cluster {
    /// The cluster that most tests share, with every CRD in `tests/crds`.
    pub(crate) fn shared() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Cluster>> = LazyLock::new(|| Cluster::with(&Cluster::small_crds()));
        SHARED.clone()
    }

    /// The shared cluster with the vendors' own CRDs, where the reference material is at hand.
    pub(crate) fn upstream() -> Option<Arc<Self>> {
        static UPSTREAM: OnceLock<Arc<Cluster>> = OnceLock::new();
        let vendors = fs::read_dir(reference()?.join("corpus")).unwrap();
        let vendors = vendors.map(|vendor| vendor.unwrap().path());
        let crds =
            vendors.flat_map(|vendor| ["crd", "crds"].map(|folder| files(&vendor.join(folder)))).flatten();
        Some(
            UPSTREAM
                .get_or_init(|| Self::with(&crds.flat_map(|file| documents(&file)).collect::<Vec<_>>()))
                .clone(),
        )
    }

    pub(crate) fn small_crds() -> Vec<Value> {
        files(&root().join("reconciler/tests/crds")).iter().flat_map(|file| documents(file)).collect()
    }

    /// A cluster with the roles for observing bound, those for acting unbound, and no CRD.
    pub(crate) fn bare() -> Self {
        let plane = ControlPlane::start();
        let manifests = root().join("reconciler/manifests");
        plane.kubectl(&["apply", "-f", manifests.join("observe").to_str().unwrap()]).ok();
        let acting = files(&manifests.join("act")).into_iter().flat_map(|file| documents(&file));
        for role in acting.filter(|object| object["kind"] == "ClusterRole") {
            plane.request("POST", "/apis/rbac.authorization.k8s.io/v1/clusterroles", Some(&role)).ok();
        }
        let kinds =
            BUILT_IN.map(|(kind, start, plural)| (kind.to_owned(), (start.to_owned(), plural.to_owned())));
        Self { plane, kinds: Mutex::new(kinds.into()) }
    }

    /// A cluster with UpdateRecord, these CRDs, and kube-controller-manager.
    pub(crate) fn with(crds: &[Value]) -> Arc<Self> {
        let mut cluster = Self::bare();
        cluster.install_records();
        crds.iter().for_each(|crd| cluster.install(crd));
        cluster.plane.start_controller_manager();
        Arc::new(cluster)
    }

    pub(crate) fn install_records(&self) {
        self.install(&parse(lockstep_reconciler::CRD.as_bytes())[0]);
    }

    pub(crate) fn install(&self, crd: &Value) {
        let mut crd = crd.clone();
        // There is no conversion webhook here, so tests stay within the stored version.
        crd["spec"].as_object_mut().unwrap().remove("conversion");
        self.plane.request("POST", CRDS, Some(&crd)).ok();
        let (spec, text) = (&crd["spec"], |value: &Value| value.as_str().unwrap().to_owned());
        let stored = items(&spec["versions"]).iter().find(|version| version["storage"] == true).unwrap();
        let start = format!("/apis/{}/{}", text(&spec["group"]), text(&stored["name"]));
        let plural = text(&spec["names"]["plural"]);
        eventually("the CRD to be served", || {
            self.plane.request("GET", &format!("{start}/{plural}"), None).code == 200
                && self.plane.request("GET", &start, None).text.contains(&format!("\"{plural}\""))
        });
        self.kinds.lock().unwrap().insert(text(&spec["names"]["kind"]), (start, plural));
    }

    pub(crate) fn uninstall(&self, crd: &Value) {
        let path = format!("{CRDS}/{}", crd["metadata"]["name"].as_str().unwrap());
        self.plane.request("DELETE", &path, None).ok();
        eventually("the CRD to go", || self.plane.get(&path).is_none());
    }

    /// The path of a kind's objects in a namespace.
    pub(crate) fn collection(&self, kind: &str, namespace: &str) -> String {
        let found = self.kinds.lock().unwrap().get(kind).cloned();
        let (start, plural) = found.unwrap_or_else(|| panic!("{kind} is neither installed nor in BUILT_IN"));
        format!("{start}/namespaces/{namespace}/{plural}")
    }
}

/// The YAML files directly in a folder, by name.
fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "yaml")).collect();
    files.sort();
    files
}

/// The documents of a YAML file.
pub(crate) fn documents(file: &Path) -> Vec<Value> {
    parse(&fs::read(file).unwrap())
}

fn parse(yaml: &[u8]) -> Vec<Value> {
    let stream = lockstep_manifest::parse(yaml).unwrap();
    stream.documents().iter().map(|document| serde_json::from_str(document.json()).unwrap()).collect()
}
