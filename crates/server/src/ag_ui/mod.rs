//! AG-UI 1.0. A thread is a context, and a run follows its task until that comes to rest.

mod calls;
mod cards;
mod events;
mod input;
mod interrupts;
mod opening;
mod run;
mod thread;

use std::sync::Arc;

use axum::{
    Router, body::Body, extract::State, http::request::Parts, response::Response, routing::post,
};
use futures::stream;

use self::{input::Input, opening::Refused, run::Run};
use crate::{app::App, error::Failure, sse};

pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new().route("/ag-ui", post(handle))
}

async fn handle(
    State(app): State<Arc<App>>,
    request: Parts,
    body: Body,
) -> Result<Response, Failure> {
    let (principal, body) = app.receive(&request, body).await?;
    let input: Input = protocol::jsonrpc::read_params(&body)?;
    let caller = principal.caller(None)?;
    principal.admit(&app).await?;
    let permit = principal.permit_stream(&app, &caller)?;

    let response = match opening::open(&app.harness, &caller, &input).await {
        Ok(opened) => sse::respond(Run::start(app.harness.clone(), caller.id, input, opened)),
        // A limit or an outage keeps its HTTP status, which tells a client when to come back.
        Err(Refused::Failed(failure)) if failure.status.is_some() => return Err(failure),
        Err(refused) => sse::respond(stream::iter([run::refuse(&input, &refused)])),
    };
    Ok(permit.hold(response))
}
