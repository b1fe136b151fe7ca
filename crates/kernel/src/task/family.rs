//! What parents, sub-tasks and remote agents know of each other.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Details, Lifecycle, Mandate, Origin, Task};
use crate::{
    Display, MessageId, ParticipantId, TaskId,
    ports::{Delegation, RemoteState},
    text::clip,
};

/// A sub-task that is still open, as its parent knows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubTask {
    pub id: TaskId,
    pub name: String,
    pub goal: String,
    pub mandate: Mandate,
    /// The revision of the participants that it was last told; 0 until it exists.
    pub roster: u32,
    /// The version of its newest report, and the tokens that it had spent by then.
    pub version: u64,
    pub spent: u64,
}

/// From a parent: all that a sub-task needs to start, or to keep up with the participants.
#[derive(Debug, Clone)]
pub(crate) struct Brief {
    pub origin: Arc<Origin>,
    pub goal: Arc<str>,
    pub speaker: ParticipantId,
    pub display: Display,
}

/// The remote task that does a sub-task's work.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Remote {
    pub agent: String,
    pub task: Option<String>,
    pub state: RemoteState,
    /// The messages that the agent has yet to acknowledge, oldest first.
    pub outbox: Vec<(MessageId, String)>,
    /// How many it has acknowledged.
    pub sent: usize,
}

impl Remote {
    /// Counts the message that is being delivered, or else the last one that was.
    pub(crate) fn exchange(&self) -> usize {
        self.sent + usize::from(!self.outbox.is_empty())
    }

    pub(crate) fn delegation(&self) -> Delegation {
        Delegation { remote_task: self.task.clone(), message: self.outbox.first().cloned() }
    }
}

impl Task {
    pub(crate) fn brief(&self, sub_task: &SubTask) -> Brief {
        let details = Details {
            name: sub_task.name.clone(),
            goal: clip(&sub_task.goal, 2_000).into_owned(),
            lifecycle: Lifecycle::Delegated,
            participants: self.details.participants.clone(),
            parent: Some(self.id),
            ..Details::default()
        };
        let origin = Origin {
            context: self.context.clone(),
            details: details.into(),
            inherited: None,
            mandate: Some(sub_task.mandate.clone()),
        };
        Brief {
            origin: origin.into(),
            goal: sub_task.goal.as_str().into(),
            speaker: self.speaker.clone(),
            display: self.display,
        }
    }
}
