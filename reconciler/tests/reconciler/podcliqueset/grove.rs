//! A stand-in for Grove and for the kubelet. It moves only when a test says so.

use std::collections::BTreeSet;
use std::ops::Deref;

use serde_json::{Value, json};

use crate::support::{Scene, annotate, controlled_by, items};

pub(super) const SET: &str = "PodCliqueSet";
pub(super) const RECORD: &str = "podcliqueset-chat";
pub(super) const ROUTER: usize = 0;
pub(super) const LEADER: usize = 1;
const HASH: &str = "grove.io/pod-template-hash";

/// The set `chat`: a standalone `router`, and the group `decode` of one `leader` and one `worker`.
#[derive(Clone)]
pub(super) struct Grove {
    scene: Scene,
}

impl Deref for Grove {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

pub(super) fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

pub(super) fn image(holder: &Value) -> &str {
    let pod_spec = holder["spec"].get("podSpec").unwrap_or(&holder["spec"]);
    pod_spec["containers"][0]["image"].as_str().unwrap()
}

fn is_leaving(pod: &Value) -> bool {
    pod["metadata"]["deletionTimestamp"].is_string()
}

fn is_ready(pod: &Value) -> bool {
    !is_leaving(pod)
        && items(&pod["status"]["conditions"])
            .iter()
            .any(|it| it["type"] == "Ready" && it["status"] == "True")
}

impl Grove {
    /// Creates the set alone. Its routers and its group replicas each have a minAvailable of 1.
    pub(super) fn declare(scene: Scene, strategy: &str, [sets, routers, groups]: [usize; 3]) -> Self {
        let clique = |name: &str, replicas: usize| {
            let pod_spec = json!({"containers": [{"name": "main", "image": "v1"}]});
            json!({"name": name, "spec": {"roleName": name, "replicas": replicas, "minAvailable": 1, "podSpec": pod_spec}})
        };
        let template = json!({
            "cliques": [clique("router", routers), clique("leader", 1), clique("worker", 1)],
            "podCliqueScalingGroups": [{"name": "decode", "cliqueNames": ["leader", "worker"], "replicas": groups}],
        });
        scene.create(&json!({
            "apiVersion": "grove.io/v1alpha1", "kind": SET, "metadata": {"name": "chat"},
            "spec": {"replicas": sets, "updateStrategy": {"type": strategy}, "template": template},
        }));
        Self { scene }
    }

    pub(super) fn running(scene: Scene, strategy: &str, sizes: [usize; 3]) -> Self {
        let grove = Self::declare(scene, strategy, sizes);
        grove.sync();
        grove.step();
        grove
    }

    /// A set under OnDelete whose pods of these cliques are outdated, with both annotations for a roll.
    pub(super) fn asked_to_roll(scene: Scene, sizes: [usize; 3], cliques: &[usize]) -> Self {
        let grove = Self::running(scene, "OnDelete", sizes);
        grove.set_images(cliques, "v2");
        grove.sync();
        grove.mark("manage", "true");
        grove.mark("roll", "1");
        grove
    }

    pub(super) fn mark(&self, key: &str, value: impl Into<Value>) {
        self.patch(SET, "chat", &annotate(&format!("lockstep.dev/{key}"), value));
    }

    pub(super) fn edit_cliques(&self, edit: impl FnOnce(&mut Value)) {
        let mut cliques = self.get(SET, "chat").unwrap()["spec"]["template"]["cliques"].take();
        edit(&mut cliques);
        self.patch(SET, "chat", &json!({"spec": {"template": {"cliques": cliques}}}));
    }

    pub(super) fn set_images(&self, which: &[usize], image: &str) {
        self.edit_cliques(|cliques| {
            which.iter().for_each(|clique| {
                cliques[clique]["spec"]["podSpec"]["containers"][0]["image"] = image.into()
            });
        });
    }

    /// Brings the groups, the PodCliques and the status in line with the template. An image is its own hash.
    pub(super) fn sync(&self) {
        let set = self.get(SET, "chat").unwrap();
        let (template, on_delete) =
            (&set["spec"]["template"], set["spec"]["updateStrategy"]["type"] == "OnDelete");
        let cliques = items(&template["cliques"]);
        let clique = |owner: &Value, index: u64, clique: &Value, patches: bool| {
            let name = format!("{}-{index}-{}", name(owner), clique["name"].as_str().unwrap());
            let labels = json!({HASH: image(clique)});
            if self.get("PodClique", &name).is_none() {
                self.create(&child("PodClique", &name, owner, labels, &clique["spec"]));
            } else if patches {
                let patch =
                    json!({"metadata": {"labels": labels}, "spec": {"podSpec": clique["spec"]["podSpec"]}});
                self.patch("PodClique", &name, &patch);
            }
        };
        for index in 0..set["spec"]["replicas"].as_u64().unwrap() {
            clique(&set, index, &cliques[ROUTER], true);
            let (name, declared) = (format!("chat-{index}-decode"), &template["podCliqueScalingGroups"][0]);
            let spec = json!({"replicas": declared["replicas"], "minAvailable": 1, "cliqueNames": declared["cliqueNames"]});
            let group = self.get("PodCliqueScalingGroup", &name);
            let group = group.unwrap_or_else(|| {
                self.create(&child("PodCliqueScalingGroup", &name, &set, json!({}), &spec))
            });
            for replica in 0..group["spec"]["replicas"].as_u64().unwrap() {
                cliques[LEADER..].iter().for_each(|member| clique(&group, replica, member, on_delete));
            }
        }
        let hash = cliques.iter().map(image).collect::<String>();
        let status = json!({"replicas": 0, "availableReplicas": 0, "updatedReplicas": 0, "currentGenerationHash": hash, "observedGeneration": set["metadata"]["generation"]});
        self.set_status(SET, "chat", &status);
    }

