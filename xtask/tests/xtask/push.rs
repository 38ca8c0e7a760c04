//! Publishing, to a registry on loopback that keeps what it is sent.

use std::collections::HashMap;
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lockstep_testkit::{dist, optional_program, program};
use serde_json::{Value, json};
use tiny_http::{Header, Method, Response, Server};

use crate::{policies, xtask};

/// Blobs by digest, and manifests by path.
type Stored = Arc<Mutex<HashMap<String, Vec<u8>>>>;

/// As much of OCI's distribution API as a push and a pull need. Gives its address.
fn registry() -> (String, Stored) {
    let (server, stored) = (Server::http("127.0.0.1:0").unwrap(), Stored::default());
    let found = (server.server_addr().to_string(), Arc::clone(&stored));
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let url = request.url().replace("%3A", ":");
            let key = url.find("sha256:").map_or(&*url, |start| url.split_at(start).1).to_owned();
            let (mut body, mut stored) = (Vec::new(), stored.lock().unwrap());
            request.as_reader().read_to_end(&mut body).unwrap();
            let (status, answer) = match request.method() {
                Method::Post => (202, Vec::new()),
                Method::Put => {
                    stored.insert(key, body);
                    (201, Vec::new())
                }
                _ => stored.get(&key).map_or((if url == "/v2/" { 200 } else { 404 }, Vec::new()), |bytes| {
                    (200, bytes.clone())
                }),
            };
            let headers =
                ["Location: /v2/upload", "Content-Type: application/vnd.oci.image.manifest.v1+json"];
            let mut response =
                Response::from_data(answer).with_status_code(status).with_chunked_threshold(usize::MAX);
            headers.iter().for_each(|header| response.add_header(header.parse::<Header>().unwrap()));
            request.respond(response).unwrap();
        }
    });
    found
}

/// kwctl tries TLS first, and the registry would wait for the end of that line. Gives the new address.
fn refusing_tls(address: String) -> String {
    const HANDSHAKE: u8 = 0x16;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let mut first = [0];
            if client.peek(&mut first).is_ok() && first != [HANDSHAKE] {
                let server = TcpStream::connect(&address).unwrap();
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    std::thread::spawn(move || std::io::copy(&mut from, &mut to));
                }
            }
        }
    });
    own
}

fn push(address: &str, policies: &[String]) {
    program("oras");
    let registry = format!("--registry={address}/team");
    xtask()
        .args(["push", "--modules=dist/policies", &registry])
        .args(policies)
        .args(["--", "--plain-http"])
        .assert()
        .success();
}

fn built(policy: &str) -> Vec<u8> {
    std::fs::read(dist().join(format!("policies/{policy}.wasm"))).unwrap()
}

#[test]
fn each_module_is_pushed_with_kubewardens_media_types() {
    let (address, stored) = registry();
    push(&address, &policies());
    let stored = stored.lock().unwrap();
    for policy in policies() {
        let path = format!("/v2/team/lockstep-{policy}/manifests/v{}", env!("CARGO_PKG_VERSION"));
        let manifest: Value = serde_json::from_slice(&stored[&path]).unwrap();
        let blob = |descriptor: &Value| &stored[descriptor["digest"].as_str().unwrap()];
        let [layer] = &manifest["layers"].as_array().unwrap()[..] else {
            unreachable!("one layer: {manifest}")
        };
        assert_eq!(layer["mediaType"], "application/vnd.wasm.content.layer.v1+wasm");
        assert!(*blob(layer) == built(&policy));
        assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v1+json");
        assert_eq!(blob(&manifest["config"]), b"{}");
        assert_eq!(manifest["annotations"]["io.kubewarden.policy.title"], format!("lockstep-{policy}"));
    }
}

#[test]
fn kwctl_pulls_what_was_pushed() {
    let Some(kwctl) = optional_program("kwctl") else { return };
    let (address, folder) = (refusing_tls(registry().0), tempfile::tempdir().unwrap());
    push(&address, &["dgd".into()]);
    std::fs::write(folder.path().join("sources.yml"), json!({"insecure_sources": [address]}).to_string())
        .unwrap();
    std::fs::write(folder.path().join("trust.json"), "{}").unwrap();
    let mut pull = Command::new(kwctl);
    pull.current_dir(&folder).env("XDG_CACHE_HOME", folder.path()).env("DOCKER_CONFIG", folder.path());
    pull.args([
        "pull",
        "--sources-path=sources.yml",
        "--sigstore-trust-config=trust.json",
        "--output-path=pulled.wasm",
    ]);
    pull.arg(format!("registry://{address}/team/lockstep-dgd:v{}", env!("CARGO_PKG_VERSION")));
    assert_cmd::Command::from_std(pull).timeout(Duration::from_secs(60)).assert().success();
    assert!(std::fs::read(folder.path().join("pulled.wasm")).unwrap() == built("dgd"));
}

#[test]
fn a_push_without_a_registry_says_how_to_name_one() {
    let failed = xtask().args(["push", "--modules=dist/policies", "--registry=", "dgd"]).assert().failure();
    assert!(String::from_utf8_lossy(&failed.get_output().stderr).contains("make push REGISTRY="));
}
