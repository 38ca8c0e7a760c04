//! The modules in Kubewarden's own programs. Each test says that it was skipped unless they are on PATH.

mod context;

use std::fs;
use std::path::Path;
use std::process::Command;

use lockstep_rules::POLICIES;
use lockstep_testkit::{Daemon, eventually, free_port, http_get, optional_program};
use rayon::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::cases::{self, Sample};
use crate::support::server::post;
use crate::support::{module, run};

/// The program, kept from Sigstore by an empty trust file, and from any cluster of the user's.
fn offline(program: &Path, args: &[&str], folder: &Path) -> Command {
    fs::write(folder.join("trust.json"), "{}").unwrap();
    let mut command = Command::new(program);
    command.current_dir(folder).args(args).args(["--sigstore-trust-config", "trust.json"]);
    command.env("KUBECONFIG", folder.join("none")).env_remove("KUBERNETES_SERVICE_HOST");
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

struct PolicyServer {
    port: u16,
    _daemon: Daemon,
    _folder: TempDir,
}

impl PolicyServer {
    /// `configure` may add flags or a kubeconfig.
    fn start(program: &Path, policies: &Value, configure: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let (folder, port, readiness) = (TempDir::new().unwrap(), free_port(), free_port());
        fs::write(folder.path().join("policies.yml"), policies.to_string()).unwrap();
        let flags = [
            "--addr=127.0.0.1",
            "--ignore-kubernetes-connection-failure",
            "--policy-timeout=30",
            "--log-level=warn",
        ];
        let mut command = offline(program, &flags, folder.path());
        command.args([format!("--port={port}"), format!("--readiness-probe-port={readiness}")]);
        let mut daemon = Daemon::spawn(configure(&mut command), &folder.path().join("log"));
        eventually("policy-server", || {
            assert!(daemon.exited().is_none(), "{}", daemon.log());
            http_get(&format!("http://127.0.0.1:{readiness}/readiness"))
        });
        Self { port, _daemon: daemon, _folder: folder }
    }

    fn validate(&self, id: &str, review: &Value) -> Value {
        without_nulls(&post(self.port, &format!("/validate/{id}"), review)["response"])
    }
}

fn without_nulls(value: &Value) -> Value {
    let Some(fields) = value.as_object() else { return value.clone() };
    fields
        .iter()
        .filter(|(_, field)| !field.is_null())
        .map(|(key, field)| (key, without_nulls(field)))
        .collect()
}

fn kwctl_answers(kwctl: &Path, abi: &str, sample: &Sample) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("review.json"), sample.review.to_string()).unwrap();
    let args = ["run", "--request-path=review.json", "--settings-json", &sample.settings.to_string()];
    let output = run(offline(kwctl, &args, folder.path()).arg(module(abi, sample.policy.name)));
    let output = output.unwrap_or_else(|errors| panic!("{}: {errors}", sample.place));
    sample.assert_answered(&without_nulls(&serde_json::from_str(&output).unwrap()));
}

#[test]
fn policy_server_gives_every_case_the_native_review_and_warns_in_monitor_mode() {
    let Some(program) = optional_program("policy-server") else { return };
    let mut policies = cases::policies_file("policies");
    let denied = cases::denied("dgd");
    policies["watch"] = json!({"module": policies[&denied.id]["module"], "policyMode": "monitor"});
    let server = PolicyServer::start(&program, &policies, |command| command);
    for sample in cases::ALL.iter() {
        sample.assert_answered(&server.validate(&sample.id, &sample.review));
    }

    let mut watched = denied.response();
    watched.as_object_mut().unwrap().remove("status");
    watched["allowed"] = json!(true);
    assert_eq!(server.validate("watch", &denied.review), watched);
}

#[test]
fn kwctl_gives_every_case_the_native_review() {
    let Some(kwctl) = optional_program("kwctl") else { return };
    // The first run of each module fills kwctl's cache of compiled code.
    let firsts = POLICIES
        .iter()
        .filter_map(|policy| cases::ALL.iter().find(|sample| sample.policy.name == policy.name));
    firsts.for_each(|sample| kwctl_answers(&kwctl, "policies", sample));
    cases::ALL.par_iter().for_each(|sample| kwctl_answers(&kwctl, "policies", sample));
}

#[test]
fn kwctl_runs_the_opa_builds_to_the_native_review() {
    let Some(kwctl) = optional_program("kwctl") else { return };
    for policy in POLICIES {
        // OPA's SDK gets every case. Here it is the host that differs, so each outcome is enough.
        let mut seen = Vec::new();
        for sample in cases::ALL.iter().filter(|sample| sample.policy.name == policy.name) {
            let response = sample.response();
            let outcome = json!([
                response["status"]["code"],
                response["warnings"].is_null(),
                sample.settings == json!({})
            ]);
            if !seen.contains(&outcome) {
                kwctl_answers(&kwctl, "opa", sample);
                seen.push(outcome);
            }
        }
    }
}

#[test]
fn kwctl_refuses_settings_that_the_rules_do_not_know() {
    let Some(kwctl) = optional_program("kwctl") else { return };
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("review.json"), cases::denied("dgd").review.to_string()).unwrap();
    let args = ["run", "--request-path=review.json", "--settings-json", r#"{"exemptUser": []}"#];
    let errors = run(offline(&kwctl, &args, folder.path()).arg(module("policies", "dgd"))).unwrap_err();
    crate::support::assert_has(&errors, "unknown setting");
}
