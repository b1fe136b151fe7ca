//! A task: the pure fold of its events.

mod apply;
mod configuration;
mod details;
mod event;
mod family;
mod history;
mod memory;
mod message;
mod plan;
mod proposal;
mod question;
mod shelf;
mod snapshot;
mod trace;
mod transcript;

use std::sync::Arc;

use a2ui::Surface;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{
    configuration::Configuration,
    details::{Details, Kind, Lifecycle, Participant, Role, State, Status},
    event::{Batch, Event, Heard, Mandate, Origin, Read},
    family::SubTask,
    memory::Guarded,
    message::{Body, FailureCode, Message},
    plan::{Plan, Step, StepState},
    proposal::{Proposal, Stage},
    question::Question,
    snapshot::Snapshot,
    trace::{Trace, TraceKind, TraceState},
    transcript::{Entry, EntryId},
};
pub(crate) use self::{
    family::{Brief, Remote},
    history::History,
    memory::{Memory, Private, Urgency, narrowed, size_of_item},
    message::Failure,
    shelf::Shelf,
    trace::Traces,
    transcript::{RECENT, Transcript},
};
use crate::{
    ContextId, Display, NodeId, ParticipantId, TaskId,
    ports::{Effort, Listing, Passage, RemoteState, ToolCall, ToolOutput, ToolSpec},
};

/// How much of a task's tool results and passages stays at hand when the rest is archived.
const RESULT_BYTES_AT_HAND: usize = 256 << 10;
const PASSAGES_AT_HAND: usize = 200;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub id: TaskId,
    /// The number of batches in the log; 0 for a task that does not exist.
    pub version: u64,
    pub context: ContextId,
    pub details: Arc<Details>,
    /// Goes up whenever the participants change.
    pub roster: u32,
    pub status: Status,
    pub owner: Option<NodeId>,
    pub ending: Option<State>,

    pub transcript: Transcript,
    pub traces: Traces,
    /// What the agent last said, until the status changes, a participant speaks or a round starts.
    pub last_word: Option<Arc<Message>>,

    pub memory: Memory,
    pub configuration: Option<Arc<Configuration>>,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    /// What the sender of the message that began the turn can draw, and what the newest one's can.
    pub display: Display,
    pub next_display: Display,
    pub turn: Option<Turn>,
    /// How many turns and rounds the task has started.
    pub turns: u32,
    pub rounds: u32,
    /// The tokens spent and sub-tasks started since a participant last acted.
    pub spent: u64,
    pub spawned: usize,
    /// Who the model last heard from, and whose daily allowance the tokens therefore come from.
    pub speaker: ParticipantId,
    pub payer: ParticipantId,

    pub reads: Vec<Arc<Read>>,
    pub client_tools: Vec<ToolSpec>,
    pub client_calls: Vec<ToolCall>,
    pub handles: u32,
    pub results: Shelf<u32, ToolOutput>,
    /// The provenance index: every passage retrieved, by the number that cites it.
    pub passages: Shelf<u32, Passage>,
    /// The open ones, and the settled ones whose cards are at hand.
    pub proposals: Vec<Arc<Proposal>>,
    pub questions: Vec<Arc<Question>>,

    pub sub_tasks: Vec<SubTask>,
    pub mandate: Option<Mandate>,
    pub remote: Option<Remote>,
    /// The version of the newest change that the parent has not been told of.
    pub unreported: Option<u64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// The rounds that have finished, or are running.
    pub round: u32,
    /// How many rounds the task had started before it.
    pub since: u32,
    /// It began with the results of an earlier turn's calls.
    pub is_resumed: bool,
    pub phase: Phase,
    /// The tool of every call that the model has made.
    pub calls: Vec<String>,
    /// The history has been compacted since the last round that finished.
    pub compacted: bool,
    /// The last round asked a question, so the turn ends with it.
    pub asked: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    #[default]
    BetweenRounds,
    InRound,
    Compacting {
        items: usize,
    },
}

/// What an event changed that watchers can see.
#[derive(Debug)]
pub(crate) enum Change {
    Message(Arc<Message>),
    /// A round has ended, perhaps with no text.
    Reply {
        number: u32,
        text: Arc<str>,
    },
    Card(Arc<Surface>),
    CardUpdated(Vec<a2ui::Message>),
    /// `is_known`: every watcher has the card.
    CardDeleted {
        id: String,
        is_known: bool,
    },
    Trace(Arc<Trace>),
    Details,
    Status,
}

impl Task {
    /// A task before its first event.
    pub(crate) fn unborn(id: TaskId) -> Self {
        Self {
            id,
            version: 0,
            context: "".into(),
            details: Arc::default(),
            roster: 1,
            status: Status::default(),
            owner: None,
            ending: None,
            transcript: Transcript::default(),
            traces: Traces::default(),
            last_word: None,
            memory: Memory::default(),
            configuration: None,
            model: None,
            effort: None,
            display: Display::default(),
            next_display: Display::default(),
            turn: None,
            turns: 0,
            rounds: 0,
            spent: 0,
            spawned: 0,
            speaker: "".into(),
            payer: "".into(),
            reads: Vec::new(),
            client_tools: Vec::new(),
            client_calls: Vec::new(),
            handles: 0,
            results: Shelf::default(),
            passages: Shelf::default(),
            proposals: Vec::new(),
            questions: Vec::new(),
            sub_tasks: Vec::new(),
            mandate: None,
            remote: None,
            unreported: None,
        }
    }

