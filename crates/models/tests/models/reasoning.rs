//! Signed reasoning returns unchanged, once and in order; and usage is counted as the port says.

use axum::response::{IntoResponse, Response};
use kernel::ports::{ModelRequest, Usage};
use serde_json::{Value, json};

use crate::scene::*;

const USAGE: Usage = Usage { input: 100, output: 20, cached: 60 };

/// The first round, and the body of the request that follows it.
async fn round_trip(wire: &str, response: Response) -> (Round, Value) {
    let round = Provider::answering([response]).await.run(wire, ask("Weather?")).await.unwrap();
    let body = sent(wire, next(&round)).await;
    (round, body)
}

fn next(round: &Round) -> ModelRequest {
    request(after_calls("Weather?", round.output()))
}

fn anthropic_stream() -> Response {
    let start = |index, block| json!({ "type": "content_block_start", "index": index, "content_block": block });
    let more =
        |index, delta| json!({ "type": "content_block_delta", "index": index, "delta": delta });
    let usage = json!({ "input_tokens": 10, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 60 });
    events([
        json!({ "type": "message_start", "message": { "usage": usage } }),
        start(0, json!({ "type": "thinking", "thinking": "" })),
        more(0, json!({ "type": "thinking_delta", "thinking": "Which " })),
        more(0, json!({ "type": "thinking_delta", "thinking": "city?" })),
        more(0, json!({ "type": "signature_delta", "signature": "SIGNED" })),
        json!({ "type": "ping" }),
        start(1, json!({ "type": "text", "text": "" })),
        more(1, json!({ "type": "text_delta", "text": "Ser på været." })),
        start(2, json!({ "type": "redacted_thinking", "data": "SEALED" })),
        start(3, json!({ "type": "tool_use", "id": "toolu_1", "name": "weather", "input": {} })),
        more(3, json!({ "type": "input_json_delta", "partial_json": "{\"city\": \"Oslo\"}" })),
        json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" }, "usage": { "output_tokens": 20 } }),
        json!({ "type": "message_stop" }),
    ])
}

#[tokio::test]
async fn anthropic_thinking_returns_in_its_place() {
    let (round, body) = round_trip("anthropic", anthropic_stream()).await;
    let expected = json!([
        { "type": "thinking", "thinking": "Which city?", "signature": "SIGNED" },
        { "type": "text", "text": "Ser på været." },
        { "type": "redacted_thinking", "data": "SEALED" },
        { "type": "tool_use", "id": "toolu_1", "name": "weather", "input": { "city": "Oslo" } },
    ]);
    assert_eq!((&body["messages"][1]["content"], round.completion.usage), (&expected, USAGE));
}

#[tokio::test]
async fn reasoning_goes_to_no_other_provider_or_model() {
    let (round, _) = round_trip("anthropic", anthropic_stream()).await;
    for wire in WIRES {
        let mut request = next(&round);
        request.options.model = (wire == "anthropic").then(|| "model-2".into());
        let body = sent(wire, request).await.to_string();
        assert!(body.contains("Ser på været.") && body.contains("Oslo"), "{body}");
        assert!(!body.contains("SIGNED") && !body.contains("SEALED"), "{body}");
        assert_eq!(body.contains("skip_thought_signature_validator"), wire == "gemini");
    }
}

#[tokio::test]
async fn a_signature_that_has_expired_is_dropped() {
    let (round, _) = round_trip("anthropic", anthropic_stream()).await;
    let expired = refusal(400, "messages.1.content.0: Invalid `signature` in `thinking` block");
    let provider = Provider::answering([expired, anthropic_stream()]).await;
    provider.run("anthropic", next(&round)).await.unwrap();
    let signed: Vec<_> =
        provider.bodies().iter().map(|b| b.to_string().contains("SIGNED")).collect();
    assert_eq!(signed, [true, false]);
}

