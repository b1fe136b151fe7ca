//! Why a request fails, and the one place where the kernel's refusals get their codes.

use std::time::Duration;

use axum::{
    Json,
    body::{Body, Bytes, HttpBody},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures::StreamExt;
use kernel::Refusal;
use protocol::ErrorKind;
use tokio::sync::Semaphore;

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
const LARGE_BODY_BYTES: usize = 64 << 10;
/// Large bodies take turns to arrive, which bounds the memory that senders can tie up.
static LARGE_BODIES: Semaphore = Semaphore::const_new(64);

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub error: protocol::Error,
    /// Set for a failure that every binding reports with this HTTP status.
    pub status: Option<StatusCode>,
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        protocol::Error::new(kind, message).into()
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidParams, message)
    }

    pub(crate) fn http(status: StatusCode, message: impl Into<String>) -> Self {
        let kind =
            if status.is_server_error() { ErrorKind::Internal } else { ErrorKind::InvalidRequest };
        Self { status: Some(status), ..Self::new(kind, message) }
    }

    /// A failure that says when to come back.
    pub(crate) fn later(status: StatusCode, message: impl Into<String>, after: Duration) -> Self {
        Self { retry_after: Some(after), ..Self::http(status, message) }
    }

    /// A response with this body, and with `status` unless the failure has its own.
    pub(crate) fn respond(&self, status: StatusCode, body: serde_json::Value) -> Response {
        let seconds = |after: Duration| (after.as_secs_f64().ceil() as u64).max(1);
        let retry = self.retry_after.map(|after| [(header::RETRY_AFTER, seconds(after))]);
        let status = self.status.unwrap_or(status);
        // These may leave the request's body unread, so the connection can carry no other.
        let is_last = matches!(status.as_u16(), 401 | 403 | 408 | 413 | 503);
        let close = is_last.then_some([(header::CONNECTION, "close")]);
        (status, retry, close, Json(body)).into_response()
    }
}

impl From<protocol::Error> for Failure {
    fn from(error: protocol::Error) -> Self {
        Self { error, status: None, retry_after: None }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let message = refusal.to_string();
        let later = |status, after| Self::later(status, &message, after);
        match refusal {
            Refusal::NotFound => Self::new(ErrorKind::TaskNotFound, message),
            Refusal::Ended | Refusal::SubTaskOpen => {
                Self::new(ErrorKind::UnsupportedOperation, message)
            }
            Refusal::Invalid(_) => Self::invalid(message),
            Refusal::Limited { retry_after, .. } => {
                later(StatusCode::TOO_MANY_REQUESTS, retry_after)
            }
            // A database's own words name hosts and files, which are for the operator.
            Refusal::Store(error) => {
                tracing::error!(%error, "the store failed a request");
                let message = "the agent cannot reach its store; try again in a moment";
                Self::later(StatusCode::SERVICE_UNAVAILABLE, message, Duration::from_secs(1))
            }
            Refusal::Stopping | Refusal::FellBehind => {
                later(StatusCode::SERVICE_UNAVAILABLE, Duration::from_secs(1))
            }
        }
    }
}

/// In the form of the HTTP+JSON binding, which also serves wherever no binding is known yet.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let usual =
            StatusCode::from_u16(self.error.kind.http_status()).unwrap_or(StatusCode::BAD_REQUEST);
        let mut body = self.error.to_http_json();
        body["error"]["code"] = self.status.unwrap_or(usual).as_u16().into();
        self.respond(usual, body)
    }
}

/// A request's body, of which no more than `limit` bytes are ever held.
pub(crate) async fn read_body(body: Body, limit: usize) -> Result<Bytes, Failure> {
    tokio::time::timeout(BODY_TIMEOUT, collect(body, limit)).await.unwrap_or_else(|_| {
        let message = format!("the body took over {} s to arrive", BODY_TIMEOUT.as_secs());
        Err(Failure::http(StatusCode::REQUEST_TIMEOUT, message))
    })
}

async fn collect(body: Body, limit: usize) -> Result<Bytes, Failure> {
    let too_large = || {
        let message =
            format!("the body is over {limit} bytes, the limit set by limits.request_bytes");
        Failure::http(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if declared > limit {
        return Err(too_large());
    }
    let mut room = None;
    let mut make_room = async |size| {
        if size > LARGE_BODY_BYTES && room.is_none() {
            room = LARGE_BODIES.acquire().await.ok();
        }
    };
    make_room(declared).await;
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::with_capacity(declared));
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| {
            Failure::http(StatusCode::BAD_REQUEST, format!("the body broke off: {error}"))
        })?;
        let size = bytes.len() + chunk.len();
        if size > limit {
            return Err(too_large());
        }
        make_room(size).await;
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use futures::{FutureExt, stream};

    use super::*;

    #[tokio::test]
    async fn large_bodies_take_turns_and_small_ones_never_wait() {
        let read = |body| Box::pin(tokio::task::unconstrained(read_body(body, 1 << 20)));
        let large = || Bytes::from(vec![0; LARGE_BODY_BYTES + 1]);
        let unfinished = || stream::iter([Ok::<_, Infallible>(large())]).chain(stream::pending());
        let mut arriving: Vec<_> = (0..64).map(|_| read(Body::from_stream(unfinished()))).collect();
        assert!(arriving.iter_mut().all(|body| body.now_or_never().is_none()));

        let mut next = read(large().into());
        assert!((&mut next).now_or_never().is_none());
        assert_eq!(read("small".into()).await.unwrap(), "small");
        arriving.pop();
        assert_eq!(next.await.unwrap(), large());
    }
}
