//! The traces that rounds, calls and compactions leave.

use std::sync::Arc;

use super::Applying;
use crate::{Trace, TraceKind, TraceState, ports::Usage, task::Change};

impl Applying<'_> {
    pub(super) fn trace_round(
        &mut self,
        state: TraceState,
        first_token_ms: Option<u64>,
        usage: Option<Usage>,
    ) {
        let kind = TraceKind::Round { round: self.turn().round, first_token_ms, usage };
        self.trace(format!("round-{}", self.task.rounds), kind, state);
    }

    pub(super) fn trace_compaction(&mut self, state: TraceState) {
        self.trace(format!("compaction-{}", self.task.rounds), TraceKind::Compaction, state);
    }

    pub(super) fn trace_call(&mut self, call_id: &str, tool: &str, state: TraceState) {
        self.trace_tool(call_id, tool, state, None);
    }

    pub(super) fn trace_tool(
        &mut self,
        call_id: &str,
        tool: &str,
        state: TraceState,
        result: Option<Arc<str>>,
    ) {
        let call = self.task.memory.unanswered().find(|call| call.id == call_id);
        let arguments = call.map(|call| call.arguments.as_str().into());
        self.trace(
            call_id.to_owned(),
            TraceKind::Tool { name: tool.to_owned(), arguments, result },
            state,
        );
    }

    fn trace(&mut self, id: String, kind: TraceKind, state: TraceState) {
        let after = self.task.transcript.last_id();
        let trace = Trace { id, kind, state, after, since: self.at, ms: None };
        self.changes.push(Change::Trace(self.task.traces.record(trace)));
    }
}
