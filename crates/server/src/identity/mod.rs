//! Who is calling, and how much they may ask for.

mod address;
mod config;
mod guard;
mod issuer;
mod jwt;
mod local;
mod principal;
mod security;
mod streams;
mod tokens;
mod visitors;

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode, header, request::Parts};
use jiff::Timestamp;
use kernel::{Caller, Clock, Harness, Kind};

pub use self::{
    address::Network,
    config::{AuthConfig, Mode},
    tokens::{IssueError, issue_token, revoke_token},
};
pub(crate) use self::{
    guard::guard, local::sign_of_elsewhere, principal::Principal, streams::Permit,
};
use self::{jwt::Jwts, streams::Streams, tokens::Tokens, visitors::Visitors};
use crate::{Options, error::Failure};

const MAX_ID_BYTES: usize = 256;

/// What the mode keeps between requests.
pub(crate) struct Identity {
    scheme: Scheme,
    streams: Streams,
    clock: Clock,
}

enum Scheme {
    Local,
    Token(Arc<Tokens>),
    Jwt(Jwts),
    Proxy { header: String },
    Public(Box<Visitors>),
}

/// What a credential establishes.
#[derive(Debug, Clone)]
struct Proof {
    caller: Caller,
    expires: Option<Timestamp>,
    /// The hash of a token that can be revoked.
    token: Option<tokens::Hash>,
}

impl Identity {
    pub(crate) fn new(harness: &Harness, Options { auth, config, .. }: &Options) -> Self {
        let ports = harness.ports();
        let scheme = match auth.mode {
            Mode::Local => Scheme::Local,
            Mode::Token => Scheme::Token(Tokens::new(ports.credentials.clone()).into()),
            Mode::Jwt => Scheme::Jwt(Jwts::new(auth)),
            Mode::Proxy => Scheme::Proxy { header: auth.header.clone() },
            Mode::Public => {
                let is_secure = config.public_url.as_ref().is_some_and(|it| it.scheme() == "https");
                Scheme::Public(Visitors::new(ports.store.signing_key(), is_secure).into())
            }
        };
        Self { scheme, streams: Streams::default(), clock: ports.clock.clone() }
    }

    pub(crate) fn open_streams(&self) -> usize {
        self.streams.count()
    }

    fn now(&self) -> Timestamp {
        (self.clock)()
    }

    /// Checks the request's credential. Local mode has none.
    async fn prove(&self, request: &Parts, config: &AuthConfig) -> Result<Option<Proof>, Failure> {
        let token = || {
            bearer(&request.headers)
                .ok_or_else(|| unauthorized("this agent needs a token, as Authorization: Bearer"))
        };
        Ok(Some(match &self.scheme {
            Scheme::Local => return Ok(None),
            Scheme::Token(tokens) => tokens.verify(token()?, self.now()).await?,
            Scheme::Jwt(jwts) => jwts.verify(token()?, config, self.now()).await?,
            Scheme::Proxy { header } => Proof::vouched(proxied(request, header, config)?, config)?,
            Scheme::Public(visitors) => {
                let session = visitors.session(&request.headers, self.now()).ok_or_else(|| {
                    unauthorized("this agent needs the session cookie that comes with its card")
                })?;
                let caller = Caller { visitor: true, ..Caller::person(session.visitor) };
                Proof { caller, expires: None, token: None }
            }
        }))
    }
}

impl Proof {
    /// For the participant whom an issuer or a proxy names.
    fn vouched(id: &str, config: &AuthConfig) -> Result<Self, Failure> {
        let id = participant(id).map_err(unauthorized)?;
        let is_agent = config.agents.iter().any(|agent| agent == id);
        let kind = if is_agent { Kind::Agent } else { Kind::Human };
        Ok(Self { caller: Caller { kind, ..Caller::person(id) }, expires: None, token: None })
    }
}

/// The token in a request's `Authorization` header.
pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// Whom the proxy names.
fn proxied<'a>(request: &'a Parts, header: &str, config: &AuthConfig) -> Result<&'a str, Failure> {
    let peer = address::peer(&request.extensions);
    if !peer.is_some_and(|peer| address::is_among(peer, &config.trusted_proxies)) {
        return Err(unauthorized("this agent takes calls only through its proxy"));
    }
    // With two, the proxy has added its own to one that the client wrote.
    let mut values = request.headers.get_all(header).iter();
    let only = values.next().filter(|_| values.next().is_none());
    only.and_then(|id| str::from_utf8(id.as_bytes()).ok())
        .ok_or_else(|| unauthorized(format!("the proxy must name one participant in {header}")))
}

/// Checks an id. Two ids that look alike but for spaces would be two participants.
fn participant(id: &str) -> Result<&str, String> {
    let is_plain = id.trim() == id && !id.contains(char::is_control);
    (is_plain && (1..=MAX_ID_BYTES).contains(&id.len())).then_some(id).ok_or_else(|| {
        format!("a participant id has 1 to {MAX_ID_BYTES} printable bytes, and no space around it")
    })
}

fn unauthorized(message: impl Into<String>) -> Failure {
    Failure::http(StatusCode::UNAUTHORIZED, message)
}
