//! Anthropic's Messages API, with cache breakpoints and signed thinking.

use std::collections::HashMap;

use kernel::ports::{Effort, ToolSpec, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Decoder, Prompt, Tools, Wire,
    anthropic_messages::{breakpoint, messages},
    declaration, thinking_budget,
};
use crate::{
    failure::{Cause, Failure},
    reply::{Extra, Progress, Reply, Slot},
    turns::{Part, Turn},
};

/// The API requires a limit.
const USUAL_OUTPUT_LIMIT: u32 = 32_000;
const LEAST_THINKING: u32 = 1024;

pub(crate) struct Anthropic;

impl Wire for Anthropic {
    fn name(&self) -> &'static str {
        "anthropic"
    }

    fn route(&self, _: &str) -> String {
        "messages".into()
    }

    fn history_needs_tools(&self) -> bool {
        true
    }

    fn tools(&self, tools: &[ToolSpec]) -> Vec<Value> {
        let define = |tool: &ToolSpec| {
            let declared = declaration(tool, "input_schema");
            let mut names = declared["input_schema"]["properties"].as_object()?.keys();
            if let Some(name) = names.find(|name| !is_legal_argument(name)) {
                tracing::warn!(
                    "{} is left out: Anthropic refuses its argument {name:?}",
                    tool.name
                );
                return None;
            }
            Some(declared)
        };
        tools.iter().filter_map(define).collect()
    }

    fn body(&self, prompt: &Prompt) -> serde_json::Result<Vec<u8>> {
        let limit = prompt.max_output_tokens.unwrap_or(USUAL_OUTPUT_LIMIT);
        let (thinking, effort) = thinking(prompt, limit);
        // This breakpoint covers the tools too, and serves every task of the agent.
        let system = prompt
            .system
            .map(|text| json!([{ "type": "text", "text": text, "cache_control": breakpoint() }]));
        let settings = json!({
            "model": prompt.model,
            "stream": true,
            "max_tokens": limit,
            "system": system,
            "tool_choice": { "type": (prompt.tools == Tools::Forbidden).then_some("none") },
            "temperature": prompt.temperature.filter(|_| thinking.is_none()).map(|t| t.min(1.0)),
            "thinking": thinking,
            "output_config": { "effort": effort },
        });
        prompt.encode(settings, "messages", messages(&prompt.turns))
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Events>::default()
    }
}

fn is_legal_argument(name: &str) -> bool {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    (1..=64).contains(&name.len()) && name.chars().all(is_legal)
}

/// Models from 4.6 on take an effort; earlier ones take a budget within the output limit.
fn thinking(prompt: &Prompt, limit: u32) -> (Option<Value>, Option<Effort>) {
    let Some(effort) = prompt.effort else { return (None, None) };
    let mut numbers = prompt.model.split(['-', '.']).filter_map(|part| part.parse::<u8>().ok());
    if numbers.next().is_none_or(|major| (major, numbers.next().unwrap_or(0)) >= (4, 6)) {
        let effort = if effort == Effort::Minimal { Effort::Low } else { effort };
        return (Some(json!({ "type": "adaptive" })), Some(effort));
    }
    let budget = thinking_budget(effort).min(limit - limit / 3);
    let thinks = budget >= LEAST_THINKING && !is_in_thoughtless_loop(&prompt.turns);
    (thinks.then(|| json!({ "type": "enabled", "budget_tokens": budget })), None)
}

