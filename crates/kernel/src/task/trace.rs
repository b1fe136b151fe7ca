//! The record of what the agent did between entries: rounds, tool calls and compactions.

use std::{collections::VecDeque, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::EntryId;
use crate::ports::Usage;

const KEPT: usize = 100;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub id: String,
    pub kind: TraceKind,
    pub state: TraceState,
    /// The entry that it follows.
    pub after: Option<EntryId>,
    pub since: Timestamp,
    /// How long it took, once it has ended.
    pub ms: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum TraceKind {
    Tool {
        name: String,
        /// The model's arguments and the result. Only updates are sure to have them.
        #[serde(skip)]
        arguments: Option<Arc<str>>,
        #[serde(skip)]
        result: Option<Arc<str>>,
    },
    Round {
        round: u32,
        first_token_ms: Option<u64>,
        usage: Option<Usage>,
    },
    Compaction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TraceState {
    Running,
    Proposed,
    Done,
    Failed,
}

/// The newest traces, oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Traces(VecDeque<Arc<Trace>>);

impl Traces {
    pub(crate) fn all(&self) -> Vec<Arc<Trace>> {
        self.0.iter().cloned().collect()
    }

    /// Adds a trace, or moves on the one with its id, which keeps its place.
    pub(crate) fn record(&mut self, mut trace: Trace) -> Arc<Trace> {
        let is_open = |state| matches!(state, TraceState::Running | TraceState::Proposed);
        let earlier = self.0.iter_mut().rfind(|old| old.id == trace.id && is_open(old.state));
        let Some(earlier) = earlier else {
            if self.0.len() == KEPT {
                self.0.pop_front();
            }
            let trace = Arc::new(trace);
            self.0.push_back(trace.clone());
            return trace;
        };
        trace.after.clone_from(&earlier.after);
        if earlier.state == TraceState::Running {
            let took = trace.since.duration_since(earlier.since);
            trace.ms = u64::try_from(took.as_millis()).ok();
            trace.since = earlier.since;
        }
        *earlier = Arc::new(trace);
        earlier.clone()
    }
}
