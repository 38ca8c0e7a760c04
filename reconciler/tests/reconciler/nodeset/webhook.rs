//! A stand-in for the operator's webhook, which locks a NodeSet with a 409. No admission policy can give that code.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use lockstep_testkit::{eventually, program};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::rack::{Rack, SET};
use crate::support::{annotate, use_ring};

pub(super) const REFUSAL: &str = "a deployment is running";

/// Refuses every update of this namespace's NodeSets for as long as the flag is set.
pub(super) fn lock(rack: &Rack) -> Arc<AtomicBool> {
    let [certificate, key] =
        ["crt", "key"].map(|end| rack.cluster.plane.folder().join(format!("{}.{end}", rack.namespace)));
    let mut openssl = Command::new(program("openssl"));
    openssl.args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=webhook".split(' '));
    openssl
        .args(["-addext", "subjectAltName=IP:127.0.0.1", "-out"])
        .arg(&certificate)
        .arg("-keyout")
        .arg(&key);
    assert!(openssl.output().unwrap().status.success());
    use_ring();
    let chain = vec![CertificateDer::from_pem_file(&certificate).unwrap()];
    let config = ServerConfig::builder_with_provider(CryptoProvider::get_default().unwrap().clone());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config =
        Arc::new(config.with_single_cert(chain, PrivateKeyDer::from_pem_file(key).unwrap()).unwrap());

    let (listener, locked) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicBool::new(true)));
    let (url, flag) = (format!("https://{}", listener.local_addr().unwrap()), locked.clone());
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (config, flag) = (config.clone(), flag.clone());
            thread::spawn(move || answer(client, config, &flag));
        }
    });

    let registration = json!({"metadata": {"name": rack.namespace}, "webhooks": [{
        "name": "lock.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"], "timeoutSeconds": 30,
        "clientConfig": {"url": url, "caBundle": BASE64_STANDARD.encode(std::fs::read(certificate).unwrap())},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": rack.namespace}},
        "rules": [{"apiGroups": ["dataplane.openstack.org"], "apiVersions": ["*"], "operations": ["UPDATE"],
            "resources": ["openstackdataplanenodesets"]}],
    }]});
    let path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
    rack.cluster.plane.request("POST", path, Some(&registration)).ok();
    let probe = annotate("example.com/probe", "1");
    eventually("the lock", || rack.request("PATCH", SET, "/rack?dryRun=All", Some(&probe)).code == 409);
    locked
}

fn answer(client: TcpStream, config: Arc<ServerConfig>, locked: &AtomicBool) -> io::Result<()> {
    let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(config).unwrap(), client));
    let headers = stream.by_ref().lines().take_while(|line| !matches!(line.as_deref(), Ok("") | Err(_)));
    let headers: Vec<_> = headers.collect::<io::Result<_>>()?;
    let length = headers.iter().find_map(|header| header.strip_prefix("Content-Length: ")?.parse().ok());
    let review: Value = serde_json::from_reader(stream.by_ref().take(length.unwrap_or(0)))?;

    let response = json!({"uid": review["request"]["uid"], "allowed": !locked.load(Ordering::SeqCst),
        "status": {"code": 409, "reason": "Conflict", "message": REFUSAL}});
    let body =
        json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}).to_string();
    let head = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close\r\nContent-Length";
    write!(stream.get_mut(), "{head}: {}\r\n\r\n{body}", body.len())?;
    stream.get_mut().flush()
}
