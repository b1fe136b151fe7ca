//! `/metrics`: the server's own figures beside the agent's, and who may read them.

use std::{fmt, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use prometheus_client::{
    encoding::text,
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::Registry,
};
use sha2::{Digest, Sha256};

use crate::{Mode, app::App, error::Failure, identity};

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// The agent's figures, to be served.
#[derive(Clone)]
pub struct Metrics {
    pub registry: Arc<Registry>,
    /// The bearer token that a scraper must bring. Without one, only this machine may scrape.
    pub token: Option<String>,
}

impl fmt::Debug for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Metrics").finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(crate) struct Meters {
    refusals: Family<[(&'static str, u16); 1], Counter>,
}

impl Meters {
    pub(crate) fn answered(&self, status: StatusCode) {
        if status.is_client_error() || status.is_server_error() {
            self.refusals.get_or_create(&[("status", status.as_u16())]).inc();
        }
    }
}

pub(crate) async fn handle(
    State(app): State<Arc<App>>,
    request: Request,
) -> Result<Response, Failure> {
    let Some(metrics) = &app.options.metrics else {
        return Err(Failure::http(StatusCode::NOT_FOUND, "telemetry.metrics is off"));
    };
    check_reader(&app, metrics, &request)?;

    let mut own = Registry::with_prefix("tiny_harness");
    let refusals = app.meters.refusals.clone();
    own.register("http_refusals", "Responses with a status of 400 or more", refusals);
    for (name, help, count) in [
        ("running_turns", "Turns that this node is running", app.harness.running_turns()),
        ("open_streams", "Streams that this node holds open", app.identity.open_streams()),
    ] {
        let gauge = Gauge::<i64>::default();
        gauge.set(count as i64);
        own.register(name, help, gauge);
    }
    let mut page = String::new();
    text::encode_registry(&mut page, &metrics.registry)
        .and_then(|()| text::encode(&mut page, &own))
        .map_err(|error| Failure::http(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    Ok(([(header::CONTENT_TYPE, MEDIA_TYPE)], page).into_response())
}

fn check_reader(app: &App, metrics: &Metrics, request: &Request) -> Result<(), Failure> {
    if let Some(token) = &metrics.token {
        // The time that comparing digests takes tells nothing about the token.
        let brought = identity::bearer(request.headers()).map(Sha256::digest);
        return (brought == Some(Sha256::digest(token))).then_some(()).ok_or_else(|| {
            Failure::http(StatusCode::UNAUTHORIZED, "the metrics need their own bearer token")
        });
    }
    // A proxy on this machine can make anybody look like it.
    let (config, auth) = (&app.options.config, &app.options.auth);
    let has_proxy =
        auth.mode != Mode::Local && (config.is_published() || !auth.trusted_proxies.is_empty());
    if has_proxy || identity::sign_of_elsewhere(request).is_some() {
        let advice = "set telemetry.metrics_token_env to read the metrics from here";
        return Err(Failure::http(StatusCode::FORBIDDEN, advice));
    }
    Ok(())
}
