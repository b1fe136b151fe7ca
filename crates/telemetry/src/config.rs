//! The `[telemetry]` section.

use std::collections::BTreeMap;

use kernel::ConfigError;
use reqwest::header::{HeaderMap, HeaderName};
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

/// Logs, metrics and traces.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// How log lines are written.
    pub log_format: LogFormat,
    /// How much is logged. `RUST_LOG` takes its place when it is set.
    pub log_level: LogLevel,
    /// Whether `/metrics` is served.
    pub metrics: bool,
    /// The environment variable with the bearer token that `/metrics` asks for. Absent, only this
    /// machine may read it.
    pub metrics_token_env: Option<String>,
    /// An OTLP/HTTP receiver for spans, such as `http://localhost:4318`. Absent, none are made.
    pub otlp_endpoint: Option<String>,
    /// Headers for the receiver, each with the environment variable that holds its value.
    pub otlp_headers_env: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    #[default]
    Text,
    /// One object on each line.
    Json,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    /// What went wrong.
    Warn,
    /// Also every write, with who confirmed it.
    #[default]
    Info,
    /// Also every task, turn, model round and tool call.
    Debug,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            log_format: LogFormat::default(),
            log_level: LogLevel::default(),
            metrics: true,
            metrics_token_env: None,
            otlp_endpoint: None,
            otlp_headers_env: BTreeMap::new(),
        }
    }
}

impl Config {
    /// Finds a missing secret or a wrong endpoint.
    pub fn check(&self) -> Result<(), ConfigError> {
        self.metrics_token().and(self.receiver()).map(drop)
    }

    /// The token that `/metrics` asks for.
    pub fn metrics_token(&self) -> Result<Option<String>, ConfigError> {
        self.metrics_token_env.as_ref().map(|name| secret("metrics_token_env", name)).transpose()
    }

    /// Where spans are posted, and with which headers.
    pub(crate) fn receiver(&self) -> Result<Option<(Url, HeaderMap)>, ConfigError> {
        let Some(url) = &self.otlp_endpoint else { return Ok(None) };
        let mut url = outbound::url(url).map_err(|it| refusal("otlp_endpoint", it))?;
        let base = url.path().trim_end_matches('/').trim_end_matches("/v1/traces");
        url.set_path(&format!("{base}/v1/traces"));

        let mut headers = HeaderMap::new();
        for (header, variable) in &self.otlp_headers_env {
            let key = format!("otlp_headers_env.{header}");
            let value = outbound::sensitive(&secret(&key, variable)?);
            let (Ok(name), Some(value)) = (HeaderName::try_from(header), value) else {
                return Err(refusal(&key, "the name or the value cannot be a header's"));
            };
            headers.insert(name, value);
        }
        Ok(Some((url, headers)))
    }
}

fn secret(key: &str, variable: &str) -> Result<String, ConfigError> {
    let value = outbound::secret(variable, std::env::var(variable).ok());
    Ok(value.map_err(|problem| refusal(key, problem))?.trim().into())
}

pub(crate) fn refusal(key: &str, problem: impl std::fmt::Display) -> ConfigError {
    ConfigError::new(format!("telemetry.{key}"), problem)
}
