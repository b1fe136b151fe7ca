//! Gemini's `streamGenerateContent`, with thought signatures kept on the parts they came with.

use std::borrow::Cow;

use kernel::ports::{ToolResult, ToolSpec, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Decoder, Prompt, Tools, Wire, arguments_of, declaration, extra_of, thinking_budget};
use crate::{
    failure::{Cause, Failure},
    reply::{Extra, Progress, Reply, Slot},
    turns::{Part, Turn, arguments, legal_id, legal_name},
};

const SIGNATURE: &str = "thoughtSignature";
/// What Gemini takes in place of a signature on a call that it did not sign itself.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub(crate) struct Gemini;

impl Wire for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn route(&self, model: &str) -> String {
        format!("{}:streamGenerateContent?alt=sse", Self::resource(model))
    }

    fn history_needs_tools(&self) -> bool {
        true
    }

    fn tools(&self, tools: &[ToolSpec]) -> Vec<Value> {
        if tools.is_empty() {
            return Vec::new();
        }
        let functions = tools.iter().map(|tool| declaration(tool, "parametersJsonSchema"));
        vec![json!({ "functionDeclarations": functions.collect::<Value>() })]
    }

    fn body(&self, prompt: &Prompt) -> serde_json::Result<Vec<u8>> {
        let is_older = prompt.model.contains("gemini-2");
        let settings = json!({
            "systemInstruction": prompt.system.map(|text| json!({ "parts": [{ "text": text }] })),
            "toolConfig": {
                "functionCallingConfig": { "mode": (prompt.tools == Tools::Forbidden).then_some("NONE") },
            },
            "generationConfig": {
                "temperature": prompt.temperature,
                "maxOutputTokens": prompt.max_output_tokens,
                "thinkingConfig": {
                    "thinkingBudget": prompt.effort.filter(|_| is_older).map(thinking_budget),
                    "thinkingLevel": prompt.effort.filter(|_| !is_older),
                },
            },
        });
        let contents: Vec<_> = prompt.turns.iter().map(|turn| message(turn, !is_older)).collect();
        prompt.encode(settings, "contents", contents)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(Gemini)
    }
}

impl Gemini {
    /// A model's path. The name may come from a participant, so it cannot leave its segment.
    pub(crate) fn resource(model: &str) -> String {
        let name = model.trim_start_matches("models/").as_bytes();
        format!("models/{}", url::form_urlencoded::byte_serialize(name).collect::<String>())
    }
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'a str,
    parts: Vec<Sent<'a>>,
}

#[derive(Serialize)]
struct Sent<'a> {
    #[serde(flatten)]
    data: Option<Data<'a>>,
    #[serde(flatten)]
    extra: Option<Cow<'a, Extra>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Data<'a> {
    Text(&'a str),
    FunctionCall { id: Cow<'a, str>, name: String, args: Map<String, Value> },
    FunctionResponse { id: Cow<'a, str>, name: String, response: Outcome<'a> },
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome<'a> {
    Output(&'a str),
    Error(&'a str),
}

fn message<'a>(turn: &'a Turn, needs_signature: bool) -> Message<'a> {
    let unsigned = |data| Sent { data: Some(data), extra: None };
    let response = |result: &'a ToolResult| {
        let outcome = if result.is_error { Outcome::Error } else { Outcome::Output };
        let (id, name) = (legal_id(&result.call_id), legal_name(&result.name));
        unsigned(Data::FunctionResponse { id, name, response: outcome(&result.content) })
    };
    let (role, parts) = match turn {
        Turn::User(text) => ("user", vec![unsigned(Data::Text(text))]),
        Turn::Assistant(parts) => ("model", model_parts(parts, needs_signature)),
        Turn::Results(results) => ("user", results.iter().map(response).collect()),
    };
    Message { role, parts }
}

fn model_parts<'a>(parts: &'a [Part], mut needs_signature: bool) -> Vec<Sent<'a>> {
    let encode = |part: &'a Part| {
        let (data, extra) = match part {
            Part::Opaque(thought) => (None, Cow::Borrowed(thought)),
            Part::Text(text, extra) => (Some(Data::Text(text)), Cow::Borrowed(extra)),
            Part::Call(call, extra) => {
                let mut extra = Cow::Borrowed(extra);
                if std::mem::take(&mut needs_signature) && !extra.contains_key(SIGNATURE) {
                    extra.to_mut().insert(SIGNATURE.into(), UNSIGNED.into());
                }
                let (id, name) = (legal_id(&call.id), legal_name(&call.name));
                (Some(Data::FunctionCall { id, name, args: arguments(call) }), extra)
            }
        };
        Sent { data, extra: Some(extra) }
    };
    parts.iter().map(encode).collect()
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chunk {
    candidates: Vec<Candidate>,
    usage_metadata: Option<Tokens>,
    prompt_feedback: Feedback,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Content,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Vec<Piece>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Piece {
    text: String,
    thought: bool,
    thought_signature: Option<String>,
    function_call: Option<Call>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    id: Option<String>,
    name: String,
    args: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tokens {
    prompt_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
    cached_content_token_count: u64,
}

impl Decoder for Gemini {
    fn read(&mut self, frame: &str, reply: &mut Reply) -> Result<(), Failure> {
        let chunk: Chunk = serde_json::from_str(frame)?;
        if let Some(error) = chunk.error {
            return Err(Failure::of_event(&error));
        }
        if let Some(reason) = chunk.prompt_feedback.block_reason {
            return Err(Failure::new(Cause::Refused, format!("it blocked the prompt: {reason}")));
        }
        if let Some(tokens) = chunk.usage_metadata {
            reply.usage = Usage {
                input: tokens.prompt_token_count,
                output: tokens.candidates_token_count.saturating_add(tokens.thoughts_token_count),
                cached: tokens.cached_content_token_count,
            };
        }
        let Some(candidate) = chunk.candidates.into_iter().next() else { return Ok(()) };
        for piece in candidate.content.parts {
            add(piece, reply);
        }
        let stopped = |cause, reason| Err(Failure::new(cause, format!("it stopped: {reason}")));
        match candidate.finish_reason.as_deref() {
            None => return Ok(()),
            Some("MAX_TOKENS") => reply.truncated = true,
            // Each call arrives whole, so one that arrived is good whatever the reason says.
            Some(reason) if reason == "STOP" || !reply.calls.is_empty() => {}
            Some(reason @ ("MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" | "OTHER")) => {
                return stopped(Cause::Broken, reason);
            }
            Some(reason) => return stopped(Cause::Refused, reason),
        }
        reply.progress = Progress::Stopped;
        Ok(())
    }
}

fn add(piece: Piece, reply: &mut Reply) {
    let signed = piece.thought_signature.map(|signature| extra_of(SIGNATURE, signature));
    match (piece.function_call, signed) {
        (Some(call), signed) => {
            let index = reply.open_call(call.id, call.name, signed.unwrap_or_default());
            reply.extend_call(index, arguments_of(call.args));
        }
        (None, Some(mut thought)) if piece.thought => {
            thought.extend([("text".into(), piece.text.into()), ("thought".into(), true.into())]);
            reply.slots.push(Slot::Opaque(thought));
        }
        // A signed part must not be joined to its neighbours.
        (None, Some(signed)) => {
            reply.open_text(signed);
            reply.write(piece.text);
            reply.open_text(Extra::new());
        }
        (None, None) if piece.thought => {}
        (None, None) => reply.write(piece.text),
    }
}
