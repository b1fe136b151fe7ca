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
    routing::{get, post},
};

pub(crate) use self::{events::events_of, wire::citations};
use crate::{app::App, ui};

pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", post(jsonrpc::handle).get(ui::to_the_page))
        .route(protocol::CARD_PATH, get(card::handle))
        .merge(rest::routes())
}
