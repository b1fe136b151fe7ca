//! An OpenAI-compatible provider on loopback that answers at once.
//!
//! To `read` and `write` it calls a tool of the example agent's desk. To anything else it says what
//! the synthetic model says to `1`, and to a tool's result it says that only if the result is right.

use std::net::SocketAddr;

use anyhow::Result;
use axum::{Json, Router, response::IntoResponse, routing::post, serve::ListenerExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinSet};

use crate::a2a::fresh_id;

pub const PATH: &str = "/v1/chat/completions";

pub struct Provider {
    pub address: SocketAddr,
    /// Dropping it stops the server.
    _serving: JoinSet<std::io::Result<()>>,
}

impl Provider {
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
        let mut serving = JoinSet::new();
        serving.spawn(axum::serve(listener, Router::new().route(PATH, post(answer))).into_future());
        Ok(Self { address, _serving: serving })
    }

    pub fn config(&self) -> String {
        let base_url = format!("http://{}/v1", self.address);
        format!("[model]\nprovider = 'openai-compatible'\nname = 'mock'\nbase_url = '{base_url}'\n")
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
    ([("content-type", "text/event-stream")], body)
}

fn call(name: &str, arguments: Value) -> (Value, &'static str) {
    let function = json!({ "name": name, "arguments": arguments.to_string() });
    let call = json!({ "index": 0, "id": fresh_id(), "type": "function", "function": function });
    (json!({ "tool_calls": [call] }), "tool_calls")
}
