//! The errors of A2A, and their form in each binding.

use serde_json::{Value, json};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

macro_rules! error_kinds {
    ($($kind:ident = $code:literal, $http:literal, $status:literal, $reason:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum ErrorKind {
            $($kind),*
        }

        impl ErrorKind {
            pub fn from_code(code: i64) -> Option<Self> {
                match code {
                    $($code => Some(Self::$kind),)*
                    _ => None,
                }
            }

            /// The JSON-RPC error code.
            pub fn code(self) -> i64 {
                match self { $(Self::$kind => $code),* }
            }

            /// The status in the HTTP+JSON binding.
            pub fn http_status(self) -> u16 {
                match self { $(Self::$kind => $http),* }
            }

            /// The name of the `google.rpc.Code`.
            pub fn status(self) -> &'static str {
                match self { $(Self::$kind => $status),* }
            }

            /// The `reason` of the `google.rpc.ErrorInfo`.
            pub fn reason(self) -> &'static str {
                match self { $(Self::$kind => $reason),* }
            }
        }
    };
}

error_kinds! {
    Parse = -32700, 400, "INVALID_ARGUMENT", "JSON_PARSE";
    InvalidRequest = -32600, 400, "INVALID_ARGUMENT", "INVALID_REQUEST";
    MethodNotFound = -32601, 404, "NOT_FOUND", "METHOD_NOT_FOUND";
    InvalidParams = -32602, 400, "INVALID_ARGUMENT", "INVALID_PARAMS";
    Internal = -32603, 500, "INTERNAL", "INTERNAL";
    TaskNotFound = -32001, 404, "NOT_FOUND", "TASK_NOT_FOUND";
    TaskNotCancelable = -32002, 400, "FAILED_PRECONDITION", "TASK_NOT_CANCELABLE";
    PushNotificationNotSupported = -32003, 400, "FAILED_PRECONDITION", "PUSH_NOTIFICATION_NOT_SUPPORTED";
    UnsupportedOperation = -32004, 400, "FAILED_PRECONDITION", "UNSUPPORTED_OPERATION";
    ContentTypeNotSupported = -32005, 400, "INVALID_ARGUMENT", "CONTENT_TYPE_NOT_SUPPORTED";
    InvalidAgentResponse = -32006, 500, "INTERNAL", "INVALID_AGENT_RESPONSE";
    ExtendedAgentCardNotConfigured = -32007, 400, "FAILED_PRECONDITION", "EXTENDED_AGENT_CARD_NOT_CONFIGURED";
    ExtensionSupportRequired = -32008, 400, "FAILED_PRECONDITION", "EXTENSION_SUPPORT_REQUIRED";
    VersionNotSupported = -32009, 400, "FAILED_PRECONDITION", "VERSION_NOT_SUPPORTED";
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The `error` member of a JSON-RPC response.
    pub(crate) fn to_jsonrpc(&self) -> Value {
        json!({ "code": self.kind.code(), "message": self.message, "data": self.details() })
    }

    /// The whole body of an HTTP+JSON response.
    pub fn to_http_json(&self) -> Value {
        json!({ "error": {
            "code": self.kind.http_status(),
            "status": self.kind.status(),
            "message": self.message,
            "details": self.details(),
        } })
    }

    fn details(&self) -> Value {
        json!([{
            "@type": "type.googleapis.com/google.rpc.ErrorInfo",
            "reason": self.kind.reason(),
            "domain": "a2a-protocol.org",
        }])
    }
}
