//! The fold from A2A events to what the screen shows. It does no I/O and draws nothing.

mod parts;
mod prose;
mod snapshot;
#[cfg(test)]
mod tests;
mod transcript;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use protocol::extensions::{Activity, EntryRef, StatusDetails, SubState, TaskDetails, ToolSpan};
use protocol::{Message, Part, StreamResponse, TaskState, TaskStatusUpdateEvent, Text};
use tui_cards::Host;

use self::parts::Mode;
pub(crate) use self::prose::Prose;
pub(crate) use self::transcript::{Answer, Entry, Key, Origin, Transcript};

/// Rounds, tool calls and compactions, by their kind and id.
pub(crate) type Trace = IndexMap<(&'static str, Text), Activity>;

pub(crate) struct Conversation {
    /// Empty until there is a task.
    pub task_id: Text,
    pub state: TaskState,
    pub sub_state: Option<SubState>,
    pub details: TaskDetails,
    pub trace: Trace,
    pub transcript: Transcript,
    /// How many older entries the agent has and we have not.
    pub earlier: usize,
    /// Whether a snapshot named an entry that was too big for it.
    pub has_gap: bool,
    /// The messages and artifacts of this task that have been folded.
    seen: HashSet<EntryRef>,
    /// The parts of each artifact as a snapshot last had them, and their entries, until it is updated.
    merged: HashMap<Text, (Vec<Part>, Vec<Key>)>,
    /// Whether the agent is a tiny-harness, whose events say more than A2A requires.
    is_harness: bool,
    host: Arc<Host>,
}

impl Conversation {
    pub(crate) fn new(task_id: Text, host: Arc<Host>, is_harness: bool) -> Self {
        Self {
            task_id,
            state: TaskState::Unspecified,
            sub_state: None,
            details: TaskDetails::default(),
            trace: Trace::new(),
            transcript: Transcript::new(),
            earlier: 0,
            has_gap: false,
            seen: HashSet::new(),
            merged: HashMap::new(),
            is_harness,
            host,
        }
    }

    pub(crate) fn task(&self) -> Option<&Text> {
        Some(&self.task_id).filter(|id| !id.is_empty())
    }

    /// The task, if it can still be spoken to.
    pub(crate) fn open_task(&self) -> Option<&Text> {
        self.task().filter(|_| !self.state.is_terminal())
    }

    pub(crate) fn fold(&mut self, event: StreamResponse) {
        self.enter_task_of(&event);
        let was_terminal = self.state.is_terminal();
        match event {
            StreamResponse::Task(task) => self.merge(task),
            StreamResponse::Message(message) => _ = self.add_message(&message, Mode::Live),
            StreamResponse::StatusUpdate(update) => self.update_status(update),
            StreamResponse::ArtifactUpdate(update) => self.update_artifact(&update),
        }
        // Other agents end a task at each answer, and take its cards' actions in the next.
        if self.is_harness && self.state.is_terminal() && !was_terminal {
            let cards = self.transcript.values_mut().filter_map(Entry::card);
            cards.for_each(|card| card.set_read_only(true));
        }
    }

    /// Folds the first answer to a message of ours, which not every agent repeats to us.
    pub(crate) fn fold_accepted(&mut self, message: &Message, event: StreamResponse) {
        self.enter_task_of(&event);
        let is_repeated = matches!(&event, StreamResponse::Task(task)
            if task.history.iter().any(|its| its.message_id == message.message_id));
        if !is_repeated {
            self.add_message(message, Mode::Live);
        }
        self.fold(event);
    }

    /// Goes on under the task that `event` belongs to, and keeps what was said before.
    fn enter_task_of(&mut self, event: &StreamResponse) {
        // An agent that answers with a bare message has started no task, whatever id it gives.
        let is_bare = matches!(event, StreamResponse::Message(_));
        let Some(id) = event.task_id().filter(|id| !is_bare && **id != self.task_id) else {
            return;
        };
        let transcript = std::mem::take(&mut self.transcript);
        *self = Self { transcript, ..Self::new(id.clone(), self.host.clone(), self.is_harness) };
        if self.is_harness && !self.transcript.is_empty() {
            self.transcript.insert(self.key(Origin::Start), Entry::NewTask);
        }
    }

    fn update_status(
        &mut self,
        TaskStatusUpdateEvent { status, metadata, .. }: TaskStatusUpdateEvent,
    ) {
        match metadata.activity {
            Some(Activity::Message { message }) => _ = self.add_message(&message, Mode::Live),
            Some(span) => {
                if let Activity::Tool(tool) = &span {
                    self.add_tool(tool, Mode::Live);
                }
                self.trace.extend(traced(span));
            }
            None => {}
        }
        if let Some(message) = &status.message {
            self.add_message(message, Mode::Live);
        }
        self.set_state(status.state, metadata.status, metadata.task);
    }

    fn set_state(
        &mut self,
        state: TaskState,
        status: Option<StatusDetails>,
        details: Option<Box<TaskDetails>>,
    ) {
        self.state = state;
        let sub_state = status.map_or(self.sub_state, |status| status.sub_state);
        self.sub_state = sub_state.filter(|_| state == TaskState::InputRequired);
        if let Some(details) = details {
            self.details = *details;
        }
    }

    fn add_tool(&mut self, tool: &ToolSpan, mode: Mode) -> Key {
        let key = self.key(Origin::Tool(tool.id.clone()));
        if mode != Mode::Backfill || !self.transcript.contains_key(&key) {
            self.transcript.insert(key.clone(), Entry::Tool(tool.clone()));
        }
        key
    }

    fn key(&self, origin: Origin) -> Key {
        Key { task: self.task_id.clone(), origin }
    }
}

fn traced(span: Activity) -> Option<((&'static str, Text), Activity)> {
    let key = match &span {
        Activity::Tool(tool) => ("tool", tool.id.clone()),
        Activity::Round(round) => ("round", round.id.clone()),
        Activity::Compaction(compaction) => ("compaction", compaction.id.clone()),
        Activity::Message { .. } | Activity::Unknown => return None,
    };
    Some((key, span))
}

/// `STATE · sub-state`.
pub(crate) fn state_label(state: &str, sub_state: Option<SubState>) -> String {
    sub_state.map_or_else(|| state.to_owned(), |sub| format!("{state} · {}", sub.as_str()))
}
