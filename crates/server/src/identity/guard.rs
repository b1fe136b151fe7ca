//! The layer around every route: it turns away what the mode does not trust, and greets visitors.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{Mode, Scheme, address, local};
use crate::{app::App, error::Failure};

pub(crate) async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let session = new_session(&app, &request);
    let mut response = match check(&app, &request) {
        Ok(()) => next.run(request).await,
        Err(cause) => Failure::http(StatusCode::FORBIDDEN, cause).into_response(),
    };
    let status = response.status();
    app.meters.answered(status);

    let headers = response.headers_mut();
    if let Some(cookie) = session.filter(|_| status != StatusCode::FORBIDDEN) {
        headers.append(header::SET_COOKIE, cookie);
        // A shared cache would give one session to many visitors.
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    if status == StatusCode::UNAUTHORIZED && app.options.auth.mode.takes_bearer_tokens() {
        headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

fn check(app: &App, request: &Request) -> Result<(), String> {
    let mode = app.options.auth.mode;
    if mode == Mode::Local
        && let Some(sign) = local::sign_of_elsewhere(request)
    {
        return Err(format!("{sign}, and {}", local::ADVICE));
    }
    // A browser adds no bearer token by itself, so another site has nothing to ride on.
    if !mode.takes_bearer_tokens() && is_from_another_site(app, request) {
        return Err("this Origin is neither server.public_url nor in server.cors_origins".into());
    }
    Ok(())
}

fn is_from_another_site(app: &App, request: &Request) -> bool {
    let Some(origin) = request.headers().get(header::ORIGIN) else { return false };
    if app.origins.iter().any(|allowed| origin == allowed) {
        return false;
    }
    let host = local::host(request);
    let is_own = origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes());
    // Once the agent has a name, any other name for it may be a stranger's.
    !is_own || app.options.config.public_url.is_some() && !local::names_loopback(host)
}

/// The cookie for a visitor who arrives at the page or the card, unless theirs is still young.
fn new_session(app: &App, request: &Request) -> Option<HeaderValue> {
    let Scheme::Public(visitors) = &app.identity.scheme else { return None };
    let is_arrival = request.method() == Method::GET
        && matches!(request.uri().path(), "/ui/" | protocol::CARD_PATH);
    if !is_arrival {
        return None;
    }
    let (peer, headers) = (address::peer(request.extensions()), request.headers());
    let from = address::Address::of(peer, headers, &app.options.auth.trusted_proxies);
    visitors.greet(headers, from, app.identity.now())
}