/// A budget is refused in the middle of a run of calls that did not begin with thinking.
fn is_in_thoughtless_loop(turns: &[Turn]) -> bool {
    let outputs = turns.iter().rev().filter_map(|turn| match turn {
        Turn::Assistant(parts) => Some(parts),
        _ => None,
    });
    let opening =
        outputs.take_while(|parts| parts.iter().any(|p| matches!(p, Part::Call(..)))).last();
    opening.is_some_and(|parts| !matches!(parts.first(), Some(Part::Opaque(_))))
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Opening,
    },
    ContentBlockStart {
        index: u64,
        content_block: Block,
    },
    ContentBlockDelta {
        index: u64,
        delta: Delta,
    },
    MessageDelta {
        delta: Closing,
        usage: Option<Tokens>,
    },
    MessageStop,
    Error {
        error: Value,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: Option<String>,
    },
    ToolUse {
        id: Option<String>,
        name: String,
    },
    Thinking(Extra),
    RedactedThinking(Extra),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Delta {
    #[serde(rename = "text_delta")]
    Text { text: String },
    #[serde(rename = "input_json_delta")]
    Arguments { partial_json: String },
    #[serde(rename = "thinking_delta")]
    Thinking { thinking: String },
    #[serde(rename = "signature_delta")]
    Signature { signature: String },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Opening {
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Closing {
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

#[derive(Default)]
struct Events {
    /// From the index of a block to the index of its call.
    calls: HashMap<u64, usize>,
}

impl Decoder for Events {
    fn read(&mut self, frame: &str, reply: &mut Reply) -> Result<(), Failure> {
        match serde_json::from_str(frame)? {
            Event::MessageStart { message } => count(message.usage, &mut reply.usage),
            Event::ContentBlockStart { index, content_block } => match content_block {
                Block::Text { text } => {
                    reply.open_text(Extra::new());
                    reply.write(text.unwrap_or_default());
                }
                Block::ToolUse { id, name } => {
                    self.calls.insert(index, reply.open_call(id, name, Extra::new()));
                }
                Block::Thinking(block) => keep("thinking", block, reply),
                Block::RedactedThinking(block) => keep("redacted_thinking", block, reply),
                Block::Other => {}
            },
            Event::ContentBlockDelta { index, delta } => match delta {
                Delta::Text { text } => reply.write(text),
                Delta::Arguments { partial_json } => {
                    if let Some(call) = self.calls.get(&index) {
                        reply.extend_call(*call, partial_json);
                    }
                }
                Delta::Thinking { thinking } => extend_kept("thinking", &thinking, reply),
                Delta::Signature { signature } => extend_kept("signature", &signature, reply),
                Delta::Other => {}
            },
            Event::MessageDelta { delta, usage } => {
                count(usage, &mut reply.usage);
                match delta.stop_reason.as_deref() {
                    None => return Ok(()),
                    Some("refusal") => {
                        return Err(Failure::new(Cause::Refused, "the model declined to answer"));
                    }
                    Some("max_tokens" | "model_context_window_exceeded") => reply.truncated = true,
                    Some(_) => {}
                }
                reply.progress = Progress::Stopped;
            }
            Event::MessageStop => reply.progress = Progress::Closed,
            Event::Error { error } => return Err(Failure::of_event(&error)),
            Event::Other => {}
        }
        Ok(())
    }
}

fn keep(kind: &str, mut block: Extra, reply: &mut Reply) {
    block.shift_insert(0, "type".into(), kind.into());
    reply.slots.push(Slot::Opaque(block));
}

fn extend_kept(field: &str, more: &str, reply: &mut Reply) {
    if let Some(Slot::Opaque(block)) = reply.slots.last_mut()
        && let Value::String(text) = block.entry(field).or_insert("".into())
    {
        text.push_str(more);
    }
}

/// Counts are running totals, and `input_tokens` leaves out what the cache read or wrote.
fn count(tokens: Option<Tokens>, usage: &mut Usage) {
    let Some(tokens) = tokens else { return };
    let cached = tokens.cache_read_input_tokens.unwrap_or_default();
    let fresh = [tokens.input_tokens, tokens.cache_creation_input_tokens].into_iter().flatten();
    usage.input = usage.input.max(fresh.fold(cached, u64::saturating_add));
    usage.cached = usage.cached.max(cached);
    usage.output = usage.output.max(tokens.output_tokens.unwrap_or_default());
}
