//! Local mode takes a caller's word for who they are, so only this machine may be the caller.

use std::net::{IpAddr, SocketAddr};

use axum::{
    extract::{ConnectInfo, Request},
    http::{StatusCode, header, uri::Authority},
};

use crate::{Config, error::Failure};

const ADVICE: &str = "local mode trusts only this machine; set auth.mode to let others in";

pub(super) fn check_config(config: &Config) -> Result<(), String> {
    if !config.bind.ip().is_loopback() {
        return Err(format!(
            "server.bind: {} is not a loopback address, and {ADVICE}",
            config.bind
        ));
    }
    match &config.public_url {
        Some(url) if !url.host_str().is_some_and(is_loopback) => {
            Err(format!("server.public_url: {url} is not on loopback, and {ADVICE}"))
        }
        _ => Ok(()),
    }
}

/// Refuses what reached the loopback port from elsewhere: by DNS rebinding, a proxy or a web page.
pub(super) fn check_request(request: &Request, origins: &[String]) -> Result<(), Failure> {
    let headers = request.headers();
    let refuse =
        |cause: &str| Err(Failure::http(StatusCode::FORBIDDEN, format!("{cause}, and {ADVICE}")));
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
    let host = host.or(request.uri().authority().map(Authority::as_str)).unwrap_or_default();
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();

    if !host.parse::<Authority>().is_ok_and(|host| is_loopback(host.host())) {
        return refuse("the Host is not loopback");
    }
    if peer.is_some_and(|peer| !peer.ip().to_canonical().is_loopback()) {
        return refuse("the request comes from another machine");
    }
    if headers.contains_key(header::FORWARDED) || headers.contains_key("x-forwarded-for") {
        return refuse("the request came through a proxy");
    }
    let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
    let is_own = origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes());
    if is_own || origins.iter().any(|allowed| origin == allowed) {
        return Ok(());
    }
    Err(Failure::http(StatusCode::FORBIDDEN, "this Origin is not in server.cors_origins"))
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
