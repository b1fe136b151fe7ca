//! A reply of numbered chunks, as each provider streams it.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
pub enum Wire {
    ChatCompletions,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

impl Wire {
    pub const ALL: [Self; 5] =
        [Self::ChatCompletions, Self::Responses, Self::Anthropic, Self::Gemini, Self::Ollama];

    /// The keys of `[model]` that choose it.
    pub fn keys(self) -> &'static str {
        match self {
            Self::ChatCompletions => "provider = 'openai-compatible'",
            Self::Responses => "provider = 'openai-compatible'\napi = 'responses'",
            Self::Anthropic => "provider = 'anthropic'",
            Self::Gemini => "provider = 'gemini'",
            Self::Ollama => "provider = 'ollama'",
        }
    }

    /// What the synthetic model says to `count`.
    pub fn reply(self, count: usize) -> String {
        let chunks = (0..count).map(|index| self.chunk(&format!("{:04x}", index % 65_536)));
        let frame = |event: Value| match self {
            Self::Ollama => format!("{event}\n"),
            _ => format!("data: {event}\n\n"),
        };
        let end = if matches!(self, Self::ChatCompletions) { "data: [DONE]\n\n" } else { "" };
        chunks.chain([self.stop()]).map(frame).collect::<String>() + end
    }

    fn chunk(self, text: &str) -> Value {
        let id = "0123456789abcdef0123456789abcdef";
        match self {
            Self::ChatCompletions => json!({
                "id": id, "object": "chat.completion.chunk", "created": 1_790_000_000, "model": "mock",
                "choices": [{ "index": 0, "delta": { "content": text }, "finish_reason": null }],
            }),
            Self::Responses => json!({
                "type": "response.output_text.delta", "item_id": id, "output_index": 0,
                "content_index": 0, "delta": text, "logprobs": [],
            }),
            Self::Anthropic => json!({
                "type": "content_block_delta", "index": 0,
                "delta": { "type": "text_delta", "text": text },
            }),
            Self::Gemini => json!({
                "candidates": [{ "content": { "role": "model", "parts": [{ "text": text }] } }],
                "modelVersion": "mock", "responseId": id,
            }),
            Self::Ollama => json!({
                "model": "mock", "created_at": "2026-01-01T00:00:00Z",
                "message": { "role": "assistant", "content": text }, "done": false,
            }),
        }
    }

    fn stop(self) -> Value {
        match self {
            Self::ChatCompletions => json!({ "choices": [{ "finish_reason": "stop" }] }),
            Self::Responses => json!({ "type": "response.completed", "response": {} }),
            Self::Anthropic => json!({ "type": "message_stop" }),
            Self::Gemini => json!({ "candidates": [{ "finishReason": "STOP" }] }),
            Self::Ollama => json!({ "done": true }),
        }
    }
}
