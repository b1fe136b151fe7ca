//! What callers ask of the kernel, and why it may refuse.

use std::{sync::Arc, time::Duration};

use a2ui::Action;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    ContextId, Kind, MessageId, ParticipantId, ProposalId, TaskId,
    ports::{StoreError, ToolSpec},
};

const MAX_ID_BYTES: usize = 256;

/// Who is calling, as the binding that received the call has established it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    pub id: ParticipantId,
    pub kind: Kind,
    /// An anonymous member of the public.
    pub visitor: bool,
}

impl Caller {
    pub fn person(id: impl Into<ParticipantId>) -> Self {
        Self { id: id.into(), kind: Kind::Human, visitor: false }
    }
}

/// A message on its way to a task.
#[derive(Debug, Clone)]
pub struct Incoming {
    pub caller: Caller,
    pub id: MessageId,
    /// `None` starts a task.
    pub task: Option<TaskId>,
    pub context: Option<ContextId>,
    pub content: Content,
    pub display: Display,
    /// The data models that the client sent along, by surface id.
    pub data_models: Map<String, Value>,
    /// Tools that the sender's screen will run if the model calls them.
    pub client_tools: Vec<ToolSpec>,
    /// What its earlier calls came to. They count before the content.
    pub client_results: Vec<ClientResult>,
    /// What the sender's application wants the model to know along with a message.
    pub aside: Option<String>,
}

impl Incoming {
    /// A message with a new id, from a client that draws the basic catalog.
    pub fn new(caller: Caller, task: Option<TaskId>, content: Content) -> Self {
        Self {
            caller,
            id: uuid::Uuid::now_v7().to_string().into(),
            task,
            context: None,
            content,
            display: Display::Basic,
            data_models: Map::new(),
            client_tools: Vec::new(),
            client_results: Vec::new(),
            aside: None,
        }
    }

    /// Refuses what no task would take. The caller chooses the ids, and every store must keep them.
    pub fn check(&self) -> Result<(), Refusal> {
        let is_fit = |id: &str| (1..=MAX_ID_BYTES).contains(&id.len()) && !id.contains('\0');
        if !is_fit(self.id.as_str()) || self.context.as_ref().is_some_and(|it| !is_fit(it.as_str()))
        {
            let rule = format!(
                "messageId and contextId have 1 to {MAX_ID_BYTES} bytes, none of them zero"
            );
            return Err(Refusal::Invalid(rule));
        }
        match &self.content {
            Content::Text(text) if text.trim().is_empty() => {
                Err(Refusal::invalid("the message is empty"))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Clone)]
pub enum Content {
    Text(Arc<str>),
    /// A press on a card, and any text that came with it.
    Action(Arc<Action>, Option<Arc<str>>),
    /// Answers to proposals, from a binding that names them without their cards. All or none count.
    /// A message that only brings `client_results` has none.
    Verdicts(Vec<Verdict>),
    Complete,
}

#[derive(Debug, Clone)]
pub struct Verdict {
    pub proposal: ProposalId,
    pub approved: bool,
    pub edits: Option<Value>,
}

#[derive(Debug, Clone)]
pub struct ClientResult {
    pub call_id: String,
    pub content: String,
    pub is_error: bool,
}

/// What the sender's screen can draw.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Display {
    Text,
    #[default]
    Basic,
    Rich,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// Also the answer for a task that the caller is not on.
    #[error("there is no such task")]
    NotFound,
    #[error("this task has ended; start a new one")]
    Ended,
    #[error("a sub-task is still open; wait for it, or cancel the task")]
    SubTaskOpen,
    #[error("{0}")]
    Invalid(String),
    #[error("{reason}; try again in {} s", retry_after.as_secs_f64().ceil())]
    Limited { reason: String, retry_after: Duration },
    #[error("the agent is shutting down; try again in a moment")]
    Stopping,
    #[error("this stream fell too far behind; subscribe again")]
    FellBehind,
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Refusal {
    pub(crate) fn invalid(reason: impl ToString) -> Self {
        Self::Invalid(reason.to_string())
    }
}
