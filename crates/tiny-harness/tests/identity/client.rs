//! A2A's JSON-RPC binding by hand, since statuses and headers are the point.

use std::sync::atomic::{AtomicU32, Ordering};

use reqwest::{
    RequestBuilder, Response,
    header::{HeaderMap, HeaderName},
};
use serde_json::{Value, json};

use crate::{program::confirmation, scene::until};

#[derive(Clone)]
pub(crate) struct Client {
    pub url: String,
    http: reqwest::Client,
    headers: HeaderMap,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Client {
    pub(crate) fn new(url: &str) -> Self {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { url: url.into(), http, headers: HeaderMap::new() }
    }

    /// The same client with one more header.
    pub(crate) fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.append(HeaderName::from_static(name), value.parse().unwrap());
        client
    }

    pub(crate) fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub(crate) async fn get(&self, path: &str) -> Reply {
        Reply::to(self.http.get(format!("{}{path}", self.url)).headers(self.headers.clone())).await
    }

    pub(crate) async fn post(&self, path: &str, body: String) -> Reply {
        Reply::to(self.posting(path, body)).await
    }

    pub(crate) async fn card(&self) -> Reply {
        self.get("/.well-known/agent-card.json").await
    }

    pub(crate) async fn call(&self, method: &str, params: Value) -> Reply {
        self.post("/", call(method, params)).await
    }

    /// Starts a task.
    pub(crate) async fn say(&self, text: &str) -> Reply {
        self.call("SendMessage", message(json!({ "text": text }), "")).await
    }

    /// A stream, of which the first event has come.
    pub(crate) async fn stream(&self, method: &str, params: Value) -> Response {
        let mut stream = self.posting("/", call(method, params)).send().await.unwrap();
        assert_eq!(stream.headers()["content-type"], "text/event-stream");
        stream.chunk().await.unwrap().unwrap();
        stream
    }

    pub(crate) async fn watch(&self, task: &str) -> Response {
        self.stream("SubscribeToTask", json!({ "id": task })).await
    }

    pub(crate) async fn tasks(&self) -> Vec<String> {
        let listed = self.call("ListTasks", json!({})).await.json();
        let tasks = listed["result"]["tasks"].as_array().unwrap().iter();
        tasks.map(|task| task["id"].as_str().unwrap().to_owned()).collect()
    }

    /// Presses Confirm on the card of the proposal that parked a task.
    pub(crate) async fn confirm(&self, parked: &Reply) -> Reply {
        self.call("SendMessage", message(confirmation(&parked.task()), &parked.id())).await
    }

    fn posting(&self, path: &str, body: String) -> RequestBuilder {
        let request = self.http.post(format!("{}{path}", self.url)).headers(self.headers.clone());
        request.header("content-type", "application/json").header("a2a-version", "1.0").body(body)
    }
}

impl Reply {
    async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, text: response.text().await.unwrap() }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("{self:?}"))
    }

    pub(crate) fn task(&self) -> Value {
        let task = self.json()["result"]["task"].take();
        assert!(task.is_object(), "{self:?}");
        task
    }

    pub(crate) fn id(&self) -> String {
        self.task()["id"].as_str().unwrap().to_owned()
    }

    /// The text with which the task came to rest.
    pub(crate) fn answer(&self) -> String {
        self.task()["status"]["message"]["parts"][0]["text"].as_str().unwrap().to_owned()
    }

    /// The id and kind of whoever started the task.
    pub(crate) fn creator(&self) -> [String; 2] {
        let details = &self.task()["metadata"]["io.github.madarauchiha-314.tiny-harness/task"];
        ["id", "kind"].map(|key| details["participants"][0][key].as_str().unwrap().to_owned())
    }

    #[track_caller]
    pub(crate) fn is_refused(&self, status: u16, because: &str) {
        let message = self.json()["error"]["message"].as_str().unwrap_or_default().to_owned();
        assert!(self.status == status && message.contains(because), "{self:?}");
        let says_when = self.headers.contains_key("retry-after");
        assert_eq!(says_when, matches!(status, 429 | 503), "{self:?}");
    }
}

/// The params that send one part to a task, or to a new one if `task` is empty.
pub(crate) fn message(part: Value, task: &str) -> Value {
    static SENT: AtomicU32 = AtomicU32::new(0);
    let id = format!("m{}", SENT.fetch_add(1, Ordering::Relaxed));
    json!({ "message": { "messageId": id, "taskId": task, "role": "ROLE_USER", "parts": [part] } })
}

/// Waits until a stream breaks off, which is not how one ends that has nothing more to say.
pub(crate) async fn breaks_off(mut stream: Response) {
    until(async || stream.chunk().await.map(|chunk| chunk.expect("it ended cleanly")).err()).await;
}

fn call(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
}
