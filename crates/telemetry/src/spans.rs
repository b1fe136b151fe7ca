//! Spans in OpenTelemetry's GenAI conventions, in the JSON encoding of OTLP.
//!
//! A task is one trace, and has its id. So the spans of a task stay together across restarts and
//! nodes, with no context to carry from one to the next.

use std::time::Duration;

use kernel::{
    TaskId,
    ports::{Committed, ModelIdentity},
};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::fact::{Fact, Step, Work};

const INTERNAL: u8 = 1;
const CLIENT: u8 = 3;
const ERROR: u8 = 2;

pub(crate) struct Spans {
    agent: String,
    provider: String,
    model: String,
}

/// What sets one span apart from the others of its commit.
struct Operation<'a> {
    name: &'static str,
    target: &'a str,
    kind: u8,
    id: u64,
    parent: Option<u64>,
    took: Duration,
    error: Option<String>,
    attributes: Vec<Value>,
}

impl Spans {
    pub(crate) fn new(agent: &str, model: &ModelIdentity) -> Self {
        let provider = if model.provider == "gemini" { "gcp.gemini" } else { &model.provider };
        Self { agent: agent.into(), provider: provider.into(), model: model.name.clone() }
    }

    /// The span that ends with this fact, if one does.
    pub(crate) fn of(&self, commit: &Committed, fact: &Fact) -> Option<Value> {
        let model = commit.model.unwrap_or(&self.model);
        let operation = match *fact {
            Fact::Step(ref step) => self.step(commit.task, model, step),
            Fact::Turn { number, took, failure } => Operation {
                name: "invoke_agent",
                target: &self.agent,
                kind: INTERNAL,
                id: turn_id(commit.task, number),
                parent: None,
                took,
                error: failure.map(|code| code.name()),
                attributes: self.of_model(model, [count("tiny_harness.turn", number.into())]),
            },
            _ => return None,
        };
        Some(self.encode(commit, operation))
    }

    fn step<'a>(&self, task: TaskId, model: &'a str, step: &Step<'a>) -> Operation<'a> {
        let (name, target, kind, attributes) = match step.work {
            Work::Round { first_token_ms, usage } => {
                let tokens = usage.into_iter().flat_map(|usage| {
                    [
                        count("gen_ai.usage.input_tokens", usage.input),
                        count("gen_ai.usage.output_tokens", usage.output),
                        count("gen_ai.usage.cache_read.input_tokens", usage.cached),
                    ]
                });
                let wait = first_token_ms.map(|ms| {
                    let seconds = Duration::from_millis(ms).as_secs_f64();
                    attribute("gen_ai.response.time_to_first_chunk", "doubleValue", seconds)
                });
                ("chat", model, CLIENT, self.of_model(model, tokens.chain(wait)))
            }
            Work::Compaction => {
                let mark = attribute("tiny_harness.compaction", "boolValue", true);
                ("chat", model, CLIENT, self.of_model(model, [mark]))
            }
            Work::Call { id, tool, .. } => {
                let attributes =
                    vec![text("gen_ai.tool.name", tool), text("gen_ai.tool.call.id", id)];
                ("execute_tool", tool, INTERNAL, attributes)
            }
        };
        Operation {
            name,
            target,
            kind,
            id: Uuid::new_v4().as_u64_pair().1,
            parent: step.turn.map(|number| turn_id(task, number)),
            took: step.took,
            error: step.has_failed.then(|| "_OTHER".into()),
            attributes,
        }
    }

    fn of_model(&self, model: &str, more: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let provider = text("gen_ai.provider.name", &self.provider);
        [provider, text("gen_ai.request.model", model)].into_iter().chain(more).collect()
    }

    fn encode(&self, commit: &Committed, operation: Operation) -> Value {
        let Operation { name, target, kind, id, parent, took, error, mut attributes } = operation;
        attributes.extend([
            text("gen_ai.operation.name", name),
            text("gen_ai.agent.name", &self.agent),
            text("gen_ai.conversation.id", commit.context.as_str()),
            text("tiny_harness.task.id", &commit.task.to_string()),
        ]);
        attributes
            .extend(commit.parent.map(|it| text("tiny_harness.task.parent", &it.to_string())));
        attributes.extend(error.as_ref().map(|error| text("error.type", error)));
        let end = commit.batch.at.as_nanosecond();
        json!({
            "traceId": commit.task.0.simple().to_string(),
            "spanId": format!("{id:016x}"),
            "parentSpanId": parent.map(|id| format!("{id:016x}")).unwrap_or_default(),
            "name": format!("{name} {target}").trim_end(),
            "kind": kind,
            "startTimeUnixNano": (end - took.as_nanos() as i128).to_string(),
            "endTimeUnixNano": end.to_string(),
            "attributes": attributes,
            "status": { "code": if error.is_some() { ERROR } else { 0 } },
        })
    }
}

/// A turn's span is made last, and perhaps on another node, so its children work out its id.
fn turn_id(task: TaskId, number: u32) -> u64 {
    task.0.as_u64_pair().1 ^ u64::from(number)
}

pub(crate) fn text(key: &str, value: &str) -> Value {
    attribute(key, "stringValue", value)
}

fn count(key: &str, value: u64) -> Value {
    attribute(key, "intValue", value.min(i64::MAX as u64).to_string())
}

fn attribute(key: &str, kind: &str, value: impl Into<Value>) -> Value {
    json!({ "key": key, "value": { kind: value.into() } })
}
