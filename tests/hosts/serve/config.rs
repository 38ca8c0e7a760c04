//! What stops the server from starting.

use serde_json::json;

use super::{ACCEPT, accepting, bare_review, folder_of};
use crate::support::server::{Server, command};
use crate::support::{assert_has, module};

fn error(policies: &str, flags: &[&str]) -> String {
    let folder = folder_of(&[("ok", ACCEPT)]);
    let command = command(folder.path(), policies, flags);
    let mut daemon = lockstep_testkit::Daemon::spawn(&command, &folder.path().join("log"));
    let status = lockstep_testkit::eventually("the server to give up", || {
        assert!(!daemon.log().contains("listening"), "it started with {policies}");
        daemon.exited()
    });
    assert_eq!(status.code(), Some(2));
    daemon.log()
}

#[test]
fn a_fault_in_the_policies_file_is_an_error_with_its_line_and_cause() {
    let with = |line: &str| format!("a:\n  module: ok.wasm\n  {line}\n");
    for (file, cause) in [
        (with("mode: monitor"), "policies.yml:3:3: a.mode: unknown key; expected one of module, policyMode"),
        (with("policyMode: audit"), "policies.yml:3:3: a.policyMode: expected protect or monitor"),
        (with("timeoutEvalSeconds: 0"), "policies.yml:3:3: a.timeoutEvalSeconds: expected 1 to 30"),
        (with("allowedToMutate: true"), "this server only validates"),
        (with("settings: [a]"), "a.settings: expected an object, found a list"),
        (with("module: ok.wasm"), "duplicate key"),
        ("a: {policies: {}, expression: b()}".into(), "policy groups are not supported"),
        ("a: {module: 'registry://registry.example/a:v1'}".into(), "this server downloads nothing"),
        ("a: {module: absent.wasm}".into(), "policies.yml:1:5: a.module: cannot read absent.wasm"),
        ("a: {module: policies.yml}".into(), "not a wasm module"),
        (format!("a: {}", json!({"module": module("opa", "dgd")})), "not a waPC module"),
        ("a: {}".into(), "a.module: a value is required"),
        ("a/b: {module: ok.wasm}".into(), "an id may have only"),
        ("# nothing".into(), "expected a map from ids to policies"),
    ] {
        assert_has(&error(&file, &[]), cause);
    }
}

#[test]
fn settings_that_the_module_refuses_are_an_error_with_their_line() {
    let file =
        format!("a:\n  module: {}\n  settings:\n    exemptUser: []\n", json!(module("policies", "dgd")));
    assert_has(&error(&file, &[]), "policies.yml:4:5: a.settings.exemptUser: unknown setting");
}

#[test]
fn unusable_tls_files_are_an_error() {
    let with = |flags: &[&str]| error("a: {module: ok.wasm}", flags);
    assert_has(&with(&["--cert-file", "tls.crt"]), "--key-file");
    assert_has(&with(&["--cert-file", "tls.crt", "--key-file", "tls.key"]), "cannot read tls.crt");
    assert_has(
        &with(&["--cert-file", "ok.wasm", "--key-file", "ok.wasm"]),
        "ok.wasm: expected PEM certificates",
    );
}

#[test]
fn a_port_in_use_is_an_error() {
    let (first, folder) = (accepting(&[]), folder_of(&[("ok", ACCEPT)]));
    std::fs::write(folder.path().join("policies.yml"), "a: {module: ok.wasm}").unwrap();
    let mut second = assert_cmd::Command::new(env!("CARGO_BIN_EXE_lockstep"));
    second
        .args(["serve", "--port", &first.port.to_string(), "--policies"])
        .arg(folder.path().join("policies.yml"));
    let output = second.env("XDG_CACHE_HOME", folder.path()).assert().code(2).get_output().stderr.clone();
    assert_has(&String::from_utf8_lossy(&output), &format!("cannot listen on 127.0.0.1:{}", first.port));
}

#[test]
fn a_file_with_kubewardens_grants_loads_and_is_told_that_they_do_nothing() {
    let policy = json!({
        "module": "file://ok.wasm", "policyMode": "protect", "allowedToMutate": false, "settings": null,
        "contextAwareResources": [{"apiVersion": "v1", "kind": "Pod"}], "hostCapabilities": ["*"],
    });
    let server = Server::start_in(folder_of(&[("ok", ACCEPT)]), &json!({"a": policy}), &[]);
    assert_eq!(server.validate("a", &bare_review())["allowed"], true);
    assert_has(&server.daemon.log(), "a: contextAwareResources has no effect");
}
