//! The task and status extensions: a task's goal, people, plan, relatives and sub-state.

use serde::{Deserialize, Serialize};

use crate::Text;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskDetails {
    pub name: Text,
    pub goal: Text,
    pub description: Text,
    pub acceptance_criteria: Vec<Criterion>,
    pub participants: Vec<Participant>,
    pub parent_tasks: Vec<TaskRef>,
    pub sub_tasks: Vec<TaskRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Lifecycle>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Criterion {
    pub text: Text,
    pub met: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Participant {
    pub id: Text,
    pub kind: ParticipantKind,
    pub role: ParticipantRole,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskRef {
    pub task_id: Text,
    /// A [`TaskState::label`](crate::TaskState::label).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sub_state: Option<SubState>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub id: Text,
    pub name: Text,
    pub description: Text,
    pub depends_on: Vec<Text>,
    pub state: StepState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Text>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatusDetails {
    /// Set while the task is INPUT_REQUIRED.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sub_state: Option<SubState>,
}

/// Declares enums whose values are words on the wire.
macro_rules! words {
    ($($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$note])* #[serde(rename = $word)] $variant),*
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),* }
            }
        }
    )*};
}

words! {
    /// What a parked task waits for.
    SubState {
        AwaitingNextMessage = "awaiting-next-message",
        AwaitingAnswer = "awaiting-answer",
        AwaitingConfirmation = "awaiting-confirmation",
    }

    Lifecycle { Conversation = "conversation", Delegated = "delegated" }

    ParticipantKind { Human = "human", Agent = "agent" }

    ParticipantRole {
        Reporter = "reporter",
        Assignee = "assignee",
        Watcher = "watcher",
        Admin = "admin",
    }

    #[derive(Default)]
    StepState { #[default] Pending = "pending", Active = "active", Done = "done", Failed = "failed" }

    /// How far a round, a tool call or a compaction has come.
    #[derive(Default)]
    Progress { #[default] Running = "running", Proposed = "proposed", Done = "done", Failed = "failed" }
}
