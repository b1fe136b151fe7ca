//! Why one attempt failed, read from the many ways in which providers say so.

use std::{
    error::Error,
    time::{Duration, SystemTime},
};

use kernel::ports::ModelErrorKind;
use outbound::root_cause;
use reqwest::{Response, header::HeaderMap};
use serde_json::Value;

const LONGEST_BODY: usize = 64 << 10;

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "input is too long",
    "maximum prompt length",
    "exceeds the maximum number of tokens",
    "reduce the length of the messages",
];
const OUT_OF_CREDIT: &[&str] = &["insufficient_quota", "credit balance"];
const BAD_KEY: &[&str] = &["api_key_invalid", "invalid_api_key", "authentication_error"];

#[derive(Debug)]
pub(crate) struct Failure {
    pub cause: Cause,
    /// The provider's or the network's own words, which may hold the key.
    pub detail: String,
    pub retry_after: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Unauthorized,
    RateLimited,
    OutOfCredit,
    Overflow,
    /// No such model, or no such API at this address.
    Misdirected,
    Refused,
    Unreachable,
    Broken,
}

impl Cause {
    /// Whether the same request may succeed later.
    pub(crate) fn is_passing(self) -> bool {
        matches!(self, Self::RateLimited | Self::Unreachable | Self::Broken)
    }

    pub(crate) fn kind(self) -> ModelErrorKind {
        match self {
            Self::Unauthorized => ModelErrorKind::Unauthorized,
            Self::RateLimited | Self::OutOfCredit => ModelErrorKind::RateLimited,
            Self::Overflow => ModelErrorKind::ContextOverflow,
            Self::Misdirected | Self::Refused => ModelErrorKind::Refused,
            Self::Unreachable | Self::Broken => ModelErrorKind::Unavailable,
        }
    }

    fn of(status: Option<u64>, body: &str) -> Self {
        let body = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        match status {
            _ if says(OUT_OF_CREDIT) => Self::OutOfCredit,
            Some(401 | 403) => Self::Unauthorized,
            Some(402) => Self::OutOfCredit,
            Some(429) => Self::RateLimited,
            Some(413) => Self::Overflow,
            _ if says(OVERFLOW) => Self::Overflow,
            _ if says(BAD_KEY) => Self::Unauthorized,
            Some(300..=399 | 404 | 405) => Self::Misdirected,
            Some(408 | 409 | 425) => Self::Broken,
            Some(400..=499) => Self::Refused,
            None if says(&["rate_limit"]) => Self::RateLimited,
            None if says(&["invalid_request", "invalid_prompt"]) => Self::Refused,
            _ => Self::Broken,
        }
    }
}

impl Failure {
    pub(crate) fn new(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), retry_after: None }
    }

    pub(crate) fn unreachable(error: &(dyn Error + 'static)) -> Self {
        Self::new(Cause::Unreachable, root_cause(error))
    }

    pub(crate) fn broken(error: &(dyn Error + 'static)) -> Self {
        Self::new(Cause::Broken, root_cause(error))
    }

    pub(crate) async fn of_response(mut response: Response) -> Self {
        let mut bytes = Vec::new();
        while bytes.len() < LONGEST_BODY
            && let Ok(Some(chunk)) = response.chunk().await
        {
            bytes.extend_from_slice(&chunk);
        }
        let text = String::from_utf8_lossy(&bytes);
        let body: Value = serde_json::from_str(&text).unwrap_or_default();
        // Gemini wraps the error of a stream in an array.
        let body = body.get(0).unwrap_or(&body);
        let error = body.get("error").unwrap_or(body);
        let status = response.status();
        let plain = Some(text.trim()).filter(|text| !text.is_empty() && !text.starts_with('<'));
        let detail = match message_of(error).or(plain) {
            Some(message) => format!("HTTP {}: {message}", status.as_u16()),
            None => format!("HTTP {status}"),
        };
        Self {
            cause: Cause::of(Some(status.as_u16().into()), &text),
            detail,
            retry_after: retry_after(response.headers()).or_else(|| retry_delay(error)),
        }
    }

    /// An error that arrived inside a stream that began well.
    pub(crate) fn of_event(error: &Value) -> Self {
        let text = error.to_string();
        Self {
            cause: Cause::of(error["code"].as_u64(), &text),
            detail: message_of(error).unwrap_or(&text).to_owned(),
            retry_after: retry_delay(error),
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::new(Cause::Broken, format!("its answer could not be read: {error}"))
    }
}

fn message_of(error: &Value) -> Option<&str> {
    error.as_str().or(error["message"].as_str()).or(error["detail"].as_str())
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    if let Some(thousandfold) = header("retry-after-ms").and_then(seconds) {
        return Some(thousandfold / 1000);
    }
    let text = header("retry-after")?;
    seconds(text).or_else(|| {
        let date = httpdate::parse_http_date(text).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

/// Gemini names the wait in the body.
fn retry_delay(error: &Value) -> Option<Duration> {
    let delay =
        error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str());
    seconds(delay?.strip_suffix('s')?)
}
