//! Answering with server-sent events.

use std::{convert::Infallible, task::Poll, time::Duration};

use axum::{
    Extension,
    body::{Body, Bytes},
    http::{HeaderName, header},
    response::{IntoResponse, Response},
};
use futures::{Stream, StreamExt, stream};
use serde::Serialize;
use tokio::time::{Instant, interval_at};

/// Proxies close a connection that has been silent for a minute, or some for half of one.
const KEEP_ALIVE: Duration = Duration::from_secs(25);
/// Events that are already waiting share a write of about this size.
pub(crate) const WRITE_BYTES: usize = 64 << 10;

/// Marks a response as an event stream of ours.
#[derive(Clone)]
pub(crate) struct Events;

/// Each item of `writes` is a run of whole events. The request must have been read to its end.
pub(crate) fn respond(
    mut writes: impl Stream<Item = Vec<u8>> + Send + Unpin + 'static,
) -> Response {
    let mut keep_alive = interval_at(Instant::now() + KEEP_ALIVE, KEEP_ALIVE);
    let body = stream::poll_fn(move |context| match writes.poll_next_unpin(context) {
        Poll::Ready(write) => Poll::Ready(write.map(Bytes::from)),
        Poll::Pending => {
            keep_alive.poll_tick(context).map(|_| Some(Bytes::from_static(b": keep-alive\n\n")))
        }
    });
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        (header::CACHE_CONTROL, "no-store"),
        (HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    (headers, Extension(Events), Body::from_stream(body.map(Ok::<_, Infallible>))).into_response()
}

/// Appends `value` as one line of JSON, without its end.
pub(crate) fn write_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value)
        .expect("the wire types have a JSON form, and a Vec takes any");
}
