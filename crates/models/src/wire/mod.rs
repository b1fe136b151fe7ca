//! The wire formats. Each one writes a request and reads a stream, and does no I/O.

mod anthropic;
mod anthropic_messages;
mod chat;
mod chat_calls;
mod chat_messages;
mod gemini;
mod ollama;
mod responses;

use std::collections::BTreeMap;

pub(crate) use anthropic::Anthropic;
pub(crate) use chat::Chat;
pub(crate) use gemini::Gemini;
use kernel::{
    TaskId,
    ports::{Effort, ToolSpec},
};
pub(crate) use ollama::Ollama;
pub(crate) use responses::Responses;
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

use crate::{
    concession::Concession,
    failure::Failure,
    frames::Framing,
    reply::{Extra, Reply},
    schema,
    turns::Turn,
};

pub(crate) trait Wire: Send + Sync {
    /// Stored with reasoning, so it never changes.
    fn name(&self) -> &'static str;

    fn route(&self, model: &str) -> String;

    fn framing(&self) -> Framing {
        Framing::Events
    }

    /// Whether a history that holds calls may be refused when no tool is defined.
    fn history_needs_tools(&self) -> bool {
        false
    }

    /// The value of the request's `tools` field.
    fn tools(&self, tools: &[ToolSpec]) -> Vec<Value>;

    fn body(&self, prompt: &Prompt) -> serde_json::Result<Vec<u8>>;

    fn decoder(&self) -> Box<dyn Decoder>;
}

pub(crate) trait Decoder: Send {
    fn read(&mut self, frame: &str, reply: &mut Reply) -> Result<(), Failure>;

    /// Called once the reply is whole. Its text and calls can no longer grow.
    fn finish(&mut self, _reply: &mut Reply) {}
}

pub(crate) struct Prompt<'a> {
    pub task: TaskId,
    pub model: &'a str,
    pub system: Option<&'a str>,
    pub turns: Vec<Turn<'a>>,
    pub tools: Tools,
    /// What [`Wire::tools`] gave, unless they are absent.
    pub definitions: Option<&'a RawValue>,
    pub temperature: Option<f64>,
    pub max_output_tokens: Option<u32>,
    pub effort: Option<Effort>,
    pub concessions: &'a [Concession],
}

impl Prompt<'_> {
    /// A request of the `settings` that are set, the tools, and the `history` under `key`. That is
    /// most of it, so it is written from borrowed text and never becomes a `Value`.
    fn encode(
        &self,
        mut settings: Value,
        key: &str,
        history: impl Serialize,
    ) -> serde_json::Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Body<'a, H> {
            #[serde(flatten)]
            settings: Value,
            #[serde(flatten)]
            history: BTreeMap<&'a str, H>,
            #[serde(skip_serializing_if = "Option::is_none")]
            tools: Option<&'a RawValue>,
        }
        drop_unset(&mut settings);
        let history = [(key, history)].into();
        serde_json::to_vec(&Body { settings, history, tools: self.definitions })
    }
}

fn drop_unset(settings: &mut Value) {
    if let Value::Object(fields) = settings {
        fields.values_mut().for_each(drop_unset);
        fields.retain(|_, value| !value.is_null() && *value != json!({}));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tools {
    Absent,
    Callable,
    Forbidden,
}

/// A tool's name and description, with its adapted schema under `schema_key`.
fn declaration(tool: &ToolSpec, schema_key: &str) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        schema_key: schema::adapt(&tool.parameters),
    })
}

fn extra_of(key: &str, value: impl Into<Value>) -> Extra {
    Extra::from_iter([(key.to_owned(), value.into())])
}

/// Arguments arrive as text from some servers and as an object from others.
fn arguments_of(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// For models that take a number of tokens to think with in place of a level.
fn thinking_budget(effort: Effort) -> u32 {
    match effort {
        Effort::Minimal => 1024,
        Effort::Low => 2048,
        Effort::Medium => 8192,
        Effort::High => 16_384,
    }
}
