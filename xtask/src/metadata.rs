//! A policy's metadata as Kubewarden reads it.

use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow};
use serde_json::Value;

/// The policy's `metadata.yml`, with the workspace's version, and its README as the usage text.
pub(crate) fn of(policy: &str) -> anyhow::Result<Value> {
    let folder = Path::new("policies").join(policy);
    let read = |name| {
        fs::read_to_string(folder.join(name))
            .with_context(|| format!("cannot read {}/{name}", folder.display()))
    };
    let file = format!("{}/metadata.yml", folder.display());

    let stream = lockstep_manifest::parse(read("metadata.yml")?.as_bytes());
    let stream = stream.map_err(|error| anyhow!("{file}:{}: {error}", error.line))?;
    let mut metadata: Value =
        serde_json::from_str(stream.documents().first().map_or("null", |document| document.json()))?;
    let annotations = metadata.get_mut("annotations").and_then(Value::as_object_mut);
    let annotations = annotations.with_context(|| format!("{file} has no annotations"))?;
    annotations.insert("io.kubewarden.policy.version".into(), env!("CARGO_PKG_VERSION").into());
    annotations.insert("io.kubewarden.policy.usage".into(), read("README.md")?.into());
    Ok(metadata)
}
