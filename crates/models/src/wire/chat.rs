//! OpenAI's Chat Completions, as OpenAI and the many servers that imitate it speak it.

use kernel::ports::{ToolSpec, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Decoder, Prompt, Tools, Wire,
    chat_calls::{CallDelta, Calls},
    chat_messages::Dialect,
    declaration,
};
use crate::{
    concession::Concession,
    failure::{Cause, Failure},
    reply::{Extra, Progress, Reply, Slot},
};

const MOST_OPENAI_TOOLS: usize = 128;

pub(crate) struct Chat {
    /// Other servers refuse OpenAI's newer fields.
    pub is_openai: bool,
}

impl Wire for Chat {
    fn name(&self) -> &'static str {
        "chat"
    }

    fn route(&self, _: &str) -> String {
        "chat/completions".into()
    }

    /// A compatible server may be a gateway to a provider that does.
    fn history_needs_tools(&self) -> bool {
        !self.is_openai
    }

    fn tools(&self, mut tools: &[ToolSpec]) -> Vec<Value> {
        if self.is_openai && tools.len() > MOST_OPENAI_TOOLS {
            let (kept, rest) = tools.split_at(MOST_OPENAI_TOOLS);
            let names: Vec<_> = rest.iter().map(|tool| &*tool.name).collect();
            tracing::warn!(
                "OpenAI takes {MOST_OPENAI_TOOLS} tools; left out: {}",
                names.join(", ")
            );
            tools = kept;
        }
        tools.iter().map(function).collect()
    }

    fn body(&self, prompt: &Prompt) -> serde_json::Result<Vec<u8>> {
        let gave_up = |concession| prompt.concessions.contains(&concession);
        let limit = match self.is_openai || gave_up(Concession::MaxTokens) {
            true => "max_completion_tokens",
            false => "max_tokens",
        };
        let settings = json!({
            "model": prompt.model,
            "stream": true,
            "stream_options": { "include_usage": (!gave_up(Concession::StreamUsage)).then_some(true) },
            "tool_choice": (prompt.tools == Tools::Forbidden).then_some("none"),
            "temperature": prompt.temperature,
            limit: prompt.max_output_tokens,
            "reasoning_effort": prompt.effort,
            "prompt_cache_key": self.is_openai.then_some(prompt.task),
        });
        let dialect = if self.is_openai { Dialect::Openai } else { Dialect::Compatible };
        prompt.encode(settings, "messages", dialect.messages(prompt))
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Chunks>::default()
    }
}

pub(super) fn function(tool: &ToolSpec) -> Value {
    json!({ "type": "function", "function": declaration(tool, "parameters") })
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Tokens>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    /// In place of `delta`, from a server that does not stream.
    message: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Delta {
    content: Option<Content>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Extra>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<ContentPart>),
}

#[derive(Deserialize)]
struct ContentPart {
    text: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<CachedTokens>,
    prompt_cache_hit_tokens: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct CachedTokens {
    pub cached_tokens: Option<u64>,
}

#[derive(Default)]
struct Chunks {
    calls: Calls,
    /// DeepSeek and Kimi want this back.
    reasoning_content: String,
    /// OpenRouter's wrapping of other providers' signed reasoning.
    reasoning_details: Vec<Extra>,
}

impl Decoder for Chunks {
    fn read(&mut self, frame: &str, reply: &mut Reply) -> Result<(), Failure> {
        if frame.trim() == "[DONE]" {
            reply.progress = Progress::Closed;
            return Ok(());
        }
        let chunk: Chunk = serde_json::from_str(frame)?;
        if let Some(error) = chunk.error {
            return Err(Failure::of_event(&error));
        }
        if let Some(tokens) = chunk.usage {
            let cached = tokens.prompt_tokens_details.and_then(|details| details.cached_tokens);
            reply.usage = Usage {
                input: tokens.prompt_tokens.unwrap_or_default(),
                output: tokens.completion_tokens.unwrap_or_default(),
                cached: cached.or(tokens.prompt_cache_hit_tokens).unwrap_or_default(),
            };
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        if let Some(delta) = choice.delta.or(choice.message) {
            self.apply(delta, reply);
        }
        match choice.finish_reason.as_deref() {
            None | Some("") => {}
            Some("content_filter") => {
                return Err(Failure::new(Cause::Refused, "its content filter stopped the answer"));
            }
            Some("error") => return Err(Failure::new(Cause::Broken, "it stopped with an error")),
            Some(reason) => {
                reply.truncated |= matches!(reason, "length" | "model_length");
                reply.progress = Progress::Stopped;
            }
        }
        Ok(())
    }

    fn finish(&mut self, reply: &mut Reply) {
        let Self { reasoning_content, reasoning_details, .. } = std::mem::take(self);
        let mut fields = Extra::new();
        if !reasoning_content.is_empty() {
            fields.insert("reasoning_content".into(), reasoning_content.into());
        }
        if !reasoning_details.is_empty() {
            fields.insert("reasoning_details".into(), reasoning_details.into());
        }
        if !fields.is_empty() {
            reply.slots.insert(0, Slot::Opaque(fields));
        }
    }
}

impl Chunks {
    fn apply(&mut self, delta: Delta, reply: &mut Reply) {
        match delta.content {
            Some(Content::Text(text)) => reply.write(text),
            Some(Content::Parts(parts)) => {
                reply.write(parts.into_iter().filter_map(|part| part.text).collect());
            }
            None => {}
        }
        reply.write(delta.refusal.unwrap_or_default());
        for call in delta.tool_calls.into_iter().flatten() {
            self.calls.apply(call, reply);
        }
        self.reasoning_content.extend(delta.reasoning_content);
        for detail in delta.reasoning_details.into_iter().flatten() {
            self.add_detail(detail);
        }
    }

    /// A signature covers the whole text of its block, so the pieces are joined again.
    fn add_detail(&mut self, piece: Extra) {
        let continues = |last: &&mut Extra| {
            !piece.contains_key("data")
                && ["type", "index"].iter().all(|k| last.get(*k) == piece.get(*k))
        };
        let Some(last) = self.reasoning_details.last_mut().filter(continues) else {
            return self.reasoning_details.push(piece);
        };
        for (key, value) in piece.into_iter().filter(|(_, value)| !value.is_null()) {
            match (last.get_mut(&key), &value) {
                (Some(Value::String(text)), Value::String(more))
                    if matches!(&*key, "text" | "summary" | "signature") =>
                {
                    text.push_str(more);
                }
                _ => drop(last.insert(key, value)),
            }
        }
    }
}
