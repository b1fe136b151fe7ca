//! The HTTP+JSON binding.

use std::sync::Arc;

use axum::{
    Router,
    body::Body,
    extract::State,
    http::{Method, request::Parts},
    response::Response,
    routing::any,
};
use percent_encoding::percent_decode_str;
use protocol::{
    ErrorKind,
    jsonrpc::{Call, read_params},
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{
    events::{self, Envelope},
    negotiation::{check_media_type, confirm_extensions},
    operations::{Answer, perform},
};
use crate::{app::App, error::Failure};

pub(super) fn routes() -> Router<Arc<App>> {
    let paths =
        ["/message:send", "/message:stream", "/tasks", "/tasks/{*rest}", "/extendedAgentCard"];
    paths.into_iter().fold(Router::new(), |router, path| router.route(path, any(handle)))
}

async fn handle(
    State(app): State<Arc<App>>,
    request: Parts,
    body: Body,
) -> Result<Response, Failure> {
    let (principal, body) = app.receive(&request, body).await?;
    check_media_type(&request, &body)?;
    let response = match perform(&app, &request, &principal, call(&request, &body)?).await? {
        Answer::Once(result) => super::json(&result),
        Answer::Stream(task, rest, permit) => {
            permit.hold(events::respond(task, rest, Envelope::Bare))
        }
    };
    Ok(confirm_extensions(&request, response))
}

/// The router cannot match a verb after a parameter, as in `/tasks/{id}:cancel`, so this does.
fn call(request: &Parts, body: &[u8]) -> Result<Call, Failure> {
    let path = request.uri.path();
    let with_verb = path.rsplit_once(':').filter(|_| !path.contains("/pushNotificationConfigs/"));
    let (resource, verb) = with_verb.unwrap_or((path, ""));
    let segments: Vec<_> = resource.split('/').skip(1).collect();
    let fields = Fields { query: request.uri.query().unwrap_or_default(), body };
    Ok(match (&request.method, &segments[..], verb) {
        (&Method::POST, ["message"], "send") => Call::SendMessage(read_params(body)?),
        (&Method::POST, ["message"], "stream") => Call::SendStreamingMessage(read_params(body)?),
        (&Method::GET, ["tasks"], "") => Call::ListTasks(fields.with(&[])?),
        (&Method::GET, ["tasks", id], "") => Call::GetTask(fields.with(&[("id", id)])?),
        (&Method::POST, ["tasks", id], "cancel") => Call::CancelTask(fields.with(&[("id", id)])?),
        (&Method::GET | &Method::POST, ["tasks", id], "subscribe") => {
            Call::SubscribeToTask(fields.with(&[("id", id)])?)
        }
        (&Method::POST, ["tasks", task, "pushNotificationConfigs"], "") => {
            Call::CreateTaskPushNotificationConfig(fields.with(&[("taskId", task)])?)
        }
        (&Method::GET, ["tasks", task, "pushNotificationConfigs"], "") => {
            Call::ListTaskPushNotificationConfigs(fields.with(&[("taskId", task)])?)
        }
        (&Method::GET, ["tasks", task, "pushNotificationConfigs", id], "") => {
            Call::GetTaskPushNotificationConfig(fields.with(&[("taskId", task), ("id", id)])?)
        }
        (&Method::DELETE, ["tasks", task, "pushNotificationConfigs", id], "") => {
            Call::DeleteTaskPushNotificationConfig(fields.with(&[("taskId", task), ("id", id)])?)
        }
        (&Method::GET, ["extendedAgentCard"], "") => Call::GetExtendedAgentCard(fields.with(&[])?),
        (method, ..) => {
            return Err(Failure::new(
                ErrorKind::MethodNotFound,
                format!("A2A has no {method} {path:.200}"),
            ));
        }
    })
}

/// An operation's parameters, as they are spread over a request.
struct Fields<'a> {
    query: &'a str,
    body: &'a [u8],
}

impl Fields<'_> {
    fn with<T: DeserializeOwned>(&self, from_path: &[(&str, &str)]) -> Result<T, Failure> {
        let mut fields: Map<String, Value> =
            if self.body.is_empty() { Map::new() } else { read_params(self.body)? };
        for (key, value) in url::form_urlencoded::parse(self.query.as_bytes()) {
            // ProtoJSON reads a number from a string, but not a boolean.
            let flag = value.parse::<bool>().ok().filter(|_| key.starts_with("include"));
            fields.insert(key.into_owned(), flag.map_or_else(|| value.into(), Value::Bool));
        }
        for (key, segment) in from_path {
            fields.insert((*key).into(), percent_decode_str(segment).decode_utf8_lossy().into());
        }
        Ok(read_params(Value::Object(fields).to_string().as_bytes())?)
    }
}
