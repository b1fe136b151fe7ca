//! A provider that answers from a script, and shorthand for requests and their results.

use std::{collections::VecDeque, sync::Arc};

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use futures::StreamExt;
use kernel::{TaskId, ports::*};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub(crate) const KEY: &str = "sk-test-0123456789abcdefghij";
pub(crate) const WIRES: [&str; 5] = ["chat", "responses", "anthropic", "gemini", "ollama"];

pub(crate) fn environment(name: &str) -> Option<String> {
    (name == "TEST_KEY").then(|| KEY.to_owned())
}

pub(crate) fn config(settings: Value) -> models::Config {
    serde_json::from_value(settings).unwrap()
}

pub(crate) fn wire_config(wire: &str, origin: &str) -> models::Config {
    let (provider, api, path) = match wire {
        "chat" => ("openai-compatible", None, "/v1"),
        "openai-chat" => ("openai", None, ""),
        "responses" => ("openai", Some("responses"), "/v1"),
        other => (other, None, ""),
    };
    config(json!({
        "provider": provider, "api": api, "name": "model-1",
        "base_url": format!("{origin}{path}"), "api_key_env": "TEST_KEY",
    }))
}

pub(crate) fn connect(wire: &str, origin: &str) -> Arc<dyn Model> {
    models::connect(&wire_config(wire, origin), &environment).unwrap()
}

pub(crate) fn request(history: Vec<Item>) -> ModelRequest {
    let parameters = json!({ "type": "object", "properties": { "city": { "type": "string" } } });
    ModelRequest {
        task: TaskId::generate(),
        system: "Be brief.".into(),
        tools: Arc::new([tool("weather", parameters)]),
        allow_calls: true,
        preamble: Vec::new(),
        history: Arc::new(history),
        options: ModelOptions::default(),
    }
}

pub(crate) fn tool(name: &str, parameters: Value) -> ToolSpec {
    ToolSpec { name: name.into(), description: "A tool.".into(), parameters }
}

pub(crate) fn user(text: &str) -> Item {
    Item::User(text.into())
}

pub(crate) fn ask(text: &str) -> ModelRequest {
    request(vec![user(text)])
}

pub(crate) fn call(id: &str, name: &str, arguments: &str) -> ToolCall {
    ToolCall { id: id.into(), name: name.into(), arguments: arguments.into() }
}

/// A question, the model's output, and a result for each of its calls.
pub(crate) fn after_calls(question: &str, output: Output) -> Vec<Item> {
    let results = output.calls.iter().map(|call| ToolResult {
        call_id: call.id.clone(),
        name: call.name.clone(),
        content: "Sleet.".into(),
        is_error: false,
        citations: Vec::new(),
    });
    let results = Item::Results(results.collect());
    vec![user(question), Item::Assistant(output.into()), results]
}

#[derive(Debug, Default)]
pub(crate) struct Round {
    pub chunks: Vec<String>,
    pub restarts: usize,
    pub completion: Completion,
}

impl Round {
    pub(crate) fn text(&self) -> String {
        self.chunks.concat()
    }

    pub(crate) fn output(&self) -> Output {
        let Completion { calls, reasoning, .. } = self.completion.clone();
        let output = Output { text: self.text().into(), calls, reasoning };
        // As after a restart.
        serde_json::from_str(&serde_json::to_string(&output).unwrap()).unwrap()
    }

    pub(crate) fn calls(&self) -> Vec<(&str, &str)> {
        self.completion.calls.iter().map(|call| (&*call.name, &*call.arguments)).collect()
    }
}

/// Runs a round, and holds the stream to the promises of the port.
pub(crate) async fn run(model: &dyn Model, request: ModelRequest) -> Result<Round, ModelError> {
    let mut events: Vec<_> = model.stream(request).collect().await;
    let ModelEvent::Finished(completion) = events.pop().unwrap()? else { panic!("no end") };
    let mut round = Round { completion, ..Round::default() };
    let mut arguments = Vec::new();
    for event in events {
        match event.unwrap() {
            ModelEvent::Text(text) => round.chunks.push(text),
            ModelEvent::Arguments { index, delta, .. } => {
                arguments.resize(arguments.len().max(index + 1), String::new());
                arguments[index] += &delta;
            }
            ModelEvent::Restarted => {
                round.restarts += 1;
                (round.chunks, arguments) = Default::default();
            }
            ModelEvent::Finished(_) => panic!("two ends"),
        }
    }
    assert!(round.chunks.iter().all(|chunk| !chunk.is_empty()));
    let calls = &round.completion.calls;
    for (index, streamed) in arguments.iter().enumerate() {
        assert_eq!(*streamed, calls[index].arguments);
    }
    for (index, call) in calls.iter().enumerate() {
        assert!(!call.id.is_empty() && calls[..index].iter().all(|other| other.id != call.id));
    }
    Ok(round)
}

pub(crate) struct Received {
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub(crate) struct Provider {
    pub origin: String,
    pub received: Arc<Mutex<Vec<Received>>>,
}

impl Provider {
    /// Past the end of its script it refuses everything.
    pub(crate) async fn answering(script: impl IntoIterator<Item = Response>) -> Self {
        let script = Arc::new(Mutex::new(VecDeque::from_iter(script)));
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = received.clone();
        let answer = move |uri: Uri, headers: HeaderMap, body: String| async move {
            let body = serde_json::from_str(&body).unwrap();
            log.lock().push(Received { uri: uri.to_string(), headers, body });
            script.lock().pop_front().unwrap_or_else(|| refusal(400, "The script has ended."))
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Self { origin, received }
    }

    pub(crate) async fn run(&self, wire: &str, request: ModelRequest) -> Result<Round, ModelError> {
        run(&*connect(wire, &self.origin), request).await
    }

    pub(crate) fn bodies(&self) -> Vec<Value> {
        self.received.lock().iter().map(|received| received.body.clone()).collect()
    }
}

/// The body that `wire` sends for `request`.
pub(crate) async fn sent(wire: &str, request: ModelRequest) -> Value {
    let provider = Provider::answering([]).await;
    provider.run(wire, request).await.unwrap_err();
    provider.bodies().remove(0)
}

pub(crate) fn refusal(status: u16, message: &str) -> Response {
    let body = json!({ "error": { "message": message } }).to_string();
    (StatusCode::from_u16(status).unwrap(), body).into_response()
}

pub(crate) fn with_header(mut response: Response, name: &'static str, value: &str) -> Response {
    response.headers_mut().insert(name, value.parse().unwrap());
    response
}

pub(crate) fn events(events: impl IntoIterator<Item = Value>) -> Response {
    let body: String = events.into_iter().map(|event| format!("data: {event}\r\n\r\n")).collect();
    ([("content-type", "text/event-stream")], body).into_response()
}

pub(crate) fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta, "finish_reason": null }] })
}

/// A whole Chat Completions stream.
pub(crate) fn chat(deltas: impl IntoIterator<Item = Value>, finish_reason: &str) -> Response {
    let finish = json!({ "choices": [{ "delta": {}, "finish_reason": finish_reason }] });
    events(deltas.into_iter().map(delta).chain([finish]))
}

pub(crate) fn says(text: &str) -> Response {
    chat([json!({ "content": text })], "stop")
}
