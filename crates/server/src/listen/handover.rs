//! Taking an event stream over from hyper once it has to wait.
//!
//! hyper holds 16 kB of buffers for a connection, which would be most of what an open stream costs.
//! It writes the head and the events that are ready, and only the later chunks are framed here.

use std::{
    future::poll_fn,
    io::{self, Write},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use axum::{
    body::{Body, HttpBody},
    http::{Request, Version, header},
    response::Response,
};
use futures::stream;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};

use super::Next;
use crate::sse::{self, WRITE_BYTES};

/// Where a connection's event stream goes when it has nothing ready.
#[derive(Default)]
pub(super) struct Handover(Arc<Mutex<Option<Body>>>);

impl Handover {
    /// What makes the response to `request` come here, if it is chunked and keeps its connection.
    pub(super) fn offer<B>(
        &self,
        request: &Request<B>,
    ) -> impl FnOnce(Response) -> Response + use<B> {
        let mut wishes = request.headers().get_all(header::CONNECTION).iter();
        // hyper ends the connection of a request that states its length in two ways.
        let is_lasting = request.version() == Version::HTTP_11
            && !request.headers().contains_key(header::TRANSFER_ENCODING)
            && wishes.all(|wish| wish.as_bytes().eq_ignore_ascii_case(b"keep-alive"));
        let place = is_lasting.then(|| self.0.clone());
        |response| {
            let is_stream = response.extensions().get::<sse::Events>().is_some();
            match place.filter(|_| is_stream) {
                Some(place) => response.map(|events| until_it_waits(events, place)),
                None => response,
            }
        }
    }

    pub(super) fn take(&self) -> Option<Body> {
        self.0.lock().take()
    }
}

fn until_it_waits(events: Body, place: Arc<Mutex<Option<Body>>>) -> Body {
    let mut events = Some(events);
    Body::from_stream(stream::poll_fn(move |context| {
        let Some(body) = &mut events else { return Poll::Pending };
        let frame = Pin::new(body).poll_frame(context);
        if frame.is_pending() {
            *place.lock() = events.take();
        }
        frame.map_ok(|frame| frame.into_data().unwrap_or_default())
    }))
}

/// Sends the rest of `events`. A client that `has_run_ahead` sends its next request again, since
/// the connection ends with no answer to it.
pub(super) async fn finish(
    socket: &mut (impl AsyncRead + AsyncWrite + Unpin),
    mut events: Body,
    mut has_run_ahead: bool,
) -> io::Result<Next> {
    loop {
        let mut chunks = Vec::new();
        let has_ended = poll_fn(|context| {
            let has_ended = frame(&mut events, context, &mut chunks)?;
            if !chunks.is_empty() {
                return Poll::Ready(Ok(has_ended));
            }
            let mut byte = [0];
            let mut read = ReadBuf::new(&mut byte);
            if !has_run_ahead && Pin::new(&mut *socket).poll_read(context, &mut read)?.is_ready() {
                if read.filled().is_empty() {
                    return Poll::Ready(Err(io::Error::from(io::ErrorKind::UnexpectedEof)));
                }
                has_run_ahead = true;
            }
            Poll::Pending
        });
        let has_ended = has_ended.await?;
        socket.write_all(&chunks).await?;
        match (has_ended, has_run_ahead) {
            (false, _) => {}
            (true, false) => return Ok(Next::Listen),
            (true, true) => return socket.shutdown().await.map(|()| Next::Linger),
        }
    }
}

/// Adds the events that are ready to `chunks`, and says whether they were the last.
fn frame(events: &mut Body, context: &mut Context, chunks: &mut Vec<u8>) -> io::Result<bool> {
    while chunks.len() < WRITE_BYTES
        && let Poll::Ready(frame) = Pin::new(&mut *events).poll_frame(context)
    {
        let Some(frame) = frame else {
            chunks.extend_from_slice(b"0\r\n\r\n");
            return Ok(true);
        };
        // An empty chunk would be the last.
        if let Some(data) = frame.map_err(io::Error::other)?.data_ref().filter(|it| !it.is_empty())
        {
            chunks.reserve(data.len() + 32);
            write!(chunks, "{:X}\r\n", data.len())?;
            chunks.extend_from_slice(data);
            chunks.extend_from_slice(b"\r\n");
        }
    }
    Ok(false)
}
