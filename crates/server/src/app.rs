//! What every handler shares, and the routes.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{HeaderName, HeaderValue, Method, header, request::Parts},
    middleware,
};
use kernel::{Harness, ports::SkillSummary};
use tower_http::cors::CorsLayer;

use crate::{
    AuthConfig, Config, PushConfig, a2a, ag_ui,
    error::{Failure, read_body},
    health,
    identity::{self, Identity, Principal},
    metrics::{Meters, Metrics},
    push, ui,
};

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Its paths must already be resolved.
    pub config: Config,
    pub auth: AuthConfig,
    pub push: PushConfig,
    pub profile: Profile,
    /// What `/metrics` serves. Absent, it is not found.
    pub metrics: Option<Metrics>,
}

/// What the card says of the agent, beyond what the kernel knows.
#[derive(Debug, Clone, Default)]
pub struct Profile {
    pub description: String,
    /// Messages to offer in an empty conversation.
    pub suggestions: Vec<String>,
    /// Text for a renderer to show once.
    pub notice: Option<String>,
    /// Whom the web UI starts as in local mode.
    pub local_user: Option<String>,
}

impl Options {
    /// Finds the settings that cannot work together. The error names the key.
    pub fn check(&self) -> Result<(), String> {
        self.config.check()?;
        self.auth.check(&self.config)
    }
}

pub(crate) struct App {
    pub harness: Harness,
    pub options: Options,
    /// The origins besides a request's own from which a browser may call.
    pub origins: Vec<String>,
    pub identity: Identity,
    pub meters: Meters,
}

impl App {
    /// The URL of the routes as this request's sender reaches them, without a trailing slash.
    pub(crate) fn base_url(&self, request: &Parts) -> String {
        let config = &self.options.config;
        if let Some(url) = &config.public_url {
            return url.as_str().trim_end_matches('/').to_owned();
        }
        let host = request.headers.get(header::HOST).and_then(|host| host.to_str().ok());
        let prefix =
            request.extensions.get::<axum::extract::NestedPath>().map_or("", |it| it.as_str());
        format!("http://{}{prefix}", host.map_or_else(|| config.bind.to_string(), str::to_owned))
    }

    /// The sender and then the body, so that a stranger's is never read.
    pub(crate) async fn receive(
        &self,
        request: &Parts,
        body: Body,
    ) -> Result<(Principal, Bytes), Failure> {
        let principal = Principal::of(self, request).await?;
        Ok((principal, read_body(body, self.harness.settings().limits.request_bytes).await?))
    }

    pub(crate) fn skills(&self) -> &[SkillSummary] {
        self.harness.ports().skills.as_ref().map_or(&[], |skills| skills.summaries())
    }
}

/// All of the agent's routes. They can be nested under a path of another router.
pub fn router(harness: Harness, options: Options) -> Router {
    let config = &options.config;
    let origin = |url: &url::Url| url.origin().ascii_serialization();
    let friends: Vec<_> = config.cors_origins.iter().map(origin).collect();
    let origins = friends.iter().cloned().chain(config.public_url.as_ref().map(origin)).collect();
    let ui = ui::routes(config.ui_dir.as_deref());
    let (identity, meters) = (Identity::new(&harness, &options), Meters::default());
    let app = Arc::new(App { harness, options, origins, identity, meters });
    push::start(&app);

    let mut router = a2a::routes()
        .merge(ag_ui::routes())
        .merge(health::routes())
        .merge(ui)
        .with_state(app.clone());
    if !friends.is_empty() {
        router = router.layer(cors(&friends));
    }
    router.layer(middleware::from_fn_with_state(app, identity::guard))
}

fn cors(origins: &[String]) -> CorsLayer {
    let origins = origins.iter().filter_map(|origin| HeaderValue::from_str(origin).ok());
    let ours =
        [protocol::VERSION_HEADER, protocol::EXTENSIONS_HEADER, protocol::PARTICIPANT_HEADER];
    let headers = ours
        .map(HeaderName::from_static)
        .into_iter()
        .chain([header::CONTENT_TYPE, header::AUTHORIZATION]);
    CorsLayer::new()
        .allow_origin(origins.collect::<Vec<_>>())
        .allow_credentials(true)
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(headers.collect::<Vec<_>>())
        .expose_headers([header::RETRY_AFTER, HeaderName::from_static(protocol::EXTENSIONS_HEADER)])
        .max_age(Duration::from_secs(600))
}
