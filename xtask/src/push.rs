//! Publishes modules as `kwctl push` would. oras does the transfer, with the credentials of `docker login`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

const CONFIG: &str = "application/vnd.wasm.config.v1+json";
const LAYER: &str = "application/vnd.wasm.content.layer.v1+wasm";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder that holds `<policy>.wasm`.
    #[arg(long)]
    modules: PathBuf,
    /// The host and path that each `lockstep-<policy>` goes under.
    #[arg(long)]
    registry: String,
    policies: Vec<String>,
    /// More flags for `oras push`.
    #[arg(last = true)]
    oras: Vec<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    ensure!(
        !args.registry.is_empty(),
        "name a registry, as in `make push REGISTRY=registry.example/lockstep`"
    );
    ensure!(!args.registry.contains("://"), "give the registry without a scheme, as host/path");
    let release = crate::metadata::read_yaml(Path::new("artifacthub/release.yml"))?;
    let scratch = tempfile::tempdir()?;
    let (config, annotations) = (scratch.path().join("config.json"), scratch.path().join("annotations.json"));
    fs::write(&config, "{}")?;

    for policy in &args.policies {
        let metadata = crate::metadata::of(policy)?;
        let image = crate::metadata::image(&args.registry, &metadata)?;
        let all = metadata.get("annotations").and_then(Value::as_object).into_iter().flatten();
        let short = all.filter(|(_, value)| value.as_str().is_some_and(|text| !text.contains('\n')));
        let mut manifest: Map<_, _> = short.map(|(key, value)| (key.clone(), value.clone())).collect();
        // oras would write the time of day, and each push of one module would have another digest.
        manifest.insert("org.opencontainers.image.created".into(), json!(release.get("createdAt")));
        fs::write(&annotations, json!({"$manifest": manifest}).to_string())?;

        let mut oras = Command::new("oras");
        oras.current_dir(&args.modules).args(["push", &image, &format!("{policy}.wasm:{LAYER}")]);
        oras.args(["--config", &format!("{}:{CONFIG}", config.display()), "--annotation-file"])
            .arg(&annotations);
        let status =
            oras.args(&args.oras).status().context("cannot run oras; `scripts/setup push` installs it")?;
        ensure!(status.success(), "oras could not push {image}");
    }
    Ok(())
}
