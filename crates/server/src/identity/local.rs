//! Local mode takes a caller's word for who they are, so only this machine may be the caller.

use axum::{
    extract::Request,
    http::{header, uri::Authority},
};
use outbound::is_loopback;

use super::address::{self, FORWARDED_FOR};
use crate::Config;

pub(super) const ADVICE: &str =
    "local mode trusts only this machine; set auth.mode to let others in";

pub(super) fn check_config(config: &Config) -> Result<(), String> {
    if !config.bind.ip().is_loopback() {
        return Err(format!(
            "server.bind: {} is not a loopback address, and {ADVICE}",
            config.bind
        ));
    }
    match &config.public_url {
        Some(url) if config.is_published() => {
            Err(format!("server.public_url: {url} is not on loopback, and {ADVICE}"))
        }
        _ => Ok(()),
    }
}

/// What shows that a request came from elsewhere, be it by DNS rebinding or through a proxy.
pub(crate) fn sign_of_elsewhere(request: &Request) -> Option<&'static str> {
    let headers = request.headers();
    if !names_loopback(host(request)) {
        Some("the Host is not loopback")
    } else if address::peer(request.extensions()).is_some_and(|peer| !peer.is_loopback()) {
        Some("the request comes from another machine")
    } else if headers.contains_key(header::FORWARDED) || headers.contains_key(FORWARDED_FOR) {
        Some("the request came through a proxy")
    } else {
        None
    }
}

/// The host and port that a request was sent to.
pub(super) fn host(request: &Request) -> &str {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    host.or(request.uri().authority().map(Authority::as_str)).unwrap_or_default()
}

pub(super) fn names_loopback(authority: &str) -> bool {
    authority.parse::<Authority>().is_ok_and(|authority| is_loopback(authority.host()))
}
