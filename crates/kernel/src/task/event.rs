//! The facts that make up a task's log. Their JSON is the stored format: add to it, change nothing.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Configuration, Details, FailureCode, Guarded, Message, Participant, Plan, Proposal, Question,
    State, SubTask,
};
use crate::{
    ContextId, Display, NodeId, ParticipantId, TaskId,
    ports::{
        Arguments, Citation, Effort, Output, RemoteReport, ToolCall, ToolOutput, ToolResult,
        ToolSpec, Usage,
    },
};

/// The events of one commit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub at: Timestamp,
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Created(Arc<Origin>),
    /// Only this node runs the task's effects, until it lets go or dies.
    Claimed(NodeId),
    Released,
    Joined(Participant),
    OptionsChanged {
        model: Option<String>,
        effort: Option<Effort>,
    },
    /// A message that the model does not hear came from a screen that draws differently.
    DisplayChanged(Display),
    /// A participant asked for work by command, so the budget starts again.
    AllowanceRenewed,
    StatusChanged(State),
    /// The task takes this terminal state once its writes and sub-tasks have ended.
    EndRequested(State),

    /// `heard` is absent for a message that the harness handles without the model.
    MessageReceived {
        message: Arc<Message>,
        heard: Option<Heard>,
    },
    /// The harness tells the people something.
    Noticed {
        text: Arc<str>,
        error: Option<FailureCode>,
    },
    /// The harness tells the model something, at once or when it is next called.
    Noted {
        text: Arc<str>,
        wakes: bool,
        /// The passages that it cites.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        citations: Vec<Citation>,
        /// Who may read it; `None` is everyone.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        readers: Option<Vec<ParticipantId>>,
    },
    /// The newest reply is the turn's answer.
    Answered {
        citations: Vec<Citation>,
    },
    Drawn(Vec<a2ui::Message>),

    TurnStarted,
    TurnEnded,
    RoundStarted,
    /// What the round that ends next was given, if it differs from the round before.
    Configured(Arc<Configuration>),
    RoundFinished {
        output: Arc<Output>,
        usage: Usage,
        first_token_ms: Option<u64>,
    },
    /// The round ended early, after writing `text` and costing about `tokens`.
    RoundCut {
        text: Arc<str>,
        tokens: u64,
    },
    /// The oldest `items` of the model's history are being summarised.
    CompactionStarted {
        items: usize,
    },
    Compacted {
        summary: Arc<str>,
        usage: Usage,
    },

    ReadStarted(Arc<Read>),
    ClientToolsOffered(Vec<ToolSpec>),
    /// The model has called one of the client's tools.
    ClientCalled(ToolCall),
    CallFinished {
        result: ToolResult,
        /// The whole output, under the handle by which `show` names it.
        kept: Option<(u32, Arc<ToolOutput>)>,
        /// Who may read the result; `None` is everyone.
        readers: Option<Vec<ParticipantId>>,
    },
    /// A proposal as it stands after being made, answered, started or settled.
    ProposalRecorded(Arc<Proposal>),
    Asked(Arc<Question>),
    QuestionClosed {
        id: String,
        answer: Option<String>,
    },
    PlanChanged(Plan),

    SubTaskSpawned(SubTask),
    /// The sub-task exists, and knows the participants of this revision.
    SubTaskBriefed {
        id: TaskId,
        roster: u32,
    },
    SubTaskReported {
        id: TaskId,
        version: u64,
        state: State,
        spent: u64,
    },
    /// The parent knows this task as it was at `version`.
    Reported {
        version: u64,
    },
    RemoteReported(RemoteReport),
}

impl Event {
    /// What the event cost.
    pub fn tokens(&self) -> u64 {
        match self {
            Self::RoundFinished { usage, .. } | Self::Compacted { usage, .. } => usage.total(),
            Self::RoundCut { tokens, .. } => *tokens,
            _ => 0,
        }
    }
}

/// How a task came to be.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub context: ContextId,
    pub details: Arc<Details>,
    /// The recent text of the conversation that this task continues.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inherited: Option<Guarded>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mandate: Option<Mandate>,
}

/// What a parent gives to a sub-task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mandate {
    pub depth: u32,
    /// Its share of the parent's tokens.
    pub allowance: u64,
    /// The remote agent that does the work, in place of our model.
    pub agent: Option<String>,
}

/// What goes to the model along with a message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heard {
    pub display: Display,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside: Option<String>,
}

/// A call that changes nothing, so it can be run again after a crash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Read {
    pub call_id: String,
    pub tool: String,
    pub arguments: Arguments,
    /// Reserved when the call starts, so that handles follow the order of the calls.
    pub handle: Option<u32>,
}
