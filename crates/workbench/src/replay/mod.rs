//! Playing a stored task again under today's configuration, from its recorded outputs.

mod changes;
mod inputs;
mod lockstep;
mod outputs;
mod stand_ins;
mod step;
mod text;

use std::{sync::Arc, time::Duration};

use kernel::{Harness, Period, TaskId, Wait, ports::Tool};
use serde::Serialize;

pub use self::step::Line;
use self::{inputs::Input, lockstep::Lockstep, outputs::Outputs};
use crate::{Profile, Recording, profile::in_memory};

/// Every port answers at once, so a kernel that is silent for this long is waiting for something
/// that the log does not hold.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Serialize)]
pub struct Replay {
    pub task: TaskId,
    pub name: String,
    /// Neither what the model is given nor what happens differs.
    pub same: bool,
    /// The steps that happened again, each with its place.
    pub steps: Vec<(String, Line)>,
    /// How many steps were recorded.
    pub recorded: usize,
    /// False if the steps end early, at a deadline that cut a tool call.
    pub whole: bool,
    pub changes: Vec<Change>,
    pub divergence: Option<Divergence>,
}

/// Something that the model is now given differently, and the first round that it reaches.
#[derive(Debug, Serialize)]
pub struct Change {
    pub at: String,
    pub what: String,
}

/// The first step that did not happen again. A replay ends there.
#[derive(Debug, Serialize)]
pub struct Divergence {
    pub at: String,
    pub recorded: Line,
    pub replayed: Line,
}

/// Calls neither the profile's model nor its tools, and searches nothing.
///
/// `has_documents` stands for the profile's knowledge port. Tools whose names begin with one of
/// `absent` are taken to be as the log shows them.
pub async fn replay(
    recording: &Recording,
    profile: &Profile,
    has_documents: bool,
    absent: &[String],
) -> Replay {
    let is_absent = |tool: &str| absent.iter().any(|it| tool.starts_with(it));
    let listed = profile.tools.as_ref().map(|tools| tools.list()).unwrap_or_default();
    let listed = listed.iter().map(|tool| Tool { timeout: None, ..tool.clone() });
    let tools = listed.chain(stand_ins::stand_ins(recording, is_absent)).collect();
    let (steps, whole) = step::steps(recording);
    let lockstep = Arc::new(Lockstep::new(recording.task, steps));
    let outputs = Arc::new(Outputs::new(lockstep.clone(), profile.clone(), tools));

    let mut ports = in_memory(outputs.clone());
    ports.tools = (profile.tools.is_some() || !absent.is_empty()).then(|| outputs.clone() as _);
    ports.knowledge = has_documents.then(|| outputs.clone() as _);
    ports.skills = Some(outputs.clone());
    ports.agents = Some(outputs.clone());
    ports.observer = Some(lockstep.clone());
    let clock = lockstep.clone();
    ports.clock = Arc::new(move || clock.now());
    let mut settings = profile.unthrottled();
    // An output waits for its turn, and a timeout that was recorded is an output like any other.
    let (limits, never) = (&mut settings.limits, Period(Duration::from_secs(24 * 60 * 60)));
    (limits.tool_timeout, limits.write_timeout, limits.turn_deadline) = (never, never, never);
    let harness = Harness::start(settings, ports);
    tokio::select! {
        () = act(&harness, recording, &lockstep) => {}
        () = until_over(&lockstep) => {}
    }
    harness.shut_down(Duration::ZERO).await;

    let (divergence, progress) = (lockstep.divergence(), lockstep.progress.borrow());
    let mut changes: Vec<Change> = Vec::new();
    for (at, now) in &progress.reconfigured {
        let step = &lockstep.steps[*at];
        let Some(then) = &step.context.configuration else { continue };
        for what in changes::changes(then, now, &outputs.prompt.lock(), is_absent) {
            if changes.iter().all(|known| known.what != what) {
                changes.push(Change { at: step.place(), what });
            }
        }
    }
    let played = lockstep.steps[..progress.head].iter();
    Replay {
        task: recording.task,
        name: recording.name.clone(),
        same: changes.is_empty() && divergence.is_none(),
        steps: played.map(|step| (step.place(), step.line.clone())).collect(),
        recorded: lockstep.steps.len(),
        whole,
        changes,
        divergence,
    }
}

/// Plays the people's part, for as long as it is polled.
async fn act(harness: &Harness, recording: &Recording, lockstep: &Arc<Lockstep>) {
    let presses = inputs::presses(recording);
    loop {
        let cue =
            lockstep.cue(|step, at| Some((at.head, inputs::input(recording, &presses, step, at)?)));
        let ((step, input), harness, lockstep) = (cue.await, harness.clone(), lockstep.clone());
        // A cancel waits for running writes, whose outcomes are later steps.
        tokio::spawn(async move {
            let result = match input {
                Input::Send(incoming) => harness.send(*incoming, Wait::Stored).await,
                Input::Cancel(caller, task) => harness.cancel(&caller, task).await,
            };
            if let Err(refusal) = result {
                lockstep.give_up(step, Line::new("that is refused", &refusal.to_string()));
            }
        });
    }
}

async fn until_over(lockstep: &Lockstep) {
    let mut changes = lockstep.progress.subscribe();
    loop {
        let head = match &*changes.borrow_and_update() {
            progress if progress.diverged.is_some() || progress.head == lockstep.steps.len() => {
                break;
            }
            progress => progress.head,
        };
        if tokio::time::timeout(PATIENCE, changes.changed()).await.is_err() {
            lockstep.give_up(head, Line::new("nothing happens", ""));
        }
    }
}
