//! What the tests of all kinds share. A test makes a [`Scene`], its own namespace in a shared cluster.

mod cluster;
mod process;
mod relay;
mod scene;

use serde_json::{Value, json};

pub(crate) use cluster::{Cluster, documents};
pub(crate) use process::{Process, binary};
pub(crate) use relay::Fate;
pub(crate) use scene::{Scene, use_ring};

/// The `ownerReferences` of an object that `owner` controls.
pub(crate) fn controlled_by(owner: &Value) -> Value {
    let (name, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
    json!([{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": uid, "controller": true}])
}

/// The condition of this type in a record, or null.
pub(crate) fn condition<'a>(record: &'a Value, name: &str) -> &'a Value {
    items(&record["status"]["conditions"]).iter().find(|found| found["type"] == name).unwrap_or(&Value::Null)
}

/// The items of a list, and none for null.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// One text field of each item of a list.
pub(crate) fn texts<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    items(list).iter().map(|item| item[key].as_str().unwrap()).collect()
}

/// The reasons in a record's history, oldest first.
pub(crate) fn history(record: &Value) -> Vec<&str> {
    texts(&record["spec"]["history"], "reason")
}

/// A record's planned actions, each as "Delete Deployment web".
pub(crate) fn actions(record: &Value) -> Vec<String> {
    let words = |action: &Value| ["verb", "kind", "name"].map(|key| action[key].as_str().unwrap()).join(" ");
    items(&record["status"]["actions"]).iter().map(words).collect()
}

/// The merge patch that sets one annotation or, with null, removes it.
pub(crate) fn annotate(key: &str, value: impl Into<Value>) -> Value {
    json!({"metadata": {"annotations": {key: value.into()}}})
}
