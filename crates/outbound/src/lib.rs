//! What every HTTP client of ours shares: how it connects, how much it reads, and why it failed.

use std::{env, error::Error, net::IpAddr, time::Duration};

use reqwest::{Client, ClientBuilder, Response, redirect::Policy};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;

/// A client for the origin of `url` alone. It follows no redirect, which could take a secret along.
pub fn client_for(url: &Url) -> ClientBuilder {
    let mut builder = Client::builder()
        .user_agent(concat!("tiny-harness/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(Policy::none());
    let is_local = url.host_str().is_some_and(is_loopback);
    if is_local {
        builder = builder.no_proxy();
    }
    // Reading the system's certificates takes some milliseconds, and fails where there are none.
    if url.scheme() == "http" && (is_local || !has_tls_proxy()) {
        builder = builder.tls_certs_only([]);
    }
    builder
}

/// Follows a few redirects, none of which leaves the origin.
pub fn within_origin() -> Policy {
    Policy::custom(|attempt| match attempt.previous() {
        hops @ [first, ..]
            if hops.len() <= MAX_REDIRECTS && first.origin() == attempt.url().origin() =>
        {
            attempt.follow()
        }
        _ => attempt.stop(),
    })
}

/// A response's body, or `None` if it has over `limit` bytes.
pub async fn body(mut response: Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// The innermost cause, such as "Connection refused". The layers above it name types and URLs.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Whether even a plain request may travel over TLS, as far as the proxy.
fn has_tls_proxy() -> bool {
    let proxies =
        ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"].into_iter().flat_map(env::var);
    proxies.flat_map(|proxy| Url::parse(&proxy)).any(|proxy| proxy.scheme() == "https")
}

/// Whether `host`, as a URL writes it, is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
