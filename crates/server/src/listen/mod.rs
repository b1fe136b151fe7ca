//! Accepting connections, and letting go of those that stall.

mod handover;
mod impatient;
#[cfg(test)]
mod tests;

use std::{
    future::poll_fn,
    io,
    net::SocketAddr,
    pin::{Pin, pin},
    sync::atomic::Ordering,
    task::Poll,
    time::Duration,
};

use axum::{Router, body::Body, extract::ConnectInfo, serve::Listener};
use futures::{FutureExt, TryFutureExt, future::BoxFuture};
use hyper::{Request, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::Service;

use self::{handover::Handover, impatient::Impatient};

/// How long a client has to send a request's headers, and so how long it may stay idle.
const HEAD_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_HEAD_BYTES: usize = 64 << 10;
/// How long a client that is still sending gets to notice that it has been answered.
const LINGER: Duration = Duration::from_secs(2);

/// Serves until `stop` resolves and the requests under way have been answered.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    accept(listener, router, stop.boxed()).await;
    Ok(())
}

/// Boxed, so that it is compiled here and optimised for speed, whatever the caller's crate is.
fn accept(
    mut listener: TcpListener,
    router: Router,
    mut stop: BoxFuture<'static, ()>,
) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        let (connections, stopping) = (TaskTracker::new(), CancellationToken::new());
        // This builds the routes once, and not for each request.
        let router = router.with_state(());
        loop {
            let (stream, peer) = tokio::select! {
                accepted = Listener::accept(&mut listener) => accepted,
                () = &mut stop => break,
            };
            // Without this, a token would wait for the acknowledgement of the one before it.
            let _ = stream.set_nodelay(true);
            // With a token of its own, a busy connection shares no lock with the others.
            connections.spawn(converse(stream, peer, router.clone(), stopping.child_token()));
        }
        drop(listener);
        stopping.cancel();
        connections.close();
        connections.wait().await;
    })
}

/// What is left to do on a connection.
enum Next {
    /// Read its next request.
    Listen,
    /// Send the rest of an event stream. The client may have sent more without waiting for its end.
    Stream {
        events: Body,
        has_run_ahead: bool,
    },
    /// Closing a socket with unread bytes resets it, which can wipe out an answer on its way.
    Linger,
    Close,
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: SocketAddr,
    router: Router,
    stopping: CancellationToken,
) {
    let (mut socket, mut next) = (Impatient::new(stream), Next::Listen);
    loop {
        // The steps that an open stream does not need are boxed, so that it holds no room for them.
        next = match next {
            Next::Listen => Box::pin(exchange(&mut socket, peer, &router, &stopping)).await,
            Next::Stream { events, has_run_ahead } => {
                handover::finish(&mut socket, events, has_run_ahead).await.unwrap_or(Next::Close)
            }
            Next::Linger => {
                let mut sink = tokio::io::sink();
                let rest = timeout(LINGER, tokio::io::copy(&mut socket, &mut sink));
                Box::pin(stopping.run_until_cancelled(rest)).await;
                Next::Close
            }
            Next::Close => return,
        };
    }
}

/// Answers requests until the connection ends, or an event stream has to wait.
async fn exchange(
    socket: &mut Impatient<impl AsyncRead + AsyncWrite + Unpin>,
    peer: SocketAddr,
    router: &Router,
    stopping: &CancellationToken,
) -> Next {
    let (handover, is_stuck) = (Handover::default(), socket.is_stuck.clone());
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        let offer = handover.offer(&request);
        router.clone().call(request).map_ok(offer)
    });
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT)
        .max_header_size(MAX_HEAD_BYTES)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(socket), service);
    let mut stopped = pin!(stopping.cancelled().fuse());
    let waiting = poll_fn(|context| {
        if stopped.poll_unpin(context).is_ready() {
            Pin::new(&mut connection).graceful_shutdown();
        }
        match connection.poll_unpin(context) {
            Poll::Ready(Err(error)) if !error.is_parse() => Poll::Ready(Err(Next::Close)),
            Poll::Ready(_) => Poll::Ready(Err(Next::Linger)),
            Poll::Pending if is_stuck.load(Ordering::Relaxed) => Poll::Pending,
            // hyper has written all that it holds.
            Poll::Pending => handover.take().map_or(Poll::Pending, |it| Poll::Ready(Ok(it))),
        }
    });
    match waiting.await {
        Ok(events) => {
            Next::Stream { events, has_run_ahead: !connection.into_parts().read_buf.is_empty() }
        }
        Err(next) => next,
    }
}
