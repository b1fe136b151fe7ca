//! The JSON-RPC 2.0 envelopes around A2A's operations.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use crate::{
    CancelTaskRequest, DeleteTaskPushNotificationConfigRequest, Error, ErrorKind,
    GetExtendedAgentCardRequest, GetTaskPushNotificationConfigRequest, GetTaskRequest,
    ListTaskPushNotificationConfigsRequest, ListTasksRequest, SendMessageRequest,
    SubscribeToTaskRequest, TaskPushNotificationConfig,
};

/// A request's id, to be given back as it came: a string, a number or null.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Id(Value);

macro_rules! calls {
    ($($method:ident($params:ty),)*) => {
        /// An operation and its parameters. Each variant is named as its method is.
        #[derive(Debug, Clone, PartialEq, Serialize)]
        #[serde(tag = "method", content = "params")]
        pub enum Call {
            $($method($params)),*
        }

        impl Call {
            fn read(method: &str, params: &[u8]) -> Result<Self, Error> {
                match method {
                    $(stringify!($method) => read_params(params).map(Self::$method),)*
                    _ => {
                        let known = [$(stringify!($method)),*].join(", ");
                        let message = format!("no method {method:.80}; A2A 1.0 has {known}");
                        Err(Error::new(ErrorKind::MethodNotFound, message))
                    }
                }
            }
        }
    };
}

calls! {
    SendMessage(SendMessageRequest),
    SendStreamingMessage(SendMessageRequest),
    GetTask(GetTaskRequest),
    ListTasks(ListTasksRequest),
    CancelTask(CancelTaskRequest),
    SubscribeToTask(SubscribeToTaskRequest),
    CreateTaskPushNotificationConfig(TaskPushNotificationConfig),
    GetTaskPushNotificationConfig(GetTaskPushNotificationConfigRequest),
    ListTaskPushNotificationConfigs(ListTaskPushNotificationConfigsRequest),
    DeleteTaskPushNotificationConfig(DeleteTaskPushNotificationConfigRequest),
    GetExtendedAgentCard(GetExtendedAgentCardRequest),
}

/// Reads a request's body. The id is null if the body gave none that can be used.
pub fn read_request(body: &[u8]) -> (Id, Result<Call, Error>) {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        #[serde(default)]
        jsonrpc: Value,
        #[serde(default)]
        id: Value,
        #[serde(default)]
        method: Value,
        #[serde(borrow)]
        params: Option<&'a RawValue>,
    }

    let invalid = |fault: &str| Err(Error::new(ErrorKind::InvalidRequest, fault));
    let envelope = match serde_json::from_slice::<Envelope<'_>>(body) {
        Ok(envelope) if body.trim_ascii_start().starts_with(b"{") => envelope,
        read => {
            let syntax = serde_json::from_slice::<serde::de::IgnoredAny>(body).err();
            let call = match syntax.or(read.err().filter(|error| !error.is_data())) {
                Some(error) => Err(not_json(&error)),
                None => invalid("a request is one JSON object, with each member once"),
            };
            return (Id::default(), call);
        }
    };
    if !matches!(envelope.id, Value::Null | Value::Number(_) | Value::String(_)) {
        return (Id::default(), invalid("id must be a string or a number"));
    }
    let call = match envelope.method.as_str() {
        _ if envelope.jsonrpc != "2.0" => invalid("jsonrpc must be \"2.0\""),
        None => invalid("method must be a string"),
        Some(method) => Call::read(method, envelope.params.map_or("{}", RawValue::get).as_bytes()),
    };
    (Id(envelope.id), call)
}

/// Reads an operation's parameters, with an error that names the field at fault. In the HTTP+JSON
/// binding they are the whole body.
pub fn read_params<T: DeserializeOwned>(json: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(json).map_err(|error| {
        if serde_json::from_slice::<serde::de::IgnoredAny>(json).is_err() {
            return not_json(&error);
        }
        // Tracking the path costs time, so only a request that has already failed pays for it.
        let mut input = serde_json::Deserializer::from_slice(json);
        let message = match serde_path_to_error::deserialize::<_, T>(&mut input) {
            Err(located) => format!("invalid params: {:.400}", located.to_string()),
            Ok(_) => format!("invalid params: {error}"),
        };
        Error::new(ErrorKind::InvalidParams, message)
    })
}

fn not_json(error: &serde_json::Error) -> Error {
    Error::new(ErrorKind::Parse, format!("the body is not JSON: {error}"))
}

/// The response that carries `result`. In a stream, each event is one of these.
pub fn success<'a, T: Serialize + ?Sized>(id: &'a Id, result: &'a T) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Success<'a, T: ?Sized> {
        jsonrpc: &'static str,
        id: &'a Id,
        result: &'a T,
    }
    Success { jsonrpc: "2.0", id, result }
}

/// What comes before a result that is already serialised; `}` comes after it. Watchers with
/// different ids can so share the bytes of one event.
pub fn success_prefix(id: &Id) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{},"result":"#, id.0)
}

/// The response that carries `error`.
pub fn failure(id: &Id, error: &Error) -> Value {
    serde_json::json!({ "jsonrpc": "2.0", "id": id, "error": error.to_jsonrpc() })
}

pub(crate) fn request(call: &Call) -> impl Serialize {
    #[derive(Serialize)]
    struct Request<'a> {
        jsonrpc: &'static str,
        id: u8,
        #[serde(flatten)]
        call: &'a Call,
    }
    // HTTP pairs each response with its request, so the id has nothing to tell apart.
    Request { jsonrpc: "2.0", id: 1, call }
}

/// Reads a response. The outer error says that it is not one.
pub(crate) fn read_response<T: DeserializeOwned>(
    json: &[u8],
) -> serde_json::Result<Result<T, Error>> {
    #[derive(Deserialize)]
    struct Response<T> {
        result: Option<T>,
        error: Option<Failure>,
    }
    #[derive(Deserialize)]
    struct Failure {
        code: i64,
        #[serde(default)]
        message: String,
    }

    match serde_json::from_slice(json)? {
        Response { error: Some(Failure { code, message }), .. } => {
            Ok(Err(Error::new(ErrorKind::from_code(code).unwrap_or(ErrorKind::Internal), message)))
        }
        Response { result: Some(result), .. } => Ok(Ok(result)),
        Response { .. } => Err(serde::de::Error::missing_field("result")),
    }
}
