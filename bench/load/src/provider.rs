//! Model providers on loopback that answer at once.

use std::net::SocketAddr;

use anyhow::Result;
use axum::{
    Json, Router, extract::DefaultBodyLimit, response::IntoResponse, routing::post,
    serve::ListenerExt,
};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::watch, task::JoinSet};

use crate::{a2a::fresh_id, wire::Wire};

pub const PATH: &str = "/v1/chat/completions";
const STREAM: [(&str, &str); 1] = [("content-type", "text/event-stream")];

pub struct Provider {
    pub address: SocketAddr,
    wire: Wire,
    last_request: watch::Sender<Bytes>,
    /// Dropping it stops the server.
    _serving: JoinSet<std::io::Result<()>>,
}

impl Provider {
    /// To `read` and `write` it calls a tool of the example agent's desk. To anything else it says
    /// what the synthetic model says to `1`, and to a tool's result only if the result is right.
    pub async fn start() -> Result<Self> {
        let router = Router::new().route(PATH, post(answer));
        Self::serve(router, Wire::ChatCompletions, Default::default()).await
    }

    /// It answers every request with `count` chunks, and spends no time on parsing one.
    pub async fn reciting(wire: Wire, count: usize) -> Result<Self> {
        let (reply, last_request) = (Bytes::from(wire.reply(count)), watch::Sender::default());
        let keep = last_request.clone();
        let router = Router::new().fallback(async move |request: Bytes| {
            keep.send_replace(request);
            (STREAM, reply)
        });
        Self::serve(router.layer(DefaultBodyLimit::disable()), wire, last_request).await
    }

    async fn serve(router: Router, wire: Wire, last_request: watch::Sender<Bytes>) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
        let mut serving = JoinSet::new();
        serving.spawn(axum::serve(listener, router).into_future());
        Ok(Self { address, wire, last_request, _serving: serving })
    }

    pub fn config(&self) -> String {
        let (keys, address) = (self.wire.keys(), self.address);
        format!("[model]\n{keys}\nname = 'mock'\nbase_url = 'http://{address}/v1'\n")
    }

    /// How often the last request to a reciting provider held `text`.
    pub fn last_request_holds(&self, text: &str) -> usize {
        memchr::memmem::find_iter(&self.last_request.borrow(), text).count()
    }
}

#[derive(Deserialize)]
struct Chat {
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    #[serde(default)]
    content: Value,
}

async fn answer(Json(chat): Json<Chat>) -> impl IntoResponse {
    let last = chat.messages.last().map(|last| (&*last.role, last.content.to_string()));
    let (delta, finish_reason) = match last {
        Some(("user", text)) if text.contains("read") => {
            call("desk__get_order", json!({ "order": "1042" }))
        }
        Some(("user", text)) if text.contains("write") => {
            call("desk__file_ticket", json!({ "title": "A loose leg" }))
        }
        Some(("tool", text)) if !text.contains("ORD-1042") && !text.contains("TCK-") => {
            (json!({ "content": format!("unexpected result: {text}") }), "stop")
        }
        _ => (json!({ "content": "0000" }), "stop"),
    };
    let first = json!({ "choices": [{ "index": 0, "delta": delta }] });
    let last = json!({
        "choices": [{ "index": 0, "delta": {}, "finish_reason": finish_reason }],
        "usage": { "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 },
    });
    let body = format!("data: {first}\n\ndata: {last}\n\ndata: [DONE]\n\n");
    (STREAM, body)
}

fn call(name: &str, arguments: Value) -> (Value, &'static str) {
    let function = json!({ "name": name, "arguments": arguments.to_string() });
    let call = json!({ "index": 0, "id": fresh_id(), "type": "function", "function": function });
    (json!({ "tool_calls": [call] }), "tool_calls")
}
