//! Why a call to an agent failed, in words that say what to do about it.

use std::time::Duration;

use crate::{Error, ErrorKind};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ClientError {
    #[error("cannot reach {url}: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("the connection to the agent dropped")]
    Dropped,
    #[error("the agent needs a valid token; pass one with --token ({0})")]
    Unauthorized(String),
    #[error("the agent refused access: {0}")]
    Forbidden(String),
    #[error("the agent is limiting requests: {message}{}", try_again(*.retry_after))]
    RateLimited { message: String, retry_after: Option<Duration> },
    #[error("{url} answered HTTP {status}: {message}")]
    Http { url: String, status: u16, message: String },
    /// The agent understood the call and refused it.
    #[error(transparent)]
    Refused(#[from] Error),
    #[error("the answer from {url} is not A2A 1.0: {cause}")]
    Invalid { url: String, cause: String },
    #[error(
        "the card at {given} sends calls to {named}, and a token goes only to the origin that it \
         was given for; connect to {named} if you trust it"
    )]
    ForeignOrigin { given: String, named: String },
    #[error("the {0} holds characters that an HTTP header cannot carry")]
    BadHeader(&'static str),
}

impl ClientError {
    /// The A2A error, if the agent answered with one.
    pub fn kind(&self) -> Option<ErrorKind> {
        match self {
            Self::Refused(error) => Some(error.kind),
            _ => None,
        }
    }

    /// Whether the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Unreachable { .. }
                | Self::Dropped
                | Self::RateLimited { .. }
                | Self::Http { status: 408 | 502..=504, .. }
        )
    }

    /// How long the agent asked us to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::RateLimited { retry_after, .. } => *retry_after,
            _ => None,
        }
    }
}

fn try_again(wait: Option<Duration>) -> String {
    wait.map(|wait| format!(" (try again in {} s)", wait.as_secs())).unwrap_or_default()
}
