//! Puts a failed request into words, and decides whether it may have reached the server.

use std::io;

use kernel::ports::ToolError;
use outbound::root_cause;
use rmcp::{
    ServiceError,
    model::ErrorCode,
    service::ClientInitializeError,
    transport::{DynamicTransportError, streamable_http_client::StreamableHttpError},
};

const CLOSED: &str = "the connection closed";
/// rmcp reports an answer that was lost with its session as if the server had sent these errors.
const LOST_SESSION: [&str; 2] = ["Session expired", "streamable HTTP session was re-initialized"];
/// What a proxy on the official SDK answers when the server behind it does not.
const GATEWAY_TIMEOUT: ErrorCode = ErrorCode(-32001);
/// An HTTP error can come with a whole web page.
const MAX_CHARS: usize = 300;

pub(super) fn of_handshake(error: &ClientInitializeError) -> String {
    match error {
        ClientInitializeError::TransportError { error, .. } => of_transport(error).to_string(),
        ClientInitializeError::ConnectionClosed(_) => format!("{CLOSED} before it answered"),
        ClientInitializeError::JsonRpcError(error) => format!("it refused: {}", error.message),
        other => brief(other),
    }
}

/// The server's own refusal of a call, if that is what `error` is.
pub(super) fn refusal(error: &ServiceError) -> Option<&str> {
    let ServiceError::McpError(error) = error else { return None };
    let is_lost =
        error.code == GATEWAY_TIMEOUT || LOST_SESSION.iter().any(|m| error.message.starts_with(m));
    (!is_lost).then_some(&error.message)
}

pub(super) fn of_request(error: &ServiceError) -> ToolError {
    match error {
        ServiceError::TransportSend(error) => of_transport(error),
        ServiceError::McpError(error) => ToolError::Interrupted(brief(&error.message)),
        ServiceError::TransportClosed => ToolError::Interrupted(CLOSED.into()),
        ServiceError::ResponseTooLarge { max_line_length } => {
            ToolError::Interrupted(format!("its answer is over {} MiB", max_line_length >> 20))
        }
        other => ToolError::Interrupted(brief(other)),
    }
}

/// A request counts as not run only on proof; in any doubt it was interrupted.
fn of_transport(DynamicTransportError { error, .. }: &DynamicTransportError) -> ToolError {
    use StreamableHttpError::{AuthRequired, Client, HttpStatus, InsufficientScope};

    if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return ToolError::NotRun(CLOSED.into());
    }
    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(Client(error)) if error.is_connect() => {
            ToolError::NotRun(format!("it cannot be reached: {}", root_cause(error)))
        }
        Some(Client(error)) => ToolError::Interrupted(match error.status() {
            Some(status) => format!("it answered HTTP {status}"),
            None => root_cause(error),
        }),
        Some(AuthRequired(_) | InsufficientScope(_)) => {
            ToolError::NotRun("it refused our credentials; check token_env and headers".into())
        }
        Some(HttpStatus(error)) if error.status == 429 => {
            ToolError::NotRun("it is limiting our requests (HTTP 429)".into())
        }
        _ => ToolError::Interrupted(brief(error)),
    }
}

fn brief(error: &impl ToString) -> String {
    error.to_string().chars().take(MAX_CHARS).collect()
}
