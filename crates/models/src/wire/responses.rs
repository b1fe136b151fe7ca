//! OpenAI's Responses API, used statelessly: reasoning returns encrypted and nothing is stored.

use std::borrow::Cow;

use kernel::ports::{ToolSpec, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Decoder, Prompt, Wire, chat::CachedTokens, declaration, extra_of};
use crate::{
    failure::{Cause, Failure},
    reply::{Extra, Progress, Reply, Slot},
    turns::{Part, Turn, arguments_text, legal_id, legal_name},
};

pub(crate) struct Responses;

impl Wire for Responses {
    fn name(&self) -> &'static str {
        "responses"
    }

    fn route(&self, _: &str) -> String {
        "responses".into()
    }

    fn tools(&self, tools: &[ToolSpec]) -> Vec<Value> {
        let define = |tool| {
            let mut function = declaration(tool, "parameters");
            function["type"] = "function".into();
            // Strict mode, the default here, would make every optional argument required.
            function["strict"] = false.into();
            function
        };
        tools.iter().map(define).collect()
    }

    fn body(&self, prompt: &Prompt) -> serde_json::Result<Vec<u8>> {
        // The models that cannot reason refuse the request for it.
        let reasons = !prompt.model.contains("gpt-4");
        let settings = json!({
            "model": prompt.model,
            "stream": true,
            "store": false,
            "include": reasons.then_some(["reasoning.encrypted_content"]),
            "instructions": prompt.system,
            "temperature": prompt.temperature,
            "max_output_tokens": prompt.max_output_tokens.map(|limit| limit.max(16)),
            "reasoning": { "effort": prompt.effort },
            "prompt_cache_key": prompt.task,
        });
        prompt.encode(settings, "input", input(&prompt.turns))
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Events>::default()
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'a str,
        status: &'a str,
        content: [OutputText<'a>; 1],
        #[serde(flatten)]
        extra: &'a Extra,
    },
    FunctionCall {
        call_id: Cow<'a, str>,
        name: String,
        arguments: &'a str,
        #[serde(flatten)]
        extra: &'a Extra,
    },
    FunctionCallOutput {
        call_id: Cow<'a, str>,
        output: &'a str,
    },
    #[serde(untagged)]
    Said {
        role: &'a str,
        content: &'a str,
    },
    #[serde(untagged)]
    Reasoning(&'a Extra),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "output_text")]
struct OutputText<'a> {
    text: &'a str,
    annotations: [(); 0],
}

fn input<'a>(turns: &'a [Turn]) -> Vec<Item<'a>> {
    let mut input = Vec::new();
    for turn in turns {
        match turn {
            Turn::User(content) => input.push(Item::Said { role: "user", content }),
            Turn::Assistant(parts) => input.extend(parts.iter().map(item)),
            Turn::Results(results) => {
                input.extend(results.iter().map(|result| Item::FunctionCallOutput {
                    call_id: legal_id(&result.call_id),
                    output: &result.content,
                }));
            }
        }
    }
    input
}

fn item<'a>(part: &'a Part) -> Item<'a> {
    match part {
        Part::Opaque(reasoning) => Item::Reasoning(reasoning),
        Part::Text(text, extra) => {
            let content = [OutputText { text, annotations: [] }];
            Item::Message { role: "assistant", status: "completed", content, extra }
        }
        Part::Call(call, extra) => Item::FunctionCall {
            call_id: legal_id(&call.id),
            name: legal_name(&call.name),
            arguments: arguments_text(call),
            extra,
        },
    }
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "response.output_item.added")]
    Added { item: OutputItem },
    #[serde(rename = "response.output_item.done")]
    Done { item: OutputItem },
    #[serde(rename = "response.output_text.delta", alias = "response.refusal.delta")]
    Text { delta: String },
    #[serde(rename = "response.function_call_arguments.delta")]
    Arguments { item_id: Option<String>, delta: String },
    #[serde(
        rename = "response.completed",
        alias = "response.incomplete",
        alias = "response.failed"
    )]
    Ended { response: Outcome },
    #[serde(rename = "error")]
    Error(Value),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum OutputItem {
    Message {
        id: Option<String>,
        phase: Option<String>,
    },
    FunctionCall {
        id: Option<String>,
        call_id: Option<String>,
        name: String,
        arguments: Option<String>,
    },
    Reasoning(Extra),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Outcome {
    error: Option<Value>,
    incomplete_details: Option<Incomplete>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input_tokens: u64,
    output_tokens: u64,
    input_tokens_details: Option<CachedTokens>,
}

#[derive(Default)]
struct Events {
    /// The item id of each call.
    calls: Vec<Option<String>>,
    has_reasoned: bool,
}

impl Decoder for Events {
    fn read(&mut self, frame: &str, reply: &mut Reply) -> Result<(), Failure> {
        match serde_json::from_str(frame)? {
            Event::Text { delta } => reply.write(delta),
            Event::Added { item: OutputItem::Message { id, phase } } => {
                let mut extra = self.tie(id);
                extra.extend(phase.map(|phase| ("phase".to_owned(), phase.into())));
                reply.open_text(extra);
            }
            Event::Added { item: OutputItem::FunctionCall { id, call_id, name, .. } } => {
                reply.open_call(call_id, name, self.tie(id.clone()));
                self.calls.push(id);
            }
            Event::Arguments { item_id, delta } => reply.extend_call(self.call(&item_id), delta),
            Event::Done { item: OutputItem::FunctionCall { id, arguments, .. } } => {
                let index = self.call(&id);
                if reply.calls.get(index).is_some_and(|call| call.arguments.is_empty()) {
                    reply.extend_call(index, arguments.unwrap_or_default());
                }
            }
            // Without its encrypted content an item only points at what was never stored.
            Event::Done { item: OutputItem::Reasoning(mut item) }
                if item
                    .get("encrypted_content")
                    .and_then(Value::as_str)
                    .is_some_and(|s| !s.is_empty()) =>
            {
                item.insert("type".into(), "reasoning".into());
                reply.slots.push(Slot::Opaque(item));
                self.has_reasoned = true;
            }
            Event::Ended { response } => return end(response, reply),
            Event::Error(event) => {
                return Err(Failure::of_event(event.get("error").unwrap_or(&event)));
            }
            Event::Added { .. } | Event::Done { .. } | Event::Other => {}
        }
        Ok(())
    }
}

impl Events {
    /// A reasoning item is refused unless the items that followed it return under their own ids.
    fn tie(&self, id: Option<String>) -> Extra {
        id.filter(|_| self.has_reasoned).map(|id| extra_of("id", id)).unwrap_or_default()
    }

    fn call(&self, item_id: &Option<String>) -> usize {
        let newest = self.calls.len().saturating_sub(1);
        self.calls.iter().rposition(|id| id == item_id).unwrap_or(newest)
    }
}

fn end(outcome: Outcome, reply: &mut Reply) -> Result<(), Failure> {
    if let Some(error) = outcome.error {
        return Err(Failure::of_event(&error));
    }
    match outcome.incomplete_details.and_then(|details| details.reason).as_deref() {
        None => {}
        Some("max_output_tokens") => reply.truncated = true,
        Some(reason) => return Err(Failure::new(Cause::Refused, format!("it stopped: {reason}"))),
    }
    let tokens = outcome.usage.unwrap_or_default();
    let cached = tokens.input_tokens_details.and_then(|details| details.cached_tokens);
    let (input, output) = (tokens.input_tokens, tokens.output_tokens);
    reply.usage = Usage { input, output, cached: cached.unwrap_or_default() };
    reply.progress = Progress::Closed;
    Ok(())
}
