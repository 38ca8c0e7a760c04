//! Other objects, through Kubewarden's host calls.
//!
//! The SDK's own helpers need k8s-openapi's types, which know no CRD.

use kubewarden_policy_sdk::wapc_guest::host_call;
use lockstep_rules::{Document, Lookup, Node};
use serde_json::json;

/// The host's answers, each one object or a list.
pub(crate) struct Found(Vec<(Document<'static>, bool)>);

/// `None` when any call fails, as it does where the policy has no grant. Rules then say what they skipped.
pub(crate) fn fetch(lookups: &[Lookup]) -> Option<Found> {
    if lookups.is_empty() {
        return None;
    }
    lookups.iter().map(|lookup| Some((ask(lookup)?, lookup.name.is_none()))).collect::<Option<_>>().map(Found)
}

fn ask(lookup: &Lookup) -> Option<Document<'static>> {
    let Lookup { api_version, kind, namespace, name, .. } = lookup;
    let (operation, query) = match name {
        Some(name) => (
            "get_resource",
            json!({"api_version": api_version, "kind": kind, "namespace": namespace, "name": name, "disable_cache": false}),
        ),
        None => (
            "list_resources_by_namespace",
            json!({"api_version": api_version, "kind": kind, "namespace": namespace.as_ref()?}),
        ),
    };
    let answer = host_call("kubewarden", "kubernetes", operation, &serde_json::to_vec(&query).ok()?).ok()?;
    let answer = Document::parse(String::from_utf8(answer).ok()?).ok()?;
    let is_usable = answer.root().get("items").items().is_ok();
    is_usable.then_some(answer)
}

impl Found {
    pub(crate) fn objects(&self) -> impl Iterator<Item = Node<'_>> {
        self.0.iter().flat_map(|(answer, is_list)| match is_list {
            true => answer.root().get("items").items().unwrap_or_default(),
            false => vec![answer.root()],
        })
    }
}
