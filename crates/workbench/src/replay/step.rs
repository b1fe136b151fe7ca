//! The events of a log that a replay must repeat, and how each one reads.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use kernel::{
    Batch, Body, Configuration, Display, Event, FailureCode, Read, Stage, TaskId,
    ports::{ToolResult, ToolSpec},
};
use regex::Regex;
use serde::Serialize;

use crate::{
    Recording,
    recording::{Logged, is_verdict},
};

/// What an event comes to, without the ids and times that differ from run to run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Line {
    pub what: String,
    pub text: String,
}

/// A recorded event, with what was in force around it.
pub(super) struct Step {
    pub task: TaskId,
    pub batch: Arc<Batch>,
    pub index: usize,
    pub line: Line,
    pub context: Context,
    /// The read that this step finishes.
    pub read: Option<Arc<Read>>,
}

#[derive(Clone, Default)]
pub(super) struct Context {
    sub_task: Option<String>,
    turn: u32,
    round: u32,
    pub configuration: Option<Arc<Configuration>>,
    pub display: Display,
    pub client_tools: Arc<[ToolSpec]>,
}

impl Step {
    pub(super) fn event(&self) -> &Event {
        &self.batch.events[self.index]
    }

    /// The events of the same commit that follow it.
    pub(super) fn consequences(&self) -> &[Event] {
        &self.batch.events[self.index + 1..]
    }

    pub(super) fn place(&self) -> String {
        let Context { sub_task, turn, round, .. } = &self.context;
        let place = match (turn, round) {
            (0, _) => "the start".into(),
            (_, 0) => format!("after turn {turn}"),
            _ => format!("turn {turn}, round {round}"),
        };
        sub_task.as_ref().map_or(place.clone(), |name| format!("sub-task {name:?}, {place}"))
    }
}

/// The steps, and whether they are all of the log. They end before a deadline that cut a tool
/// call, which no recorded output can bring about.
pub(super) fn steps(recording: &Recording) -> (Vec<Step>, bool) {
    let (mut steps, mut reads) = (Vec::new(), HashMap::new());
    let mut contexts = HashMap::<TaskId, Context>::new();
    for Logged { task, batch } in &recording.log {
        let has = |test: fn(&Event) -> bool| batch.events.iter().any(test);
        if has(|it| matches!(it, Event::Noticed { error: Some(FailureCode::Deadline), .. }))
            && has(|it| matches!(it, Event::CallFinished { .. }))
        {
            return (steps, false);
        }
        let context = contexts.entry(*task).or_default();
        // What a message says of its sender's screen is logged after it.
        for event in &batch.events {
            match event {
                Event::MessageReceived { heard: Some(it), .. } => context.display = it.display,
                Event::DisplayChanged(display) => context.display = *display,
                Event::ClientToolsOffered(tools) => context.client_tools = tools[..].into(),
                _ => {}
            }
        }
        for (index, event) in batch.events.iter().enumerate() {
            let mut read = None;
            match event {
                Event::Created(it) if it.details.parent.is_some() => {
                    context.sub_task = Some(it.details.name.clone());
                }
                Event::TurnStarted => context.turn += 1,
                Event::RoundStarted => context.round += 1,
                Event::TurnEnded => context.round = 0,
                Event::Configured(it) => context.configuration = Some(it.clone()),
                Event::ReadStarted(it) => drop(reads.insert((task, &it.call_id), it.clone())),
                Event::CallFinished { result, .. } => read = reads.remove(&(task, &result.call_id)),
                _ => {}
            }
            if let Some(line) = Line::of(event) {
                let (batch, context) = (batch.clone(), context.clone());
                steps.push(Step { task: *task, batch, index, line, context, read });
            }
        }
    }
    (steps, true)
}

impl Line {
    pub(super) fn new(what: impl Into<String>, text: &str) -> Self {
        static IDS: LazyLock<Regex> = LazyLock::new(|| {
            let ids = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?-u:\b)view-[0-9]+";
            Regex::new(ids).expect("the pattern is valid")
        });
        Self { what: what.into(), text: IDS.replace_all(text, "<id>").into_owned() }
    }

    /// `None` for bookkeeping, and for a message that only carries what another step shows.
    pub(super) fn of(event: &Event) -> Option<Self> {
        Some(match event {
            Event::MessageReceived { message, heard } => match &message.body {
                Body::Text { from, text } if heard.is_some() || text.trim().starts_with('/') => {
                    Self::new(format!("{from} says"), text)
                }
                Body::Action { from, action, .. }
                    if !is_verdict(action) && action.name != a2ui::cards::ANSWER =>
                {
                    Self::new(format!("{from} presses {}", action.name), &json(&action.context))
                }
                _ => return None,
            },
            Event::RoundStarted => Self::new("the model is called", ""),
            Event::RoundFinished { output, .. } => {
                let calls = output.calls.iter().map(|it| format!("\n{} {}", it.name, it.arguments));
                let text = format!("{}{}", output.text, calls.collect::<String>());
                Self::new("the model writes", text.trim())
            }
            Event::CompactionStarted { .. } => Self::new("the history is compacted", ""),
            Event::Compacted { summary, .. } => Self::new("the model summarises", summary),
            Event::ReadStarted(it) => Self::new(format!("{} runs", it.tool), &json(&it.arguments)),
            Event::ClientCalled(it) => Self::new(format!("the client runs {}", it.name), ""),
            Event::CallFinished { result, .. } => Self::of_result(result),
            Event::ProposalRecorded(it) => {
                let stage = match it.stage {
                    Stage::Pending => "is proposed",
                    _ if it.via.is_some() => return None,
                    Stage::Running => return None,
                    Stage::Confirmed => "is confirmed",
                    Stage::Committed => "is committed",
                    Stage::Failed => "has failed",
                    Stage::Unknown => "may have run",
                    Stage::Dismissed => "is dismissed",
                    Stage::Expired => "expires",
                };
                Self::new(format!("{} {stage}", it.tool), &json(&it.arguments))
            }
            Event::Drawn(messages) => Self::new("a card is drawn", &json(messages)),
            Event::Noticed { text, .. } => Self::new("the agent notes", text),
            Event::Noted { text, wakes: true, .. } => Self::new("the model is told", text),
            Event::Answered { citations } => {
                let cited = citations.iter().map(|it| format!("[{}] {}", it.n, it.passage.source));
                Self::new("that is the answer", &cited.collect::<Vec<_>>().join("\n"))
            }
            Event::SubTaskSpawned(it) => Self::new("a sub-task starts", &it.goal),
            Event::RemoteReported(it) => Self::new("the remote agent reports", &json(&it.state)),
            Event::TurnEnded => Self::new("the turn ends", ""),
            Event::EndRequested(state) => Self::new(format!("the task is {state}"), ""),
            _ => return None,
        })
    }

    fn of_result(ToolResult { name, content, is_error, .. }: &ToolResult) -> Self {
        // The log has neither the whole of a library nor every schema, so these words would differ.
        let text = match &**name {
            _ if content.starts_with(INVALID_ARGUMENTS) => "invalid arguments",
            "list_knowledge" | "read_document" if !is_error => "",
            _ => content,
        };
        Self::new(format!("{name} {}", if *is_error { "fails" } else { "returns" }), text)
    }
}

pub(super) const INVALID_ARGUMENTS: &str = "Error: invalid arguments for";

fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default()
}