#[tokio::test]
async fn gemini_signatures_stay_on_their_parts() {
    let chunk = |parts| json!({ "candidates": [{ "content": { "parts": parts } }] });
    let call = |id| json!({ "id": id, "name": "weather", "args": { "city": "Oslo" } });
    let usage = json!({
        "promptTokenCount": 100, "cachedContentTokenCount": 60,
        "candidatesTokenCount": 5, "thoughtsTokenCount": 15,
    });
    let signed = [
        json!({ "text": "look.", "thoughtSignature": "ONE" }),
        json!({ "functionCall": call("a"), "thoughtSignature": "TWO" }),
        json!({ "functionCall": call("b") }),
        json!({ "text": "", "thoughtSignature": "THREE" }),
    ];
    let stream = events([
        chunk(json!([{ "text": "Hmm.", "thought": true }, { "text": "Let " }])),
        chunk(json!([{ "text": "me " }])),
        chunk(json!(signed)),
        json!({ "candidates": [{ "finishReason": "STOP" }], "usageMetadata": usage }),
    ]);
    let (round, body) = round_trip("gemini", stream).await;
    let expected: Value = [json!({ "text": "Let me " })].into_iter().chain(signed).collect();
    assert_eq!((round.text().as_str(), round.completion.usage), ("Let me look.", USAGE));
    assert_eq!(body["contents"][1]["parts"], expected);
}

#[tokio::test]
async fn encrypted_reasoning_returns_with_the_call_that_followed_it() {
    let item = |stage: &str, item: &Value| json!({ "type": format!("response.output_item.{stage}"), "item": item });
    let reasoning =
        json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "SEALED" });
    let call = json!({ "type": "function_call", "id": "fc_1", "call_id": "c", "name": "weather", "arguments": "{}" });
    let usage = json!({ "input_tokens": 100, "output_tokens": 20, "input_tokens_details": { "cached_tokens": 60 } });
    let stream = events([
        item("added", &reasoning),
        item("done", &reasoning),
        item("added", &call),
        item("done", &call),
        json!({ "type": "response.completed", "response": { "error": null, "usage": usage } }),
    ]);
    let (round, body) = round_trip("responses", stream).await;
    assert_eq!(body["input"].as_array().unwrap()[1..3], [reasoning, call]);
    assert_eq!(round.completion.usage, USAGE);
}

#[tokio::test]
async fn compatible_servers_get_their_own_reasoning_fields_back() {
    let detail = |text, signature: Option<&str>| json!({ "type": "reasoning.text", "index": 0, "text": text, "signature": signature });
    let extra = json!({ "google": { "thought_signature": "SIGNED" } });
    let function = json!({ "name": "weather", "arguments": "{}" });
    let call =
        json!({ "id": "a", "type": "function", "function": function, "extra_content": extra });
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": { "cached_tokens": 60 } });
    let stream = events([
        delta(
            json!({ "reasoning_content": "Which ", "reasoning_details": [detail("Which ", None)] }),
        ),
        delta(
            json!({ "reasoning_content": "city?", "reasoning_details": [detail("city?", Some("S"))] }),
        ),
        json!({ "choices": [{ "delta": { "tool_calls": [call] }, "finish_reason": "tool_calls" }] }),
        json!({ "choices": [], "usage": usage }),
    ]);
    let (round, body) = round_trip("chat", stream).await;
    let expected = json!({
        "role": "assistant", "content": null, "tool_calls": [call],
        "reasoning_content": "Which city?", "reasoning_details": [detail("Which city?", Some("S"))],
    });
    assert_eq!((&body["messages"][2], round.completion.usage), (&expected, USAGE));
}

#[tokio::test]
async fn every_wire_reports_the_output_limit() {
    let incomplete = json!({ "incomplete_details": { "reason": "max_output_tokens" } });
    let cases = [
        ("chat", chat([], "length")),
        ("responses", events([json!({ "type": "response.incomplete", "response": incomplete })])),
        (
            "anthropic",
            events([json!({ "type": "message_delta", "delta": { "stop_reason": "max_tokens" } })]),
        ),
        ("gemini", events([json!({ "candidates": [{ "finishReason": "MAX_TOKENS" }] })])),
        ("ollama", r#"{"done":true,"done_reason":"length"}"#.into_response()),
    ];
    for (wire, response) in cases {
        assert!(round_trip(wire, response).await.0.completion.truncated, "{wire}");
    }
}
