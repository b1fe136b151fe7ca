//! The `[auth]` section.

use axum::http::HeaderName;
use kernel::Period;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{address::Network, issuer, local};
use crate::Config;

/// How callers say who they are.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuthConfig {
    /// What names a caller. Every mode but `local` turns on the limits on messages and tokens.
    pub mode: Mode,
    /// In local mode, whom a caller who asserts nobody is taken for. Absent, they are refused.
    pub default_participant: Option<String>,
    /// In jwt mode, the OpenID Connect issuer, such as `https://login.example.com`.
    pub issuer: Option<String>,
    /// In jwt mode, what a token's `aud` must hold.
    pub audience: Option<String>,
    /// In jwt mode, the claim that names the participant.
    pub participant_claim: String,
    /// In jwt mode, how long the issuer's keys are believed before they are read again.
    pub key_refresh: Period,
    /// In proxy mode, the header in which the proxy names the participant.
    pub header: String,
    /// The addresses or networks, such as `10.0.0.0/8`, whose `X-Forwarded-For` is believed, and
    /// in proxy mode their `header`.
    #[schemars(with = "Vec<String>")]
    pub trusted_proxies: Vec<Network>,
    /// In jwt and proxy mode, the participants that are programs, and so cannot confirm a write.
    pub agents: Vec<String>,
    /// In public mode, the only tools that visitors get, such as `desk__list_orders`.
    pub public_tools: Vec<String>,
}

impl Default for AuthConfig {
    fn default() -> Self {
        Self {
            mode: Mode::Local,
            default_participant: None,
            issuer: None,
            audience: None,
            participant_claim: "sub".into(),
            key_refresh: Period::seconds(5 * 60),
            header: "x-forwarded-user".into(),
            trusted_proxies: Vec::new(),
            agents: Vec::new(),
            public_tools: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Callers assert an id. It trusts every process on this machine, and nothing beyond it.
    #[default]
    Local,
    /// Callers bring a bearer token from `tiny-harness token create`.
    Token,
    /// Callers bring a JWT from an OpenID Connect issuer.
    Jwt,
    /// A proxy signs callers in, and names them in a header.
    Proxy,
    /// Anybody may come, as an anonymous visitor with a session cookie.
    Public,
}

impl Mode {
    pub(crate) fn takes_bearer_tokens(self) -> bool {
        matches!(self, Self::Token | Self::Jwt)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::Token => "token",
            Self::Jwt => "jwt",
            Self::Proxy => "proxy",
            Self::Public => "public",
        }
    }
}

impl AuthConfig {
    /// The error names the key.
    pub(crate) fn check(&self, server: &Config) -> Result<(), String> {
        let needs = |key: &str| format!("auth.{key}: {} mode needs it", self.mode.name());
        match self.mode {
            Mode::Local => local::check_config(server),
            Mode::Token | Mode::Public => Ok(()),
            Mode::Jwt => {
                let issuer = self.issuer.as_deref().ok_or_else(|| needs("issuer"))?;
                issuer::safe_url(issuer).map_err(|fault| format!("auth.issuer: {fault}"))?;
                let audience = self.audience.as_ref().filter(|audience| !audience.is_empty());
                audience.map(drop).ok_or_else(|| needs("audience"))
            }
            Mode::Proxy if self.trusted_proxies.is_empty() => Err(needs("trusted_proxies")),
            Mode::Proxy => HeaderName::try_from(&self.header)
                .map(drop)
                .map_err(|_| format!("auth.header: {:?} is not a header's name", self.header)),
        }
    }
}
