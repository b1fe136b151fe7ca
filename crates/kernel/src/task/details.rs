//! What a task is about, who is on it, and where it stands.

use std::{fmt, sync::Arc};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Message, Plan};
use crate::{ParticipantId, TaskId};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub name: String,
    pub goal: String,
    pub lifecycle: Lifecycle,
    pub participants: Vec<Participant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<TaskId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sub_tasks: Vec<(TaskId, State)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
}

impl Details {
    pub fn participant(&self, id: &ParticipantId) -> Option<&Participant> {
        self.participants.iter().find(|participant| participant.id == *id)
    }

    pub(crate) fn is_started_by(&self, id: &ParticipantId) -> bool {
        self.participants.first().is_some_and(|creator| creator.id == *id)
    }

    pub(crate) fn audience(&self) -> Vec<ParticipantId> {
        self.participants.iter().map(|participant| participant.id.clone()).collect()
    }

    /// Whether everyone on the task is among `readers`, where `None` is everybody.
    pub(crate) fn may_read(&self, readers: Option<&[ParticipantId]>) -> bool {
        readers.is_none_or(|readers| self.participants.iter().all(|one| readers.contains(&one.id)))
    }

    pub(crate) fn has_visitor(&self) -> bool {
        self.participants.iter().any(|participant| participant.visitor)
    }
}

/// When a task ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lifecycle {
    /// It stays open until somebody completes or cancels it.
    #[default]
    Conversation,
    /// It completes with its first full answer.
    Delegated,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Participant {
    pub id: ParticipantId,
    pub kind: Kind,
    pub role: Role,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub visitor: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Human,
    /// It can never confirm a write.
    Agent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Reporter,
    Assignee,
    /// Can only read.
    Watcher,
    Admin,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Reporter, Self::Assignee, Self::Watcher, Self::Admin];

    pub fn name(self) -> &'static str {
        match self {
            Self::Reporter => "reporter",
            Self::Assignee => "assignee",
            Self::Watcher => "watcher",
            Self::Admin => "admin",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Working,
    AwaitingMessage,
    AwaitingAnswer,
    AwaitingConfirmation,
    Completed,
    Canceled,
    Failed,
}

impl State {
    pub const ALL: [Self; 7] = [
        Self::Working,
        Self::AwaitingMessage,
        Self::AwaitingAnswer,
        Self::AwaitingConfirmation,
        Self::Completed,
        Self::Canceled,
        Self::Failed,
    ];

    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Completed | Self::Canceled | Self::Failed)
    }

    /// Parked or terminal: the caller's turn to act.
    pub fn is_at_rest(self) -> bool {
        self != Self::Working
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::AwaitingMessage => "awaiting-next-message",
            Self::AwaitingAnswer => "awaiting-answer",
            Self::AwaitingConfirmation => "awaiting-confirmation",
            Self::Completed => "completed",
            Self::Canceled => "canceled",
            Self::Failed => "failed",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub state: State,
    /// What the agent said as the task came to rest.
    pub message: Option<Arc<Message>>,
    pub at: Timestamp,
}
