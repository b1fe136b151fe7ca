//! A history as Chat Completions spells it, and as Ollama does with small differences.

use std::borrow::Cow;

use kernel::ports::ToolCall;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Prompt;
use crate::{
    reply::Extra,
    turns::{Part, Turn, arguments, arguments_text, legal_id, legal_name},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Openai,
    Compatible,
    Ollama,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub(super) enum Message<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
    },
    Assistant {
        content: Option<Cow<'a, str>>,
        #[serde(flatten)]
        reasoning: Option<&'a Extra>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: Cow<'a, str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool_name: Option<String>,
        content: &'a str,
    },
}

#[derive(Serialize)]
pub(super) struct Call<'a> {
    id: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<&'a str>,
    function: Function<'a>,
    #[serde(flatten)]
    extra: &'a Extra,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Function<'a> {
    Spelled { name: String, arguments: &'a str },
    Parsed { name: String, arguments: Map<String, Value> },
}

impl Dialect {
    pub(super) fn messages<'a>(self, prompt: &'a Prompt) -> Vec<Message<'a>> {
        let mut messages = Vec::from_iter(prompt.system.map(|content| Message::System { content }));
        for turn in &prompt.turns {
            match turn {
                Turn::User(content) => messages.push(Message::User { content }),
                Turn::Assistant(parts) => messages.push(self.assistant(parts)),
                Turn::Results(results) => {
                    messages.extend(results.iter().map(|result| Message::Tool {
                        tool_call_id: self.id(&result.call_id),
                        tool_name: (self == Self::Ollama).then(|| legal_name(&result.name)),
                        content: &result.content,
                    }));
                }
            }
        }
        messages
    }

    fn assistant<'a>(self, parts: &'a [Part]) -> Message<'a> {
        let (mut text, mut reasoning, mut tool_calls) = (Cow::default(), None, Vec::new());
        for part in parts {
            match part {
                Part::Opaque(fields) => reasoning = Some(fields),
                Part::Text(piece, _) => text += *piece,
                Part::Call(call, extra) => tool_calls.push(self.call(call, extra)),
            }
        }
        let content = (self == Self::Ollama || !text.is_empty()).then_some(text);
        Message::Assistant { content, reasoning, tool_calls }
    }

    fn call<'a>(self, call: &'a ToolCall, extra: &'a Extra) -> Call<'a> {
        let name = legal_name(&call.name);
        let (r#type, function) = match self {
            Self::Ollama => (None, Function::Parsed { name, arguments: arguments(call) }),
            _ => (Some("function"), Function::Spelled { name, arguments: arguments_text(call) }),
        };
        Call { id: self.id(&call.id), r#type, function, extra }
    }

    /// Some open models read meaning into their own ids, such as `functions.search:0`.
    fn id(self, id: &str) -> Cow<'_, str> {
        if self == Self::Openai { legal_id(id) } else { id.into() }
    }
}
