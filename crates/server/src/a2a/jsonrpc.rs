//! The JSON-RPC binding.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::State,
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use protocol::jsonrpc::{self, Id};

use super::{
    events::{self, Envelope},
    negotiation::{check_media_type, confirm_extensions},
    operations::{Answer, perform},
};
use crate::{
    app::App,
    error::{Failure, read_body},
    identity::Principal,
};

pub(super) async fn handle(State(app): State<Arc<App>>, request: Parts, body: Body) -> Response {
    let mut id = Id::default();
    let answer = async {
        let principal = Principal::of(&app, &request).await?;
        let body = read_body(body, app.harness.settings().limits.request_bytes).await?;
        let call;
        (id, call) = jsonrpc::read_request(&body);
        check_media_type(&request, &body)?;
        perform(&app, &request, &principal, call?).await
    };
    let answer: Result<Answer, Failure> = answer.await;
    let response = match answer {
        Ok(Answer::Once(result)) => Json(jsonrpc::success(&id, &result)).into_response(),
        Ok(Answer::Stream(task, rest, permit)) => {
            permit.hold(events::respond(task, rest, Envelope::JsonRpc(id)))
        }
        Err(failure) => failure.respond(StatusCode::OK, jsonrpc::failure(&id, &failure.error)),
    };
    confirm_extensions(&request, response)
}
