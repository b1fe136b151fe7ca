//! The routes for operators: liveness, readiness and metrics.

use std::sync::Arc;

use axum::{Router, extract::State, routing::get};
use kernel::{Refusal, TaskId};

use crate::{app::App, error::Failure, metrics};

pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics::handle))
}

/// Ready means that a request would get as far as the store and back.
async fn ready(State(app): State<Arc<App>>) -> Result<&'static str, Failure> {
    match app.harness.peek(None, TaskId::generate()).await {
        Ok(_) | Err(Refusal::NotFound) => Ok("ready\n"),
        Err(refusal) => Err(refusal.into()),
    }
}
