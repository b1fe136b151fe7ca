//! Who is calling.

mod local;

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::request::Parts,
    middleware::Next,
    response::Response,
};
use kernel::Caller;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Config, app::App, error::Failure};

const MAX_ID_BYTES: usize = 256;

/// How callers say who they are.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuthConfig {
    pub mode: Mode,
    /// In local mode, whom a caller who asserts nobody is taken for. Absent, they are refused.
    pub default_participant: Option<String>,
    /// In public mode, the only tools that visitors get, such as `desk__list_orders`.
    pub public_tools: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Callers assert an id. It trusts every process on this machine, and nothing beyond it.
    #[default]
    Local,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Local => "local",
        }
    }
}

impl AuthConfig {
    pub(crate) fn check(&self, server: &Config) -> Result<(), String> {
        match self.mode {
            Mode::Local => local::check_config(server),
        }
    }
}

/// What a request's headers establish about its sender.
#[derive(Debug, Clone)]
pub(crate) struct Principal {
    asserted: Option<String>,
    default: Option<String>,
}

impl Principal {
    pub(crate) async fn of(app: &App, request: &Parts) -> Result<Self, Failure> {
        let asserted = request.headers.get(protocol::PARTICIPANT_HEADER).map(|id| id.to_str());
        let asserted = asserted
            .transpose()
            .map_err(|_| Failure::invalid("X-Participant-Id must be printable ASCII"))?;
        Ok(Self {
            asserted: asserted.map(str::to_owned),
            default: app.options.auth.default_participant.clone(),
        })
    }

    /// The caller, given the id that their message asserts, if there is a message and it does.
    pub(crate) fn caller(&self, in_message: Option<&str>) -> Result<Caller, Failure> {
        let [header, message] = [self.asserted.as_deref(), in_message]
            .map(|id| id.map(str::trim).filter(|id| !id.is_empty()));
        if header.zip(message).is_some_and(|(header, message)| header != message) {
            return Err(Failure::invalid(
                "X-Participant-Id and metadata.participant_id name different participants",
            ));
        }
        let id = header.or(message).or(self.default.as_deref()).ok_or_else(|| {
            Failure::invalid("say who you are in the X-Participant-Id header or in the message's metadata.participant_id")
        })?;
        if id.len() > MAX_ID_BYTES || id.contains(char::is_control) {
            return Err(Failure::invalid(format!(
                "a participant id has up to {MAX_ID_BYTES} printable characters"
            )));
        }
        Ok(Caller::person(id))
    }
}

/// Turns away the requests that the mode does not trust, whatever they ask for.
pub(crate) async fn guard(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    match app.options.auth.mode {
        Mode::Local => local::check_request(&request, &app.origins)?,
    }
    Ok(next.run(request).await)
}
