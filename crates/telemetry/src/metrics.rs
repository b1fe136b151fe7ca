//! The counters and histograms. No label names a task or a participant.

use std::{collections::HashSet, sync::Arc, time::Duration};

use parking_lot::Mutex;
use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};

use crate::fact::{Fact, Step, Work, stage_name};

/// Clients bring tools of their own, so the names have no other bound.
const MAX_TOOLS: usize = 500;

type Counters<Label = &'static str> = Family<[(&'static str, Label); 1], Counter>;

pub(crate) struct Metrics {
    pub registry: Arc<Registry>,
    tasks: Counter,
    states: Counters,
    failures: Counters<String>,
    writes: Counters,
    tokens: [Counter; 3],
    calls: Family<[(&'static str, String); 2], Counter>,
    tools: Mutex<HashSet<String>>,
    turns: Histogram,
    rounds: Histogram,
    first_tokens: Histogram,
    call_times: Histogram,
    commits: Histogram,
}

impl Metrics {
    pub(crate) fn new(dropped_spans: Option<Counter>) -> Self {
        let mut registry = Registry::with_prefix("tiny_harness");
        let all = &mut registry;
        if let Some(dropped) = dropped_spans {
            all.register("spans_dropped", "Spans that did not reach the receiver", dropped);
        }
        let tokens: Counters = counter(all, "tokens", "Tokens as the provider counted them");
        // From 10 ms to over five minutes, and for the store from 0.1 ms to over three seconds.
        let mut seconds = |name: &str, help: &str, least| {
            let histogram = Histogram::new(exponential_buckets(least, 2.0, 16));
            all.register(format!("{name}_seconds"), help, histogram.clone());
            histogram
        };
        Self {
            turns: seconds("turn", "How long turns took", 0.01),
            rounds: seconds("round", "How long the model's rounds took", 0.01),
            first_tokens: seconds("first_token", "How long the model took to begin", 0.01),
            call_times: seconds("tool_call", "How long tool calls took", 0.01),
            commits: seconds("commit", "How long the store took to commit", 0.0001),
            tasks: counter(all, "tasks", "Tasks created"),
            states: counter(all, "task_states", "Times that a task entered a state"),
            failures: counter(all, "failures", "Turns and commands that failed"),
            writes: counter(all, "writes", "Writes proposed, and how they were settled"),
            calls: counter(all, "tool_calls", "Tool calls that ended"),
            tokens: ["input", "output", "cached"]
                .map(|kind| tokens.get_or_create(&[("kind", kind)]).clone()),
            tools: Mutex::default(),
            registry: Arc::new(registry),
        }
    }

    pub(crate) fn count_commit(&self, took: Duration) {
        self.commits.observe(took.as_secs_f64());
    }

    pub(crate) fn count(&self, fact: &Fact) {
        match fact {
            Fact::Created { .. } => _ = self.tasks.inc(),
            Fact::Moved(state) => _ = self.states.get_or_create(&[("state", state.name())]).inc(),
            Fact::Tokens(usage) => {
                for (counter, n) in
                    self.tokens.iter().zip([usage.input, usage.output, usage.cached])
                {
                    counter.inc_by(n);
                }
            }
            Fact::Step(step) => self.count_step(step),
            Fact::Turn { took, .. } => self.turns.observe(took.as_secs_f64()),
            Fact::Failure { code, .. } => {
                self.failures.get_or_create(&[("code", code.name())]).inc();
            }
            Fact::Write { stage, .. } => {
                self.writes.get_or_create(&[("stage", stage_name(*stage))]).inc();
            }
        }
    }

    fn count_step(&self, step: &Step) {
        match step.work {
            Work::Round { first_token_ms, .. } => {
                self.rounds.observe(step.took.as_secs_f64());
                if let Some(ms) = first_token_ms {
                    self.first_tokens.observe(Duration::from_millis(ms).as_secs_f64());
                }
            }
            Work::Compaction => {}
            Work::Call { tool, has_run, .. } => {
                let outcome = match (has_run, step.has_failed) {
                    (false, _) => "refused",
                    (true, true) => "failed",
                    (true, false) => "done",
                };
                let labels = [("tool", self.label(tool, has_run)), ("outcome", outcome)];
                self.calls.get_or_create(&labels.map(|(name, value)| (name, value.into()))).inc();
                if has_run {
                    self.call_times.observe(step.took.as_secs_f64());
                }
            }
        }
    }

    /// A tool's name if it is real, can stand in a label unescaped, and there is room for it.
    fn label<'a>(&self, tool: &'a str, is_real: bool) -> &'a str {
        let is_plain = tool.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it));
        let mut known = self.tools.lock();
        if is_real && is_plain && known.len() < MAX_TOOLS {
            known.insert(tool.to_owned());
        }
        if known.contains(tool) { tool } else { "other" }
    }
}

fn counter<M: Metric + Default + Clone>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn callers_cannot_make_labels_without_end() {
        let metrics = Metrics::new(None);
        assert_eq!(metrics.label("made_up", false), "other");
        assert_eq!(metrics.label("a\"} 1\nb", true), "other");
        for n in 0..MAX_TOOLS {
            let tool = format!("tool{n}");
            assert_eq!(metrics.label(&tool, true), tool);
        }
        assert_eq!(metrics.label("one_more", true), "other");
        assert_eq!(metrics.label("tool7", false), "tool7");
    }
}
