//! The port for telemetry, which is one more projection of the log.

use std::{sync::Arc, time::Duration};

use crate::{Batch, ContextId, TaskId, Trace};

pub trait Observer: Send + Sync {
    /// Called for each batch that this node has committed. The task waits, so it must not block.
    fn committed(&self, commit: &Committed);
}

impl Observer for Vec<Arc<dyn Observer>> {
    fn committed(&self, commit: &Committed) {
        self.iter().for_each(|observer| observer.committed(commit));
    }
}

#[derive(Debug)]
pub struct Committed<'a> {
    pub task: TaskId,
    pub context: &'a ContextId,
    pub parent: Option<TaskId>,
    /// How many turns the task has started.
    pub turn: u32,
    /// The model that the task has chosen in place of the configured one.
    pub model: Option<&'a str>,
    pub batch: &'a Batch,
    /// The rounds, calls and compactions that the batch starts or ends.
    pub traces: Vec<Arc<Trace>>,
    /// How long the store took.
    pub took: Duration,
}
