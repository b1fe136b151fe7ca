//! A task as its participants see it at one moment.

use std::sync::Arc;

use super::{Details, Entry, Proposal, Question, Status, Task, Trace};
use crate::{ContextId, ParticipantId, TaskId, ports::ToolCall};

#[derive(Debug, Clone, PartialEq)]
pub struct Snapshot {
    pub id: TaskId,
    pub context: ContextId,
    /// The number of batches in the task's log.
    pub version: u64,
    pub status: Status,
    pub details: Arc<Details>,
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// How many older entries are left out.
    pub earlier: u64,
    pub trace: Vec<Arc<Trace>>,
    /// The open proposals, and at least those whose cards are in `entries`.
    pub proposals: Vec<Arc<Proposal>>,
    pub questions: Vec<Arc<Question>>,
    /// The calls to the client's tools that have no result yet.
    pub client_calls: Vec<ToolCall>,
    /// Who may read all that the model has been given; `None` is everyone.
    pub readers: Option<Vec<ParticipantId>>,
    /// The tokens used since a participant last acted, or by a sub-task in all.
    pub spent: u64,
}

impl Task {
    /// The newest `count` entries at hand, and every card that awaits a person.
    pub(crate) fn snapshot(&self, count: usize) -> Snapshot {
        let awaited = self.awaited_cards();
        let (entries, earlier) =
            self.transcript.entries(count, |id| awaited.iter().any(|card| card == id));
        Snapshot {
            id: self.id,
            context: self.context.clone(),
            version: self.version,
            status: self.status.clone(),
            details: self.details.clone(),
            entries,
            earlier,
            trace: self.traces.all(),
            proposals: self.proposals.clone(),
            questions: self.questions.clone(),
            client_calls: self.client_calls.clone(),
            readers: self.memory.readers(),
            spent: self.spent,
        }
    }
}
