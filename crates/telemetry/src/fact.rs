//! What a commit says that an operator would want to know.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use kernel::{
    Event, FailureCode, ParticipantId, ProposalId, Stage, State, TaskId, Trace, TraceKind,
    TraceState,
    ports::{Committed, Usage},
};
use parking_lot::Mutex;

const MAX_NAME_BYTES: usize = 128;

pub(crate) enum Fact<'a> {
    Created {
        by: Option<&'a ParticipantId>,
    },
    Moved(State),
    /// Model rounds and compactions cost them.
    Tokens(Usage),
    Step(Step<'a>),
    Turn {
        number: u32,
        took: Duration,
        failure: Option<FailureCode>,
    },
    /// What the people on the task were told, and why.
    Failure {
        code: FailureCode,
        cause: &'a str,
    },
    Write {
        id: ProposalId,
        tool: &'a str,
        stage: Stage,
        by: Option<&'a ParticipantId>,
    },
}

/// A piece of work that has ended.
pub(crate) struct Step<'a> {
    pub work: Work<'a>,
    /// The turn that was running. A command or a confirmed write runs outside any.
    pub turn: Option<u32>,
    pub took: Duration,
    pub has_failed: bool,
}

pub(crate) enum Work<'a> {
    Round {
        first_token_ms: Option<u64>,
        usage: Option<Usage>,
    },
    Compaction,
    /// `has_run` is false for a call that was refused, whose name the model may have made up.
    Call {
        id: &'a str,
        tool: &'a str,
        has_run: bool,
    },
}

/// Remembers when each running turn began on this node, which no later commit says.
#[derive(Default)]
pub(crate) struct Reader(Mutex<HashMap<TaskId, (u32, Timestamp)>>);

impl Reader {
    pub(crate) fn read(&self, commit: &Committed, mut tell: impl FnMut(Fact)) {
        let (events, now) = (&commit.batch.events, commit.batch.at);
        let started = events.iter().filter(|event| matches!(event, Event::TurnStarted)).count();
        let mut number = commit.turn.saturating_sub(started as u32);
        let mut running = self.0.lock().remove(&commit.task).filter(|turn| turn.0 == number);

        let turn = running.map(|turn| turn.0);
        for step in commit.traces.iter().filter_map(|trace| step(trace, turn, now)) {
            tell(Fact::Step(step));
        }
        for event in events {
            match event {
                Event::TurnStarted => {
                    number += 1;
                    running = Some((number, now));
                }
                // The turn began before a restart, or on another node.
                Event::RoundStarted => running = running.or(Some((number, now))),
                Event::TurnEnded => {
                    let took = running.take().map_or(Duration::ZERO, |turn| between(turn.1, now));
                    tell(Fact::Turn { number, took, failure: events.iter().find_map(failure) });
                }
                _ => plain(event, commit.task).into_iter().for_each(&mut tell),
            }
        }
        if let Some(turn) = running {
            self.0.lock().insert(commit.task, turn);
        }
    }
}

fn failure(event: &Event) -> Option<FailureCode> {
    match event {
        Event::Noticed { error, .. } => *error,
        _ => None,
    }
}

/// The fact that an event states by itself.
fn plain(event: &Event, task: TaskId) -> Option<Fact<'_>> {
    Some(match event {
        Event::Created(origin) => {
            Fact::Created { by: origin.details.participants.first().map(|first| &first.id) }
        }
        Event::StatusChanged(state) => Fact::Moved(*state),
        Event::RoundFinished { usage, .. } | Event::Compacted { usage, .. } => Fact::Tokens(*usage),
        Event::Noticed { error: Some(code), text } => {
            // A tool's own words about its failure may repeat its arguments.
            let is_ours = !matches!(code, FailureCode::ToolFailed | FailureCode::RemoteFailed);
            Fact::Failure { code: *code, cause: if is_ours { text } else { "" } }
        }
        // A parent holds a copy of each of its sub-tasks' proposals.
        Event::ProposalRecorded(it) if it.task == task && !it.stage.is_under_way() => {
            let by = it.answered.as_ref().map(|(by, _)| by);
            Fact::Write { id: it.id, tool: &it.tool, stage: it.stage, by }
        }
        _ => return None,
    })
}

fn step(trace: &Trace, turn: Option<u32>, now: Timestamp) -> Option<Step<'_>> {
    let has_failed = match trace.state {
        TraceState::Running | TraceState::Proposed => return None,
        ended => ended == TraceState::Failed,
    };
    let work = match &trace.kind {
        TraceKind::Round { first_token_ms, usage, .. } => {
            Work::Round { first_token_ms: *first_token_ms, usage: *usage }
        }
        TraceKind::Compaction => Work::Compaction,
        TraceKind::Tool { name, .. } => Work::Call {
            id: short(&trace.id),
            tool: short(name),
            has_run: trace.ms.is_some() || !has_failed,
        },
    };
    Some(Step { work, turn, took: between(trace.since, now), has_failed })
}

/// The model chooses a call's id and name, and so their length.
fn short(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
}

fn between(since: Timestamp, now: Timestamp) -> Duration {
    now.duration_since(since).try_into().unwrap_or_default()
}

pub(crate) fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Pending => "proposed",
        Stage::Confirmed | Stage::Running => "running",
        Stage::Committed => "committed",
        Stage::Failed => "failed",
        Stage::Unknown => "unknown",
        Stage::Dismissed => "dismissed",
        Stage::Expired => "expired",
    }
}
