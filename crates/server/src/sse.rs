//! A task's updates as server-sent events.

use std::{
    convert::Infallible,
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use axum::{
    body::{Body, Bytes},
    http::{HeaderName, header},
    response::{IntoResponse, Response},
};
use futures::{Stream, StreamExt};
use kernel::{Burst, Refusal, Watch};
use tokio::time::{Instant, Interval, interval_at};

/// Proxies close a connection that has been silent for a minute, or some for half of one.
const KEEP_ALIVE: Duration = Duration::from_secs(25);
/// Events that are already waiting share a write of about this size.
const WRITE_BYTES: usize = 64 << 10;

/// How one binding writes a stream's events.
pub(crate) trait Framing: Send + Unpin + 'static {
    fn updates(&mut self, burst: &Burst, out: &mut Vec<u8>);

    /// Writes what ends the stream: nothing more is coming, or the watch cannot go on.
    fn end(&mut self, refusal: Option<Refusal>, out: &mut Vec<u8>);
}

/// A stream that starts with the bytes of `first`.
pub(crate) fn respond(first: Vec<u8>, watch: Watch, framing: impl Framing) -> Response {
    let keep_alive = interval_at(Instant::now() + KEEP_ALIVE, KEEP_ALIVE);
    let events = Events { out: first, watch: Some(watch), framing, keep_alive };
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        (header::CACHE_CONTROL, "no-store"),
        (HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    (headers, Body::from_stream(events)).into_response()
}

struct Events<F> {
    out: Vec<u8>,
    watch: Option<Watch>,
    framing: F,
    keep_alive: Interval,
}

impl<F: Framing> Stream for Events<F> {
    type Item = Result<Bytes, Infallible>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Self { out, watch, framing, keep_alive } = self.get_mut();
        while out.len() < WRITE_BYTES
            && let Some(Poll::Ready(next)) =
                watch.as_mut().map(|watch| watch.poll_next_unpin(context))
        {
            match next.transpose() {
                Ok(Some(burst)) => framing.updates(&burst, out),
                end => {
                    framing.end(end.err(), out);
                    *watch = None;
                }
            }
        }
        if !out.is_empty() {
            return Poll::Ready(Some(Ok(std::mem::take(out).into())));
        }
        if watch.is_none() {
            return Poll::Ready(None);
        }
        keep_alive.poll_tick(context).map(|_| Some(Ok(Bytes::from_static(b": keep-alive\n\n"))))
    }
}
