//! The JSON-RPC binding.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::State,
    http::{StatusCode, request::Parts},
    response::Response,
};
use protocol::jsonrpc::{self, Id};

use super::{
    events::{self, Envelope},
    negotiation::{check_media_type, confirm_extensions},
    operations::{Answer, perform},
};
use crate::{app::App, error::Failure};

pub(super) async fn handle(State(app): State<Arc<App>>, request: Parts, body: Body) -> Response {
    let mut id = Id::default();
    let answer = async {
        let (principal, body) = app.receive(&request, body).await?;
        let call;
        (id, call) = jsonrpc::read_request(&body);
        check_media_type(&request, &body)?;
        perform(&app, &request, &principal, call?).await
    };
    let answer: Result<Answer, Failure> = answer.await;
    let response = match answer {
        Ok(Answer::Once(result)) => super::json(&jsonrpc::success(&id, &result)),
        Ok(Answer::Stream(task, rest, permit)) => {
            permit.hold(events::respond(task, rest, Envelope::JsonRpc(id)))
        }
        Err(failure) => failure.respond(StatusCode::OK, jsonrpc::failure(&id, &failure.error)),
    };
    confirm_extensions(&request, response)
}
