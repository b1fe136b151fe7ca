//! The client against small servers on loopback.

use std::sync::mpsc;

use axum::{
    Json, Router,
    body::{Body, Bytes},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures::StreamExt;
use protocol::{extensions::ACTIVITY_URI, *};
use serde_json::{Value, json};
use url::Url;

type Answer = fn() -> Response;
type Calls = mpsc::Receiver<(HeaderMap, Value)>;

fn card(endpoint: &str, auth: &str) -> Value {
    json!({
        "supportedInterfaces": [{ "url": endpoint, "protocolBinding": "JSONRPC", "protocolVersion": "1.0" }],
        "capabilities": { "streaming": true, "extensions": [{ "uri": ACTIVITY_URI, "params": { "auth": auth } }] },
    })
}

/// Serves `card` with a cookie, and answers every call with `answer`.
async fn agent(card: Value, answer: Answer) -> (Url, Calls) {
    let (record, calls) = mpsc::channel();
    let card = async move || ([("set-cookie", "session=s1; HttpOnly")], Json(card));
    let call = async move |headers: HeaderMap, Json(body): Json<Value>| {
        _ = record.send((headers, body));
        answer()
    };
    let app = Router::new().route(CARD_PATH, get(card)).route("/", post(call));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    tokio::spawn(async { axum::serve(listener, app).await });
    (url, calls)
}

fn stream_of(state: &str) -> Response {
    let event = json!({ "result": { "task": { "id": "t1", "status": { "state": state } } } });
    let body = format!(": keep-alive\r\n\r\ndata: {event}\r\n\r\n");
    ([("content-type", "text/event-stream")], body).into_response()
}

fn parked() -> Response {
    stream_of("TASK_STATE_INPUT_REQUIRED")
}

fn alice(token: Option<&str>) -> Credentials {
    let token = token.map(str::to_owned);
    Credentials { participant: Some("alice".into()), token, ..Credentials::default() }
}

/// Sends a message, and returns how its stream ended.
async fn greet(url: &Url, credentials: Credentials) -> Result<StreamResponse, ClientError> {
    let client = Client::connect(url, credentials).await?;
    let events = client.stream(Message::user(vec![Part::text("Hi")])).await?;
    events.collect::<Vec<_>>().await.pop().unwrap()
}

#[tokio::test]
async fn the_participant_is_asserted_in_the_header_and_on_the_message() {
    let (url, calls) = agent(card("/", "local"), parked).await;
    greet(&url, alice(None)).await.unwrap();
    let (headers, body) = calls.recv().unwrap();
    assert_eq!(headers[PARTICIPANT_HEADER], "alice");
    assert_eq!(body["method"], "SendStreamingMessage");
    assert_eq!(body["params"]["message"]["metadata"], json!({ "participant_id": "alice" }));
}

#[tokio::test]
async fn a_token_speaks_for_itself_unless_the_caller_insists() {
    let (url, calls) = agent(card("/", "token"), parked).await;
    for insist in [false, true] {
        greet(&url, Credentials { insist, ..alice(Some("k1")) }).await.unwrap();
        let (headers, _) = calls.recv().unwrap();
        assert_eq!(headers["authorization"], "Bearer k1");
        assert_eq!(headers["cookie"], "session=s1");
        assert_eq!(headers.contains_key(PARTICIPANT_HEADER), insist);
    }
}

#[tokio::test]
async fn no_credential_follows_a_card_to_another_origin() {
    let (elsewhere, calls) = agent(card("/", "token"), parked).await;
    let (url, _) = agent(card(elsewhere.as_str(), "token"), parked).await;

    let refusal = greet(&url, alice(Some("k1"))).await.unwrap_err();
    assert!(matches!(refusal, ClientError::ForeignOrigin { .. }), "{refusal}");
    assert!(calls.try_recv().is_err());

    greet(&url, alice(None)).await.unwrap();
    assert!(!calls.recv().unwrap().0.contains_key("cookie"));
}

#[tokio::test]
async fn the_card_can_be_read_again_from_its_own_url() {
    let (url, _calls) = agent(card("/", "local"), parked).await;
    let client = Client::connect(&url.join(CARD_PATH).unwrap(), alice(None)).await.unwrap();
    assert_eq!(&client.current_card().await.unwrap(), client.card());
}

#[tokio::test]
async fn each_failure_is_told_apart() {
    fn body(message: &str) -> Json<Value> {
        Json(json!({ "error": { "code": -32001, "message": message } }))
    }
    let cases: [(Answer, &str); 5] = [
        (|| stream_of("TASK_STATE_WORKING"), "the connection to the agent dropped"),
        (|| body("no such task").into_response(), "no such task"),
        (
            || (StatusCode::UNAUTHORIZED, body("revoked")).into_response(),
            "the agent needs a valid token; pass one with --token (revoked)",
        ),
        (|| StatusCode::FORBIDDEN.into_response(), "the agent refused access: Forbidden"),
        (
            || {
                (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "7")], body("slow"))
                    .into_response()
            },
            "the agent is limiting requests: slow (try again in 7 s)",
        ),
    ];
    for (answer, expected) in cases {
        let (url, _calls) = agent(card("/", "local"), answer).await;
        assert_eq!(greet(&url, alice(None)).await.unwrap_err().to_string(), expected);
    }
}

#[tokio::test]
async fn an_event_of_many_lines_has_a_limit_too() {
    let oversized = || {
        let line = Bytes::from(format!("data: {}\n", "x".repeat(1_000)).repeat(1_000));
        let lines = futures::stream::repeat(line).take(140).map(Ok::<_, String>);
        ([("content-type", "text/event-stream")], Body::from_stream(lines)).into_response()
    };
    let (url, _calls) = agent(card("/", "local"), oversized).await;
    let refusal = greet(&url, alice(None)).await.unwrap_err().to_string();
    assert!(refusal.ends_with("it is over 128 MiB"), "{refusal}");
}
