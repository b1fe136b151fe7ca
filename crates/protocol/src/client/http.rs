//! HTTP for the client: sending a request, and reading a bounded answer or the reason for none.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::{StreamExt, TryStreamExt, stream};
use reqwest::{RequestBuilder, Response, StatusCode, header};
use serde::de::DeserializeOwned;
use url::Url;

use super::{ClientError, Events};
use crate::{StreamResponse, jsonrpc};

/// The most that one answer or one event may hold. GetTask returns a whole conversation.
const MAX_BYTES: usize = 128 << 20;

pub(super) fn client_for(url: &Url) -> Result<reqwest::Client, ClientError> {
    let builder = outbound::client_for(url).redirect(outbound::within_origin());
    builder.build().map_err(|error| unreachable(url, &error))
}

/// Sends a request to `url`, and turns any status but success into an error.
pub(super) async fn send(request: RequestBuilder, url: &Url) -> Result<Response, ClientError> {
    let response = request.send().await.map_err(|error| unreachable(url, &error))?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
    let retry_after = header(header::RETRY_AFTER).and_then(|seconds| seconds.parse().ok());
    let moved = header(header::LOCATION).map(|location| format!("moved to {location}"));
    let body = body(response).await.unwrap_or_default();
    let json: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
    let stated = json["error"]["message"].as_str().map(str::to_owned).or(moved);
    let message = stated.unwrap_or_else(|| status.canonical_reason().unwrap_or("failed").into());
    Err(match status {
        StatusCode::UNAUTHORIZED => ClientError::Unauthorized(message),
        StatusCode::FORBIDDEN => ClientError::Forbidden(message),
        StatusCode::TOO_MANY_REQUESTS => {
            ClientError::RateLimited { message, retry_after: retry_after.map(Duration::from_secs) }
        }
        // Some servers give a JSON-RPC error the HTTP status of its kind.
        _ => match json["error"]["code"].as_i64().and_then(crate::ErrorKind::from_code) {
            Some(kind) if status != StatusCode::SERVICE_UNAVAILABLE => {
                crate::Error::new(kind, message).into()
            }
            _ => ClientError::Http { url: url.to_string(), status: status.as_u16(), message },
        },
    })
}

pub(super) async fn body(response: Response) -> Result<Vec<u8>, ClientError> {
    let url = response.url().clone();
    let body = outbound::body(response, MAX_BYTES).await.map_err(|_| ClientError::Dropped)?;
    body.ok_or_else(|| too_large(&url))
}

/// The result in a JSON-RPC response from `url`.
pub(super) fn result<T: DeserializeOwned>(json: &[u8], url: &Url) -> Result<T, ClientError> {
    Ok(jsonrpc::read_response(json).map_err(|error| invalid(url, error))??)
}

/// The events in the response to a streaming call. A refusal is plain JSON, or the first event.
pub(super) async fn events(response: Response) -> Result<Events, ClientError> {
    let url = response.url().clone();
    let content_type = response.headers().get(header::CONTENT_TYPE);
    if !content_type.is_some_and(|value| value.as_bytes().starts_with(b"text/event-stream")) {
        let only = result(&body(response).await?, &url)?;
        return Ok(stream::iter([Ok(only)]).boxed());
    }
    let mut events = until_closed(server_sent(response, url));
    let first = events.next().await.ok_or(ClientError::Dropped)??;
    Ok(stream::iter([Ok(first)]).chain(events).boxed())
}

fn server_sent(response: Response, url: Url) -> Events {
    // Bytes since the last event, which may have any number of lines.
    let pending = Arc::new(AtomicUsize::new(0));
    let (origin, received) = (url.clone(), pending.clone());
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|_| ClientError::Dropped)?;
        let is_over = received.fetch_add(chunk.len(), Relaxed) > MAX_BYTES;
        if is_over { Err(too_large(&origin)) } else { Ok(chunk) }
    });
    let blocks = sse_stream::SseByteStream::new(chunks).inspect(move |_| pending.store(0, Relaxed));
    let data = blocks.try_filter_map(async |block| Ok(block.data.filter(|data| !data.is_empty())));
    data.map(move |data| match data {
        Ok(data) => result(data.as_bytes(), &url),
        Err(sse_stream::Error::Body(cause)) => {
            Err(cause.downcast().map_or(ClientError::Dropped, |cause| *cause))
        }
        Err(cause) => Err(invalid(&url, cause)),
    })
    .boxed()
}

/// Ends `events` at its first error, and with [`ClientError::Dropped`] if more was due.
fn until_closed(events: Events) -> Events {
    stream::unfold(Some((events, true)), async |state| {
        let (mut events, more_due) = state?;
        match events.next().await {
            Some(Ok(event)) => {
                let more_due = match &event {
                    StreamResponse::Message(_) => false,
                    event => event.status().map_or(more_due, |status| status.state.is_active()),
                };
                Some((Ok(event), Some((events, more_due))))
            }
            Some(Err(error)) => Some((Err(error), None)),
            None => more_due.then_some((Err(ClientError::Dropped), None)),
        }
    })
    .fuse()
    .boxed()
}

pub(super) fn invalid(url: &Url, cause: impl ToString) -> ClientError {
    ClientError::Invalid { url: url.to_string(), cause: cause.to_string() }
}

fn too_large(url: &Url) -> ClientError {
    invalid(url, format!("it is over {} MiB", MAX_BYTES >> 20))
}

fn unreachable(url: &Url, error: &reqwest::Error) -> ClientError {
    ClientError::Unreachable { url: url.to_string(), cause: outbound::root_cause(error) }
}
