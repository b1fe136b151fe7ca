//! What every HTTP client of ours shares: its address and its secret as they are configured, how it
//! connects, how much it reads, and why it failed.

use std::{env, error::Error, net::IpAddr, time::Duration};

use reqwest::{Client, ClientBuilder, Response, header::HeaderValue, redirect::Policy};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;

/// A configured address. The error never repeats it, since it may hold a secret.
pub fn url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected a URL that starts with http:// or https://")
}

/// The `value` of the environment variable that a setting names. People also write the secret
/// itself there, so the error repeats only what is spelled like a variable.
pub fn secret(variable: &str, value: Option<String>) -> Result<String, String> {
    let is_word = |word: &str| {
        word.len() <= 16 && word.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit())
    };
    value.filter(|value| !value.trim().is_empty()).ok_or_else(|| {
        match variable.split('_').all(is_word) {
            true => format!("the environment variable {variable} is not set"),
            false => {
                "must be the name of an environment variable that is set, not the secret".into()
            }
        }
    })
}

/// A header's value that `Debug` does not print, unless no header can carry `text`.
pub fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text.trim()).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// A client for any server. It follows no redirect, which could take a secret along.
pub fn client() -> ClientBuilder {
    Client::builder()
        .user_agent(concat!("tiny-harness/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(Policy::none())
}

/// A [`client`] for the origin of `url` alone.
pub fn client_for(url: &Url) -> ClientBuilder {
    let mut builder = client();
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