    /// Creates the pods that PodCliques lack, and ends those that are terminating.
    pub(super) fn replace_pods(&self) {
        let (leaving, pods): (Vec<_>, Vec<_>) = self.list("Pod").into_iter().partition(is_leaving);
        for pod in leaving {
            self.request("DELETE", "Pod", &format!("/{}?gracePeriodSeconds=0", name(&pod)), None).ok();
        }
        for clique in self.list("PodClique") {
            let own = pods
                .iter()
                .filter(|pod| pod["metadata"]["ownerReferences"][0]["uid"] == clique["metadata"]["uid"]);
            for index in own.count() as u64..clique["spec"]["replicas"].as_u64().unwrap() {
                let name =
                    format!("{}-{}-{}", name(&clique), image(&clique), self.next_suffix(&clique, index));
                self.create(&pod(&name, &clique));
            }
        }
    }

    /// The first number that no pod of the PodClique's present version has.
    fn next_suffix(&self, clique: &Value, most: u64) -> u64 {
        let is_free =
            |index: &u64| self.get("Pod", &format!("{}-{}-{index}", name(clique), image(clique))).is_none();
        (0..most).find(is_free).unwrap_or(most)
    }

    pub(super) fn unready(&self) -> Vec<Value> {
        self.list("Pod").into_iter().filter(|pod| !is_ready(pod) && !is_leaving(pod)).collect()
    }

    pub(super) fn start(&self, pods: &[Value]) {
        let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
        for pod in pods {
            // It may be gone by now, or a namesake may have taken its place.
            let patch = json!({"metadata": {"uid": pod["metadata"]["uid"]}, "status": status});
            let answer = self.request("PATCH", "Pod", &format!("/{}/status", name(pod)), Some(&patch));
            assert!(matches!(answer.code, 200 | 404 | 409 | 422), "{}", answer.text);
        }
    }

    /// Every missing pod comes, and gets Ready.
    pub(super) fn step(&self) {
        self.replace_pods();
        self.start(&self.unready());
    }

    /// The images of the pods whose names start so, sorted.
    pub(super) fn images(&self, prefix: &str) -> Vec<String> {
        let pods =
            self.list("Pod").into_iter().filter(|pod| name(pod).starts_with(prefix) && !is_leaving(pod));
        let mut images: Vec<_> = pods.map(|pod| image(&pod).to_owned()).collect();
        images.sort();
        images
    }

    /// For each set replica, its Ready routers and its group replicas with both pods Ready, at one moment.
    pub(super) fn available(&self, sets: usize) -> Vec<[usize; 2]> {
        let pods = self.list("Pod");
        let ready: Vec<_> = pods.iter().filter(|pod| is_ready(pod)).map(name).collect();
        let of = |set: usize| {
            let serving = |role: &str| -> BTreeSet<_> {
                let own = ready.iter().filter(|pod| pod.starts_with(&format!("chat-{set}-decode")));
                own.filter_map(|pod| Some(pod.split_once(role)?.0)).collect()
            };
            let routers = ready.iter().filter(|pod| pod.starts_with(&format!("chat-{set}-router")));
            [routers.count(), serving("leader").intersection(&serving("worker")).count()]
        };
        (0..sets).map(of).collect()
    }

    /// The pods that Lockstep deleted, in order. It must have tried nothing else.
    #[track_caller]
    pub(super) fn deleted(&self) -> Vec<String> {
        let pod = |write: &String| write.strip_prefix("delete pods ")?.strip_suffix(" 200").map(String::from);
        self.foreign_writes().iter().map(|write| pod(write).unwrap_or_else(|| write.clone())).collect()
    }
}

fn child(kind: &str, name: &str, owner: &Value, mut labels: Value, spec: &Value) -> Value {
    labels["app.kubernetes.io/managed-by"] = "grove-operator".into();
    labels["app.kubernetes.io/part-of"] = "chat".into();
    let metadata = json!({"name": name, "labels": labels, "ownerReferences": controlled_by(owner)});
    json!({"apiVersion": if kind == "Pod" { "v1" } else { "grove.io/v1alpha1" }, "kind": kind, "metadata": metadata, "spec": spec})
}

/// It has a node, so its deletion waits for the kubelet.
pub(super) fn pod(name: &str, clique: &Value) -> Value {
    let spec = json!({"nodeName": "gpu-1", "containers": clique["spec"]["podSpec"]["containers"]});
    child("Pod", name, clique, clique["metadata"]["labels"].clone(), &spec)
}
