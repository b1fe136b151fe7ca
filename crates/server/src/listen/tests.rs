//! Connections on a paused clock.

use std::convert::Infallible;

use axum::routing::any;
use futures::StreamExt;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex},
    task::JoinHandle,
    time::{Instant, sleep},
};

use super::*;
use crate::{error::read_body, sse};

/// A client, and how many seconds of the paused clock the server holds its connection.
fn connect() -> (DuplexStream, JoinHandle<u64>) {
    let endless = || futures::stream::repeat(Ok::<_, Infallible>("data: more\n\n"));
    let router = Router::new()
        .route("/slow", any(async || sse::respond(seconds(&["a", "b"], 1))))
        .route("/large", any(async || sse::respond(seconds(&["a", "b"], 10_000))))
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

/// Each of `writes` so many times over, the first at once and the others a second apart.
fn seconds(writes: &'static [&str], times: usize) -> futures::stream::BoxStream<'static, Vec<u8>> {
    let paced = futures::stream::iter(writes).enumerate().then(move |(at, write)| async move {
        if at > 0 {
            sleep(Duration::from_secs(1)).await;
        }
        write.repeat(times).into_bytes()
    });
    paced.boxed()
}

/// The body of the response that ends with `end`.
async fn body_until(client: &mut DuplexStream, end: &str) -> String {
    let mut response = Vec::new();
    while !response.ends_with(end.as_bytes()) {
        response.push(client.read_u8().await.unwrap());
    }
    String::from_utf8(response).unwrap().split_once("\r\n\r\n").unwrap().1.into()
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

const SLOW: &str = "1\r\na\r\n1\r\nb\r\n0\r\n\r\n";
const END: &str = "\r\n0\r\n\r\n";

#[tokio::test(start_paused = true)]
async fn a_connection_goes_on_after_a_stream_that_waited() {
    let (mut client, held) = connect();
    for _ in 0..2 {
        client.write_all(b"GET /slow HTTP/1.1\r\n\r\n").await.unwrap();
        assert_eq!(body_until(&mut client, END).await, SLOW);
    }
    assert_eq!(held.await.unwrap(), 2 + 15);
}

#[tokio::test(start_paused = true)]
async fn a_slow_reader_gets_what_was_written_before_the_stream_waited() {
    let (mut client, _held) = connect();
    client.write_all(b"GET /large HTTP/1.1\r\n\r\n").await.unwrap();
    sleep(Duration::from_secs(5)).await;
    let (a, b) = ("a".repeat(10_000), "b".repeat(10_000));
    assert_eq!(body_until(&mut client, END).await, format!("2710\r\n{a}\r\n2710\r\n{b}{END}"));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_hangs_up_is_let_go_before_the_next_event() {
    let (mut client, held) = connect();
    client.write_all(b"GET /slow HTTP/1.1\r\n\r\n").await.unwrap();
    body_until(&mut client, "\r\na\r\n").await;
    drop(client);
    assert_eq!(held.await.unwrap(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_stream_ends_its_connection_when_that_cannot_go_on() {
    let request = "GET /slow HTTP/1.1\r\n\r\n";
    let of_two_lengths =
        "POST /slow HTTP/1.1\r\ncontent-length: 5\r\ntransfer-encoding: chunked\r\n\r\n0\r\n\r\n";
    for (first, meanwhile, expected) in [
        ("GET /slow HTTP/1.0\r\n\r\n", "", "ab"),
        ("GET /slow HTTP/1.1\r\nconnection: close\r\n\r\n", "", SLOW),
        (of_two_lengths, "", SLOW),
        (&request.repeat(2), "", SLOW),
        (request, request, SLOW),
    ] {
        let (mut client, _held) = connect();
        client.write_all(first.as_bytes()).await.unwrap();
        sleep(Duration::from_millis(500)).await;
        client.write_all(meanwhile.as_bytes()).await.unwrap();
        let (began, mut response) = (Instant::now(), String::new());
        client.read_to_string(&mut response).await.unwrap();
        let body = response.split_once("\r\n\r\n").unwrap().1;
        assert_eq!((body, began.elapsed().as_secs()), (expected, 0), "{first:?}");
    }
}
