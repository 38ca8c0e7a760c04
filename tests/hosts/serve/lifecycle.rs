//! Certificates that change, and stopping.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use lockstep_testkit::eventually;
use serde_json::json;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::{ACCEPT, accepting, bare_review, folder_of};
use crate::support::assert_has;
use crate::support::server::{Server, issue, rest};

/// The server's metrics, if it shows the certificate in this folder.
fn metrics_trusting(server: &Server, folder: &Path) -> Result<String, ureq::Error> {
    let certificate = Certificate::from_pem(&fs::read(folder.join("tls.crt"))?)?;
    #[allow(deprecated, reason = "ring is the provider that the server is built with")]
    let provider = tokio_rustls::rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider.into());
    let tls = tls.root_certs(RootCerts::from([certificate])).build();
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).tls_config(tls).build().into();
    agent.get(format!("https://127.0.0.1:{}/metrics", server.port)).call()?.body_mut().read_to_string()
}

#[test]
fn a_new_certificate_is_taken_up_and_a_mismatched_one_is_not() {
    let folder = folder_of(&[("ok", ACCEPT)]);
    let [first, second, mixed, link, next] =
        ["first", "second", "mixed", "tls", "next"].map(|name| folder.path().join(name));
    [&first, &second, &mixed].into_iter().for_each(|folder| issue(folder));
    fs::copy(first.join("tls.key"), mixed.join("tls.key")).unwrap();
    // As the kubelet updates a Secret's volume.
    let mount = |folder: &Path| {
        std::os::unix::fs::symlink(folder, &next).and_then(|()| fs::rename(&next, &link)).unwrap()
    };

    mount(&first);
    let flags = ["--cert-file", "tls/tls.crt", "--key-file", "tls/tls.key", "--read-timeout", "30"];
    let server = Server::start_in(folder, &json!({"ok": {"module": "ok.wasm"}}), &flags);
    assert!(metrics_trusting(&server, &second).is_err());

    mount(&mixed);
    eventually("the refusal", || {
        server.daemon.log().contains("keeping the old certificate: tls/tls.key is no usable key")
    });
    assert_has(&metrics_trusting(&server, &first).unwrap(), "lockstep_webhook_certificate_failures_total 1");

    mount(&second);
    eventually("the second certificate", || metrics_trusting(&server, &second));
    assert!(metrics_trusting(&server, &first).is_err());
}

#[test]
fn a_signal_lets_an_open_request_finish_and_be_logged_and_closes_idle_connections() {
    let mut server = accepting(&["--read-timeout", "30"]);
    let body = bare_review().to_string();
    let head = format!(
        "POST / HTTP/1.1\r\nhost: test\r\nexpect: 100-continue\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    let (mut open, mut idle) =
        (server.send(head), server.send("GET /readiness HTTP/1.1\r\nhost: test\r\n\r\n"));
    // The first bytes of an answer show that the server has each request.
    [&mut open, &mut idle].into_iter().for_each(|stream| stream.read_exact(&mut [0; 12]).unwrap());

    server.daemon.signal("TERM");
    assert!(rest(idle).ends_with("{}"));
    assert!(TcpStream::connect(("127.0.0.1", server.port)).is_err(), "the port is closed");
    open.write_all(body.as_bytes()).unwrap();
    assert_has(&rest(open), "\"allowed\":true");

    assert!(eventually("the server to end", || server.daemon.exited()).success());
    assert_eq!(server.decisions().iter().map(|line| &line["uid"]).collect::<Vec<_>>(), ["u"]);
}
