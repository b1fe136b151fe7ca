//! Gemini's `streamGenerateContent`, with thought signatures kept on the parts they came with.

use kernel::ports::{ToolSpec, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Decoder, Prompt, Tools, Wire, arguments_of, declaration, extra_of, thinking_budget, with_extra,
};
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

    fn body(&self, prompt: Prompt) -> Value {
        let is_older = prompt.model.contains("gemini-2");
        let content = |turn| {
            let (role, parts) = match turn {
                Turn::User(text) => ("user", json!([{ "text": text }])),
                Turn::Assistant(parts) => ("model", model_parts(parts, !is_older)),
                Turn::Results(results) => {
                    let responses = results.iter().map(|result| {
                        let key = if result.is_error { "error" } else { "output" };
                        json!({ "functionResponse": {
                            "id": legal_id(&result.call_id),
                            "name": legal_name(&result.name),
                            "response": { key: result.content },
                        } })
                    });
                    ("user", responses.collect())
                }
            };
            Value::from_iter([("role", role.into()), ("parts", parts)])
        };
        let mut body = json!({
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
        body["contents"] = prompt.turns.into_iter().map(content).collect();
        body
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

fn model_parts(parts: Vec<Part>, mut needs_signature: bool) -> Value {
    let encode = |part| match part {
        Part::Opaque(thought) => Value::Object(thought),
        Part::Text(text, extra) => with_extra(json!({ "text": text }), extra),
        Part::Call(call, mut extra) => {
            if std::mem::take(&mut needs_signature) {
                extra.entry(SIGNATURE).or_insert(UNSIGNED.into());
            }
            let (id, name) = (legal_id(&call.id), legal_name(&call.name));
            let call = json!({ "id": id, "name": name, "args": arguments(call) });
            with_extra(json!({ "functionCall": call }), extra)
        }
    };
    parts.into_iter().map(encode).collect()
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
