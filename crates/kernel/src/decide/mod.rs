//! The rules: from a task and a command to the events that follow. No I/O, and time is an argument.

mod calls;
mod cards;
mod citations;
mod client_tools;
mod commands;
mod ending;
mod gate;
mod questions;
mod reads;
mod send;
mod sub_tasks;
mod turn;

use std::sync::Arc;

use jiff::Timestamp;

pub use self::commands::{SlashCommand, is_reserved_name};
pub(crate) use self::{
    commands::{may_name_a_late_tool, slash_commands},
    reads::Found,
    send::{Sending, origin},
    turn::RoundOutcome,
};
use crate::{
    Caller, Content, Event, FailureCode, ProposalId, Refusal, Snapshot, Stage, State, TaskId,
    ports::{RemoteReport, ToolError, ToolOutput, Usage},
    setup::Setup,
    task::{Brief, Change, Failure, Task},
    toolbox::{Access, Toolbox},
};

#[derive(Debug)]
pub(crate) enum Command {
    Send(Box<Sending>),
    /// `None` is the task's parent.
    Cancel(Option<Caller>),
    /// Time has passed, or the task is new to this node.
    Wake,
    RoundEnded {
        round: u32,
        outcome: RoundOutcome,
    },
    Summarised(Result<(Arc<str>, Usage), Failure>),
    DeadlinePassed {
        turn: u32,
    },
    ReadEnded {
        call_id: String,
        found: Result<Found, String>,
    },
    WriteEnded {
        id: ProposalId,
        outcome: Result<Arc<ToolOutput>, ToolError>,
    },
    Brief(Brief),
    Briefed {
        id: TaskId,
        roster: u32,
    },
    Report(Arc<Snapshot>),
    /// The sub-task is no longer in the store.
    SubTaskLost(TaskId),
    Reported {
        version: u64,
    },
    RemoteReport {
        exchange: usize,
        report: RemoteReport,
    },
}

impl Command {
    /// Whether it is the outcome of an effect, which counts only on the node that owns the task.
    fn is_outcome(&self) -> bool {
        !matches!(
            self,
            Self::Send(_) | Self::Cancel(_) | Self::Wake | Self::Brief(_) | Self::Report(_)
        )
    }
}

#[derive(Debug)]
pub(crate) enum Rejection {
    Refused(Refusal),
    /// The message answers these sub-tasks, which must have it first.
    Forward(Vec<(TaskId, Content)>),
    /// This task accepted the same message before.
    Duplicate(TaskId),
}

impl Rejection {
    pub(crate) fn is_about_the_message(&self) -> bool {
        !matches!(self, Self::Refused(Refusal::Store(_) | Refusal::Stopping))
    }
}

impl From<Rejection> for Refusal {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::Refused(refusal) => refusal,
            Rejection::Forward(_) | Rejection::Duplicate(_) => {
                Self::invalid("the task changed meanwhile; send the message again")
            }
        }
    }
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// One batch in the making. Each event is applied as it is emitted, so a rule sees all before it.
pub(crate) struct Decision<'a> {
    task: &'a mut Task,
    setup: &'a Setup,
    now: Timestamp,
    /// What the running round has written so far.
    live_text: &'a str,
    pub events: Vec<Event>,
    pub changes: Vec<Change>,
}

impl<'a> Decision<'a> {
    pub(crate) fn new(
        task: &'a mut Task,
        setup: &'a Setup,
        now: Timestamp,
        live_text: &'a str,
    ) -> Self {
        Self { task, setup, now, live_text, events: Vec::new(), changes: Vec::new() }
    }

    /// Handles `command`. Only a node that `may_own` the task also moves its work on.
    ///
    /// Events can stand beside a rejection: a late confirmation is refused, and its proposal expires.
    pub(crate) fn run(&mut self, command: &Command, may_own: bool) -> Result<(), Rejection> {
        let node = self.setup.ports.store.node();
        let is_stale = command.is_outcome() && self.task.owner != Some(node);
        let result = if is_stale { Ok(()) } else { self.handle(command) };
        if self.task.version == 0 && (result.is_err() || self.events.is_empty()) {
            self.events.clear();
            return result.and(Err(Refusal::NotFound.into()));
        }
        if may_own {
            self.advance();
        }
        self.settle();
        match (may_own, self.task.needs_owner(), self.task.owner) {
            (true, true, owner) if owner != Some(node) => self.emit(Event::Claimed(node)),
            (true, false, Some(_)) => self.emit(Event::Released),
            _ => {}
        }
        result
    }

    fn handle(&mut self, command: &Command) -> Result<(), Rejection> {
        match command {
            Command::Send(sending) => self.send(sending)?,
            Command::Cancel(caller) => self.cancel(caller.as_ref())?,
            Command::Wake => {}
            Command::RoundEnded { round, outcome } => self.round_ended(*round, outcome),
            Command::Summarised(outcome) => self.summarised(outcome),
            Command::DeadlinePassed { turn } => self.deadline_passed(*turn),
            Command::ReadEnded { call_id, found } => self.read_ended(call_id, found),
            Command::WriteEnded { id, outcome } => self.write_ended(*id, outcome),
            Command::Brief(brief) => self.take_brief(brief),
            Command::Briefed { id, roster } => {
                self.emit(Event::SubTaskBriefed { id: *id, roster: *roster });
            }
            Command::Report(report) => self.take_report(report),
            Command::SubTaskLost(id) => self.forget_sub_task(*id),
            Command::Reported { version } => self.emit(Event::Reported { version: *version }),
            Command::RemoteReport { exchange, report } => {
                self.take_remote_report(*exchange, report)
            }
        }
        Ok(())
    }

    /// Does all that can be done without waiting for anything.
    fn advance(&mut self) {
        self.expire_proposals();
        self.start_writes();
        while self.task.ending.is_none() && self.task.remote.is_none() && self.step_turn() {}
        if self.task.ending.is_some() {
            self.wind_down();
        }
    }

    /// Brings the status in line with the facts.
    fn settle(&mut self) {
        let (state, before) = (self.task.state(), self.task.status.state);
        if state == State::AwaitingConfirmation && before != state && self.task.last_word.is_none()
        {
            let pending = self.task.proposals.iter().filter(|it| it.stage == Stage::Pending);
            let titles: Vec<_> = pending.map(|proposal| proposal.title.as_str()).collect();
            if !titles.is_empty() {
                self.notice(format!("Waiting for confirmation: {}.", titles.join(", ")));
            }
        }
        let has_news = state.is_at_rest() && self.task.last_word.is_some();
        if !before.is_terminal() && (state != before || has_news) {
            self.emit(Event::StatusChanged(state));
        }
    }

    fn emit(&mut self, event: Event) {
        self.task.apply(self.now, &event, &mut self.changes);
        self.events.push(event);
    }

    fn notice(&mut self, text: impl Into<Arc<str>>) {
        self.emit(Event::Noticed { text: text.into(), error: None });
    }

    /// Tells the model something when it is next called.
    fn note(&mut self, text: String) {
        self.emit(Event::Noted {
            text: text.into(),
            wakes: false,
            citations: Vec::new(),
            readers: None,
        });
    }

    fn complain(&mut self, code: FailureCode, text: impl Into<Arc<str>>) {
        self.emit(Event::Noticed { text: text.into(), error: Some(code) });
    }

    fn toolbox(&self) -> Arc<Toolbox> {
        self.setup.toolbox(Access::of(self.setup, self.task))
    }
}
