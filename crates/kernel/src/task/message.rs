//! What people and the agent say to each other.

use std::sync::Arc;

use a2ui::Action;
use serde::{Deserialize, Serialize};

use crate::{
    MessageId, ParticipantId,
    ports::{Citation, ModelError, ModelErrorKind},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub body: Body,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Text {
        from: ParticipantId,
        text: Arc<str>,
    },
    Action {
        from: ParticipantId,
        action: Arc<Action>,
        text: Option<Arc<str>>,
    },
    /// The end of a turn. It repeats the text of the reply numbered `reply`.
    Answer {
        text: Arc<str>,
        reply: u32,
        citations: Vec<Citation>,
    },
    /// The harness speaking for itself.
    Notice {
        text: Arc<str>,
        error: Option<FailureCode>,
    },
}

impl Message {
    pub fn sender(&self) -> Option<&ParticipantId> {
        match &self.body {
            Body::Text { from, .. } | Body::Action { from, .. } => Some(from),
            Body::Answer { .. } | Body::Notice { .. } => None,
        }
    }

    pub fn text(&self) -> Option<&Arc<str>> {
        match &self.body {
            Body::Text { text, .. } | Body::Answer { text, .. } | Body::Notice { text, .. } => {
                Some(text)
            }
            Body::Action { text, .. } => text.as_ref(),
        }
    }
}

/// Why a turn ended without an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Failure {
    pub code: FailureCode,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    ModelUnauthorized,
    ModelRateLimited,
    ModelRefused,
    ModelUnavailable,
    ContextOverflow,
    EmptyAnswer,
    RoundLimit,
    TokenLimit,
    DailyLimit,
    Deadline,
    InvalidCommand,
    ToolFailed,
    RemoteFailed,
}

impl FailureCode {
    /// The code as it is stored and sent, such as `round_limit`.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub(crate) fn because(self, message: impl Into<String>) -> Failure {
        Failure { code: self, message: message.into() }
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        let code = match error.kind {
            ModelErrorKind::Unauthorized => FailureCode::ModelUnauthorized,
            ModelErrorKind::RateLimited => FailureCode::ModelRateLimited,
            ModelErrorKind::ContextOverflow => FailureCode::ContextOverflow,
            ModelErrorKind::Refused => FailureCode::ModelRefused,
            ModelErrorKind::Unavailable => FailureCode::ModelUnavailable,
        };
        code.because(error.message)
    }
}
