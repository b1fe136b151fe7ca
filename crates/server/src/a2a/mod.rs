//! A2A 1.0: one set of operations, behind the JSON-RPC and the HTTP+JSON binding.

mod card;
mod events;
mod intake;
mod jsonrpc;
mod negotiation;
mod operations;
mod rest;
mod send;
mod tasks;
mod webhooks;
mod wire;

use std::sync::Arc;

use axum::{
    Router,
    body::Body,
    http::{HeaderValue, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};

pub(crate) use self::{events::events_of, wire::citations};
use crate::{app::App, sse::write_json, ui};

/// Room for a task of one turn, so that the usual answer is written without growing.
const ANSWER_BYTES: usize = 4_096;

pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", post(jsonrpc::handle).get(ui::to_the_page))
        .route(protocol::CARD_PATH, get(card::handle))
        .merge(rest::routes())
}

/// axum's `Json` writes through a slower buffer, which shows in the cost of a task.
fn json(answer: &impl serde::Serialize) -> Response {
    let mut body = Vec::with_capacity(ANSWER_BYTES);
    write_json(&mut body, answer);
    ([(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], Body::from(body))
        .into_response()
}
