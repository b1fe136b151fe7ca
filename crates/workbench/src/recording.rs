//! The logs of a task and its sub-tasks, as one sequence.

use std::{collections::VecDeque, sync::Arc};

use indexmap::IndexMap;
use kernel::{Batch, Event, Participant, Refusal, TaskId, ports::Store, records};

/// One commit of one task.
#[derive(Debug, Clone)]
pub(crate) struct Logged {
    pub task: TaskId,
    pub batch: Arc<Batch>,
}

/// A stored task with all of its sub-tasks.
#[derive(Debug)]
pub struct Recording {
    pub task: TaskId,
    pub name: String,
    pub(crate) participants: Vec<Participant>,
    pub(crate) log: Vec<Logged>,
}

impl Recording {
    /// A sub-task stands for the task at the top of its family, since that one started it.
    pub async fn load(store: &dyn Store, mut task: TaskId) -> Result<Self, Refusal> {
        let mut details = records::task(store, task).await?.details;
        while let Some(parent) = details.parent {
            (task, details) = (parent, records::task(store, parent).await?.details);
        }
        let log = weave(store, task).await?.into_iter().map(|(_, logged)| logged).collect();
        let (name, participants) = (details.name.clone(), details.participants.clone());
        Ok(Self { task, name, participants, log })
    }

    pub(crate) fn events(&self) -> impl Iterator<Item = (TaskId, &Event)> {
        self.log.iter().flat_map(|it| it.batch.events.iter().map(|event| (it.task, event)))
    }
}

/// Each commit with the version of `task` that it leads up to.
///
/// A sub-task's commits stand just before the one in which its parent learnt of them. Clocks would
/// leave a gap there, in which a replay could let the parent hear too early.
async fn weave(store: &dyn Store, task: TaskId) -> Result<VecDeque<(u64, Logged)>, Refusal> {
    let (mut woven, mut children) = (VecDeque::new(), IndexMap::new());
    for (version, batch) in (1..).zip(records::log(store, task).await?) {
        for event in &batch.events {
            match event {
                Event::SubTaskSpawned(child) => {
                    children.insert(child.id, Box::pin(weave(store, child.id)).await?);
                }
                Event::SubTaskReported { id, version: known, .. } => {
                    let Some(child) = children.get_mut(id) else { continue };
                    let count = child.partition_point(|(version, _)| version <= known);
                    woven.extend(child.drain(..count).map(|(_, logged)| (version, logged)));
                }
                _ => {}
            }
        }
        woven.push_back((version, Logged { task, batch: batch.into() }));
    }
    woven.extend(children.into_values().flatten().map(|(_, logged)| (u64::MAX, logged)));
    Ok(woven)
}

/// Whether a message is a press of Confirm or Dismiss.
pub(crate) fn is_verdict(action: &a2ui::Action) -> bool {
    [a2ui::cards::CONFIRM, a2ui::cards::DISMISS].contains(&action.name.as_str())
}

/// The arguments that a person changed before confirming, if any.
pub(crate) fn edits(
    proposed: &kernel::Proposal,
    confirmed: &kernel::Proposal,
) -> Option<serde_json::Value> {
    let mut edits = confirmed.arguments.clone();
    edits.retain(|key, value| proposed.arguments.get(key) != Some(value));
    (!edits.is_empty()).then(|| edits.into())
}
