//! The probes and the metrics.

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use lockstep_reconciler::Reconciler;
use tokio::net::TcpListener;

pub(crate) async fn serve(listener: TcpListener, reconciler: Reconciler) -> std::io::Result<()> {
    let routes = Router::new()
        // A restart mends no failure of the cluster, so this says only that the process answers.
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics));
    axum::serve(listener, routes.with_state(reconciler)).await
}

async fn ready(State(reconciler): State<Reconciler>) -> (StatusCode, String) {
    match reconciler.problems().as_slice() {
        [] => (StatusCode::OK, "ok\n".to_owned()),
        problems => (StatusCode::SERVICE_UNAVAILABLE, problems.join("\n") + "\n"),
    }
}

async fn metrics(State(reconciler): State<Reconciler>) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], reconciler.metrics())
}
