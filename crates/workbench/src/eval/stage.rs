//! The part of a case that watches the log, and feeds a script to the model.

use std::{
    collections::{HashMap, VecDeque},
    sync::LazyLock,
};

use kernel::{
    Event, TaskId,
    ports::{
        Committed, Completion, Model, ModelError, ModelErrorKind, ModelEvent, ModelIdentity,
        ModelRequest, ModelStream, Observer,
    },
    testing::call,
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::Notify;

use crate::{
    recording::Logged,
    suite::{Brief, Round},
};

#[derive(Default)]
pub(super) struct Stage {
    state: Mutex<Props>,
    pub committed: Notify,
}

#[derive(Default)]
struct Props {
    log: Vec<Logged>,
    sub_tasks: HashMap<TaskId, String>,
    script: VecDeque<Brief<Round>>,
}

impl Stage {
    pub(super) fn begin_turn(&self, script: &[Brief<Round>]) {
        self.state.lock().script = script.iter().cloned().collect();
    }

    /// The turn's commits, and how many rounds of its script were never asked for.
    pub(super) fn end_turn(&self) -> (Vec<Logged>, usize) {
        let mut state = self.state.lock();
        (std::mem::take(&mut state.log), state.script.len())
    }

    fn round(&self, request: &ModelRequest) -> Vec<Result<ModelEvent, ModelError>> {
        // Only a request for a summary has no tools. The kernel copes with an empty one.
        if request.tools.is_empty() {
            return vec![Ok(ModelEvent::Finished(Completion::default()))];
        }
        let Props { sub_tasks, script, .. } = &mut *self.state.lock();
        let sub_task = sub_tasks.get(&request.task);
        let next = script.iter().position(|round| round.sub_task.as_ref() == sub_task);
        let Some(round) = next.and_then(|at| script.remove(at)) else {
            let message = "The script has no further round.".into();
            return vec![Err(ModelError { kind: ModelErrorKind::Refused, message })];
        };
        let text = (!round.text.is_empty()).then(|| ModelEvent::Text(round.text.as_str().into()));
        let calls = round.call.iter();
        let calls = calls.map(|it| call(&it.tool, it.arguments.clone().map_or(json!({}), |a| a.0)));
        let end = Completion { calls: calls.collect(), ..Completion::default() };
        text.into_iter().chain([ModelEvent::Finished(end)]).map(Ok).collect()
    }
}

impl Model for Stage {
    fn identity(&self) -> &ModelIdentity {
        static SCRIPTED: LazyLock<ModelIdentity> = LazyLock::new(|| ModelIdentity {
            provider: "scripted".into(),
            name: "scripted".into(),
        });
        &SCRIPTED
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        Box::pin(futures::stream::iter(self.round(&request)))
    }
}

impl Observer for Stage {
    fn committed(&self, commit: &Committed) {
        let mut state = self.state.lock();
        for event in &commit.batch.events {
            if let Event::SubTaskSpawned(child) = event {
                state.sub_tasks.insert(child.id, child.name.clone());
            }
        }
        state.log.push(Logged { task: commit.task, batch: commit.batch.clone().into() });
        self.committed.notify_one();
    }
}