    pub(crate) fn phase(&self) -> Option<Phase> {
        self.turn.as_ref().map(|turn| turn.phase)
    }

    /// The proposals that this task would run itself, as opposed to its sub-tasks'.
    pub(crate) fn own_proposals(&self, stage: Stage) -> impl Iterator<Item = &Arc<Proposal>> {
        self.proposals.iter().filter(move |proposal| proposal.is_own() && proposal.stage == stage)
    }

    /// A retrieved passage, while everyone on the task may read it.
    pub(crate) fn passage(&self, n: u32) -> Option<&Arc<Passage>> {
        self.passages.get(&n).filter(|passage| self.details.may_read(passage.readers.as_deref()))
    }

    /// The state that the facts add up to.
    pub(crate) fn state(&self) -> State {
        let is_busy = self.turn.is_some()
            || self.memory.wants_model() && self.remote.is_none() && self.ending.is_none()
            || !self.reads.is_empty()
            || self.sub_tasks.iter().any(|sub_task| sub_task.roster == 0)
            || self.proposals.iter().any(|proposal| proposal.stage.is_under_way());
        if let Some(end) = self.ending {
            let waits = is_busy || !self.sub_tasks.is_empty() || self.has_remote_work();
            return if waits { State::Working } else { end };
        }
        if is_busy {
            State::Working
        } else if self.proposals.iter().any(|proposal| proposal.stage == Stage::Pending)
            || self.questions.iter().any(|question| question.link.is_some())
        {
            State::AwaitingConfirmation
        } else if !self.questions.is_empty() || !self.client_calls.is_empty() {
            State::AwaitingAnswer
        } else if self.has_remote_work()
            || self.details.lifecycle == Lifecycle::Delegated && !self.sub_tasks.is_empty()
        {
            State::Working
        } else {
            State::AwaitingMessage
        }
    }

    pub(crate) fn has_remote_work(&self) -> bool {
        self.remote.as_ref().is_some_and(|remote| {
            use RemoteState::{Answered, Canceled, Failed};
            !matches!(remote.state, Answered { .. } | Failed { .. } | Canceled)
        })
    }

    /// Whether some node must be running effects for this task.
    pub(crate) fn needs_owner(&self) -> bool {
        let is_ending = self.ending.is_some();
        self.turn.is_some()
            || !self.reads.is_empty()
            || self.proposals.iter().any(|it| it.is_own() && it.stage.is_under_way())
            || self.sub_tasks.iter().any(|sub_task| is_ending || sub_task.roster < self.roster)
            || self.unreported.is_some()
            || self.has_remote_work()
    }

    /// When somebody must look at the task: at once if its owner were to die.
    pub(crate) fn wake_at(&self) -> Option<Timestamp> {
        if self.owner.is_some() {
            return Some(Timestamp::UNIX_EPOCH);
        }
        self.next_expiry()
    }

    pub(crate) fn next_expiry(&self) -> Option<Timestamp> {
        self.own_proposals(Stage::Pending).map(|proposal| proposal.expires_at).min()
    }

    pub(crate) fn listing(&self) -> Listing {
        Listing {
            task: self.id,
            context: self.context.clone(),
            state: self.status.state,
            updated: self.status.at,
            details: self.details.clone(),
        }
    }

    /// Whether something that is only in the log was asked for. See [`Shelf`].
    pub(crate) fn missed_archive(&self) -> bool {
        self.transcript.cards.missed() || self.results.missed() || self.passages.missed()
    }

    /// Leaves what is old to the log.
    pub(crate) fn archive(&mut self) {
        let awaited = self.awaited_cards();
        self.transcript.archive(|id| awaited.iter().any(|card| card == id));
        if self.unreported.is_none() {
            let cards = &self.transcript.cards;
            let is_at_hand = |id: String| cards.at_hand().any(|(card, _)| *card == id);
            self.proposals.retain(|proposal| is_at_hand(proposal.surface_id()));
        }
        let mut room = RESULT_BYTES_AT_HAND;
        self.results.archive(|_, output| {
            let left = a2ui::room_after_json(output, room);
            room = left.unwrap_or(0);
            left.is_some()
        });
        let oldest = self.passages.len().saturating_sub(PASSAGES_AT_HAND);
        self.passages.archive(|n, _| *n as usize > oldest);
    }

    /// The cards that a person has yet to answer, or to see the outcome of.
    fn awaited_cards(&self) -> Vec<String> {
        let proposals = self.proposals.iter().filter(|proposal| proposal.stage.is_open());
        let questions = self.questions.iter().map(|question| question.id.clone());
        proposals.map(|proposal| proposal.surface_id()).chain(questions).collect()
    }
}
