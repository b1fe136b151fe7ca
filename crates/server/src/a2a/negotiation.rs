//! The media type, version and extensions of a request.

use axum::{
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::Response,
};
use protocol::{EXTENSIONS_HEADER, ErrorKind, VERSION_HEADER, extensions as x};

use crate::error::Failure;

const EXTENSIONS: [&str; 5] =
    [x::TASK_URI, x::STATUS_URI, x::COMMANDS_URI, x::A2UI_URI, x::ACTIVITY_URI];

/// A body must be JSON, if its request says what it is.
pub(super) fn check_media_type(request: &Parts, body: &[u8]) -> Result<(), Failure> {
    let Some(named) = request.headers.get(header::CONTENT_TYPE) else { return Ok(()) };
    let essence = named.to_str().unwrap_or_default().split(';').next().unwrap_or_default().trim();
    let accepted = ["application/json", "application/a2a+json"];
    if body.is_empty() || accepted.iter().any(|it| essence.eq_ignore_ascii_case(it)) {
        return Ok(());
    }
    let reason = "send the body with Content-Type: application/json";
    let status = Some(StatusCode::UNSUPPORTED_MEDIA_TYPE);
    Err(Failure { status, ..Failure::new(ErrorKind::ContentTypeNotSupported, reason) })
}

/// A request that names no version is served too: no method or path of 0.3 is one of ours, so it
/// can only mean 1.0.
pub(super) fn check_version(request: &Parts) -> Result<(), Failure> {
    let mut query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let in_query = query.find(|(key, _)| key.eq_ignore_ascii_case(VERSION_HEADER));
    let in_header = request.headers.get(VERSION_HEADER).map(HeaderValue::as_bytes);
    match in_header.or(in_query.as_ref().map(|(_, it)| it.as_bytes())).unwrap_or_default() {
        b"" | b"1.0" | [b'1', b'.', b'0', b'.', ..] => Ok(()),
        _ => Err(Failure::new(ErrorKind::VersionNotSupported, "this agent speaks A2A 1.0")),
    }
}

/// Names in the response those of the request's extensions that we have. They are always active.
pub(super) fn confirm_extensions(request: &Parts, mut response: Response) -> Response {
    let asked = request.headers.get_all(EXTENSIONS_HEADER);
    let is_asked = |uri: &&str| {
        let lists = asked.iter().filter_map(|list| list.to_str().ok());
        lists.flat_map(|list| list.split(',')).any(|asked| asked.trim() == *uri)
    };
    let active = EXTENSIONS.into_iter().filter(is_asked).collect::<Vec<_>>().join(", ");
    if !active.is_empty()
        && let Ok(active) = active.parse()
    {
        response.headers_mut().insert(EXTENSIONS_HEADER, active);
    }
    response
}
