//! Plain requests, which take a millisecond where kubectl takes a hundred.

use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use crate::ControlPlane;

/// A server's answer.
#[derive(Clone, Debug)]
pub struct Response {
    /// The HTTP status.
    pub code: u16,
    /// The body.
    pub text: String,
    /// The `Warning` headers, as sent.
    pub warnings: Vec<String>,
}

impl Response {
    /// The body, which must be JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error} in {:?}", self.text))
    }

    /// The JSON body of a request that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.code), "the server answered {}: {}", self.code, self.text);
        self.json()
    }
}

/// GETs an `http://` address. `None` while nothing answers there.
pub fn http_get(url: &str) -> Option<Response> {
    agent(TlsConfig::default()).get(url).call().and_then(read).ok()
}

impl ControlPlane {
    /// Sends JSON as `admin`. A PATCH is a JSON merge patch.
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, body: Option<&Value>) -> Response {
        let format = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        self.request_with(method, path, &[("Content-Type", format)], body.map(Value::to_string).as_deref())
    }

    /// Sends any body as `admin`, with headers such as `Content-Type` or `Impersonate-User`.
    #[track_caller]
    pub fn request_with(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: Option<&str>,
    ) -> Response {
        self.try_request(method, path, headers, body)
            .unwrap_or_else(|error| panic!("{method} {path}: {error}"))
    }

    /// The object or list at `path`, or `None` if it is not found.
    #[track_caller]
    pub fn get(&self, path: &str) -> Option<Value> {
        let response = self.request("GET", path, None);
        (response.code != 404).then(|| response.ok())
    }

    pub(crate) fn try_request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: Option<&str>,
    ) -> Result<Response, String> {
        let mut request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url()));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let request = request.header("Authorization", format!("Bearer {}", self.token));
        let agent = self.agent.get_or_init(|| agent(self.trust()));
        let response = match body {
            Some(body) => agent.run(request.body(body).expect("a valid request")),
            None => agent.run(request.body(()).expect("a valid request")),
        };
        response.and_then(read).map_err(|error| error.to_string())
    }

    fn trust(&self) -> TlsConfig {
        let pem = std::fs::read(self.certificate()).expect("the API server wrote its certificate");
        let certificates = parse_pem(&pem).filter_map(|item| match item {
            Ok(PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        });
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but builds in seconds and without CMake"
        )]
        let provider = std::sync::Arc::new(rustls::crypto::ring::default_provider());
        TlsConfig::builder()
            .unversioned_rustls_crypto_provider(provider)
            .root_certs(RootCerts::from(certificates))
            .build()
    }
}

fn agent(tls: TlsConfig) -> Agent {
    let config = Agent::config_builder().proxy(None).http_status_as_error(false).tls_config(tls);
    config.timeout_global(Some(Duration::from_secs(120))).build().into()
}

fn read(mut response: ureq::http::Response<ureq::Body>) -> Result<Response, ureq::Error> {
    let warnings = response.headers().get_all("warning").iter();
    let warnings = warnings.map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned()).collect();
    let text = response.body_mut().with_config().limit(u64::MAX).read_to_string()?;
    Ok(Response { code: response.status().as_u16(), text, warnings })
}
