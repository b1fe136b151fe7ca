//! Holding a running kernel to a recorded log, step by step.
//!
//! The head is the first step that has not happened again. Only its cause is let in: a person's
//! input, or an output that the kernel is waiting for. So things happen in the recorded order.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use jiff::Timestamp;
use kernel::{
    Configuration, Event, Proposal, ProposalId, Stage, TaskId,
    ports::{Committed, Observer},
};
use tokio::sync::watch;

use super::{
    Divergence,
    step::{Line, Step},
};

pub(super) struct Lockstep {
    pub steps: Vec<Step>,
    root: TaskId,
    pub progress: watch::Sender<Progress>,
}

#[derive(Default)]
pub(super) struct Progress {
    pub head: usize,
    /// The step whose cause has last been let in.
    claimed: Option<usize>,
    /// Each recorded task's steps that are still to come.
    ahead: HashMap<TaskId, VecDeque<usize>>,
    played: Vec<bool>,
    /// From the replay's tasks to the recorded ones.
    originals: HashMap<TaskId, TaskId>,
    /// From recorded proposals to the replay's, as they were made.
    pub proposals: HashMap<ProposalId, Arc<Proposal>>,
    configurations: HashMap<TaskId, Arc<Configuration>>,
    /// The steps at which the model was given something else, and what that was.
    pub reconfigured: Vec<(usize, Arc<Configuration>)>,
    /// The recorded step that did not happen, and what did.
    pub diverged: Option<(usize, Line)>,
}

impl Lockstep {
    pub(super) fn new(root: TaskId, steps: Vec<Step>) -> Self {
        let mut progress = Progress { played: vec![false; steps.len()], ..Progress::default() };
        for (at, step) in steps.iter().enumerate() {
            progress.ahead.entry(step.task).or_default().push_back(at);
        }
        Self { steps, root, progress: watch::Sender::new(progress) }
    }

    /// Waits for a head that `cause` can bring about, and which nobody else has taken on.
    pub(super) async fn cue<T>(&self, cause: impl Fn(&Step, &Progress) -> Option<T>) -> T {
        let (mut changes, mut found) = (self.progress.subscribe(), None);
        loop {
            self.progress.send_if_modified(|progress| {
                if progress.claimed != Some(progress.head) && progress.diverged.is_none() {
                    found = self.steps.get(progress.head).and_then(|step| cause(step, progress));
                    progress.claimed = found.as_ref().map(|_| progress.head);
                }
                false
            });
            if let Some(found) = found.take() {
                return found;
            }
            // The sender is `self`'s, so it outlives this wait.
            let _ = changes.changed().await;
        }
    }

    /// The recorded time, so that proposals expire as they did.
    pub(super) fn now(&self) -> Timestamp {
        let step = self.steps.get(self.progress.borrow().head).or(self.steps.last());
        step.map(|step| step.batch.at).unwrap_or_default()
    }

    /// Ends the replay, unless the step has happened after all.
    pub(super) fn give_up(&self, step: usize, instead: Line) {
        self.progress.send_modify(|progress| {
            if !progress.played[step] {
                progress.diverged.get_or_insert((step, instead));
            }
        });
    }

    pub(super) fn divergence(&self) -> Option<Divergence> {
        let (at, replayed) = self.progress.borrow().diverged.clone()?;
        let step = &self.steps[at];
        Some(Divergence { at: step.place(), recorded: step.line.clone(), replayed })
    }

    fn compare(&self, progress: &mut Progress, task: TaskId, event: &Event) {
        let original = *progress.originals.entry(task).or_insert(self.root);
        if let Event::Configured(configuration) = event {
            progress.configurations.insert(task, configuration.clone());
        }
        let Some(line) = Line::of(event) else { return };
        // A log can end in the middle of the work.
        let Some(at) = progress.ahead.get_mut(&original).and_then(VecDeque::pop_front) else {
            return;
        };
        let step = &self.steps[at];
        if let (Event::RoundFinished { .. }, Some(then), Some(now)) =
            (event, &step.context.configuration, progress.configurations.get(&task))
            && then != now
        {
            progress.reconfigured.push((at, now.clone()));
        }
        if line != step.line {
            progress.diverged = Some((at, line));
            return;
        }
        match (step.event(), event) {
            (Event::SubTaskSpawned(then), Event::SubTaskSpawned(now)) => {
                progress.originals.insert(now.id, then.id);
            }
            (Event::ProposalRecorded(then), Event::ProposalRecorded(now))
                if now.stage == Stage::Pending && now.via.is_none() =>
            {
                progress.proposals.insert(then.id, now.clone());
            }
            _ => {}
        }
        progress.played[at] = true;
        while progress.played.get(progress.head) == Some(&true) {
            progress.head += 1;
        }
    }
}

impl Progress {
    /// The replay's task for a recorded one.
    pub(super) fn twin(&self, original: TaskId) -> Option<TaskId> {
        self.originals.iter().find(|(_, it)| **it == original).map(|(twin, _)| *twin)
    }
}

impl Observer for Lockstep {
    fn committed(&self, commit: &Committed) {
        self.progress.send_modify(|progress| {
            for event in &commit.batch.events {
                if progress.diverged.is_none() {
                    self.compare(progress, commit.task, event);
                }
            }
        });
    }
}
