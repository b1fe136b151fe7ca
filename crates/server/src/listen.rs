//! Accepting connections, and letting go of those that stall.

use std::{
    io::{self, IoSlice},
    net::SocketAddr,
    pin::{Pin, pin},
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{Router, extract::ConnectInfo, serve::Listener};
use hyper::{Request, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpListener,
    time::{Sleep, sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::Service;

/// How long a client has to send a request's headers, and so how long it may stay idle.
const HEAD_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_HEAD_BYTES: usize = 64 << 10;
/// How long a client may take nothing of what is waiting for it.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a client that is still sending gets to notice that it has been answered.
const LINGER: Duration = Duration::from_secs(2);

/// Serves until `stop` resolves and the requests under way have been answered.
pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    let (connections, stopping) = (TaskTracker::new(), CancellationToken::new());
    // This builds the routes once, and not for each request.
    let router = router.with_state(());
    let mut stop = pin!(stop);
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
    Ok(())
}

async fn converse(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: SocketAddr,
    router: Router,
    stopping: CancellationToken,
) {
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.clone().call(request)
    });
    let mut stopped = pin!(stopping.cancelled());
    let served = {
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HEAD_TIMEOUT)
                .max_header_size(MAX_HEAD_BYTES)
                .max_buf_size(MAX_HEAD_BYTES)
                .serve_connection(TokioIo::new(Impatient::new(&mut stream)), service)
        );
        tokio::select! {
            biased;
            served = &mut connection => served,
            () = &mut stopped => {
                connection.as_mut().graceful_shutdown();
                return drop(connection.await);
            }
        }
    };
    // Closing a socket with unread bytes resets it, which can wipe out a refusal on its way.
    if served.err().is_none_or(|error| error.is_parse()) {
        let mut sink = tokio::io::sink();
        let rest = timeout(LINGER, tokio::io::copy(&mut stream, &mut sink));
        stopping.run_until_cancelled(rest).await;
    }
}

/// A stream whose writes fail once they have been stuck for [`WRITE_TIMEOUT`].
struct Impatient<S> {
    stream: S,
    stuck: Option<Pin<Box<Sleep>>>,
}

impl<S> Impatient<S> {
    fn new(stream: S) -> Self {
        Self { stream, stuck: None }
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Impatient<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Impatient<S> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        if written.is_ready() {
            self.stuck = None;
            return written;
        }
        let stuck = self.stuck.get_or_insert_with(|| Box::pin(sleep(WRITE_TIMEOUT)));
        ready!(stuck.as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use axum::{body::Body, routing::any};
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex},
        task::JoinHandle,
        time::Instant,
    };

    use super::*;
    use crate::error::read_body;

    /// A client, and how many seconds of the paused clock the server holds its connection.
    fn connect() -> (DuplexStream, JoinHandle<u64>) {
        let endless = || futures::stream::repeat(Ok::<_, Infallible>("data: more\n\n"));
        let router = Router::new()
            .route("/echo", any(async |body: Body| read_body(body, 1_000).await))
            .route("/endless", any(async move || Body::from_stream(endless())));
        let (client, server) = duplex(4_096);
        let held = tokio::spawn(async {
            let began = Instant::now();
            converse(server, ([127, 0, 0, 1], 1).into(), router, CancellationToken::new()).await;
            began.elapsed().as_secs()
        });
        (client, held)
    }

    /// Sends `start`, and then a byte a second for as long as the server takes them.
    async fn trickle(start: &str) -> (String, u64) {
        let (mut client, held) = connect();
        client.write_all(start.as_bytes()).await.unwrap();
        while client.write_all(b"x").await.is_ok() {
            sleep(Duration::from_secs(1)).await;
        }
        let mut answer = String::new();
        client.read_to_string(&mut answer).await.unwrap();
        (answer.lines().next().unwrap_or_default().into(), held.await.unwrap())
    }

    #[tokio::test(start_paused = true)]
    async fn a_client_that_says_nothing_or_trickles_its_headers_is_let_go() {
        let (_silent, held) = connect();
        assert_eq!(held.await.unwrap(), 15);
        assert_eq!(trickle("GET /echo HTTP/1.1\r\nlong: ").await, (String::new(), 15));
    }

    #[tokio::test(start_paused = true)]
    async fn a_body_that_trickles_is_refused() {
        let answer = trickle("POST /echo HTTP/1.1\r\ncontent-length: 900\r\n\r\n").await;
        assert_eq!(answer, ("HTTP/1.1 408 Request Timeout".into(), 32));
    }

    #[tokio::test(start_paused = true)]
    async fn a_body_that_is_declared_too_large_is_refused_unread() {
        let answer = trickle("POST /echo HTTP/1.1\r\ncontent-length: 1001\r\n\r\n").await;
        assert_eq!(answer, ("HTTP/1.1 413 Payload Too Large".into(), 2));
    }

    #[tokio::test(start_paused = true)]
    async fn a_reader_keeps_its_stream_until_it_stops_reading() {
        let (mut client, held) = connect();
        client.write_all(b"GET /endless HTTP/1.1\r\n\r\n").await.unwrap();
        for _ in 0..5 {
            sleep(Duration::from_secs(20)).await;
            client.read_exact(&mut [0; 4_096]).await.unwrap();
        }
        assert_eq!(held.await.unwrap(), 100 + 30);
    }
}
