//! Which request gets which answer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{ALLOW, CONNECTION, CONTENT_ENCODING, CONTENT_TYPE, HeaderValue};
use hyper::{Method, StatusCode};

use super::Server;
use super::decide::{Asked, decide};
use super::refusal::Refusal;
use super::request::Envelope;

type Request = hyper::Request<Incoming>;
pub(super) type Response = hyper::Response<Full<Bytes>>;

const JSON: &str = "application/json";
const OPENMETRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// The API server's default timeout.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(10);

enum Route {
    Ready,
    Metrics,
    Decide(Asked, Envelope),
    /// OPA's answer for a document that does not exist.
    Undefined,
}

pub(super) async fn respond(server: Arc<Server>, request: Request) -> Response {
    let route = match route(&server, request.uri().path()) {
        Ok(route) => route,
        Err(refusal) => return refuse(&server, &refusal),
    };
    let method = if matches!(route, Route::Ready | Route::Metrics) { "GET" } else { "POST" };
    if request.method() != method && !(method == "GET" && request.method() == Method::HEAD) {
        let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, format!("this route takes {method}"));
        let mut response = refuse(&server, &refusal);
        response.headers_mut().insert(ALLOW, HeaderValue::from_static(method));
        return response;
    }
    let answer = match route {
        // The port opens only once every policy is loaded.
        Route::Ready => Ok("{}".to_owned()),
        Route::Metrics => return response(StatusCode::OK, OPENMETRICS, server.metrics.encode()),
        Route::Undefined => body(&server, request).await.map(|_| "{}".to_owned()),
        Route::Decide(asked, envelope) => decision(&server, request, asked, envelope).await,
    };
    answer.map_or_else(|refusal| refuse(&server, &refusal), |json| response(StatusCode::OK, JSON, json))
}

fn route(server: &Server, path: &str) -> Result<Route, Refusal> {
    let find = |id| server.policies.iter().position(|policy| policy.id == id).map(Asked::One);
    if let Some(id) = path.strip_prefix("/validate/") {
        return find(id).map(|asked| Route::Decide(asked, Envelope::Bare)).ok_or_else(|| {
            let ids: Vec<&str> = server.policies.iter().map(|policy| &*policy.id).collect();
            Refusal::new(StatusCode::NOT_FOUND, format!("unknown policy; the ids are {}", ids.join(", ")))
        });
    }
    if let Some(id) = path.strip_prefix("/v1/data/lockstep/") {
        let asked = find(id.trim_end_matches('/'));
        return Ok(asked.map_or(Route::Undefined, |asked| Route::Decide(asked, Envelope::OpaData)));
    }
    match path {
        "/" => Ok(Route::Decide(Asked::All, Envelope::Bare)),
        "/readiness" | "/health" => Ok(Route::Ready),
        "/metrics" => Ok(Route::Metrics),
        _ => Err(Refusal::new(
            StatusCode::NOT_FOUND,
            "unknown route; the routes are /validate/{id}, /, /v1/data/lockstep/{id}, /readiness, /health and /metrics",
        )),
    }
}

async fn body(server: &Server, request: Request) -> Result<super::body::Body, Refusal> {
    if request.headers().get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Refusal::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "send the body without a Content-Encoding",
        ));
    }
    let read = tokio::time::timeout(server.read_timeout, server.bodies.read(request.into_body())).await;
    read.map_err(|_| Refusal::slow("body", server.read_timeout))?
}

async fn decision(
    server: &Arc<Server>,
    request: Request,
    asked: Asked,
    envelope: Envelope,
) -> Result<String, Refusal> {
    let patience = patience(request.uri().query());
    let body = body(server, request).await?;
    let (server, queued) = (Arc::clone(server), Instant::now());
    let work = tokio::task::spawn_blocking(move || {
        // All of it moves here, so that its share of the budget is held until the work is done.
        let body = body;
        if queued.elapsed() > patience {
            return Err(Refusal::busy());
        }
        decide(&server, &body.bytes, asked, envelope)
    });
    work.await.map_err(|_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "the evaluation was aborted"))?
}

/// How long the caller waits, which the API server tells as `?timeout=5s`. Work that has queued for longer is of no use.
fn patience(query: Option<&str>) -> Duration {
    let timeout = query.and_then(|query| query.split('&').find_map(|pair| pair.strip_prefix("timeout=")));
    timeout.and_then(|timeout| humantime::parse_duration(timeout).ok()).unwrap_or(DEFAULT_PATIENCE)
}

fn refuse(server: &Server, refusal: &Refusal) -> Response {
    server.metrics.count_refusal(refusal.status);
    let mut response = response(refusal.status, JSON, refusal.body());
    // Part of the body may be unread, so the next request could not be told from it.
    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    response
}

fn response(status: StatusCode, format: &'static str, body: String) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(format));
    response
}
