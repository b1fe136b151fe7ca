//! What each provider is sent: settings, cache controls, and a history that it will accept.

use std::sync::Arc;

use kernel::ports::{Effort, Item, ModelOptions, ModelRequest, Output};
use serde_json::{Value, json};

use crate::scene::*;

fn tuned(model: &str, effort: Option<Effort>) -> ModelRequest {
    let (temperature, max_output_tokens) = (Some(0.5), Some(6000));
    let options =
        ModelOptions { model: Some(model.into()), temperature, max_output_tokens, effort };
    ModelRequest { options, ..ask("Hello") }
}

async fn settings(wire: &str, request: ModelRequest) -> Value {
    let task = json!(request.task);
    let mut body = sent(wire, request).await;
    let prompt = ["messages", "input", "contents", "system", "instructions", "systemInstruction"];
    let fields = body.as_object_mut().unwrap();
    fields.retain(|key, _| {
        !prompt.contains(&&**key) && !["tools", "model", "stream"].contains(&&**key)
    });
    fields.values_mut().filter(|value| **value == task).for_each(|value| *value = json!("task"));
    body
}

#[tokio::test]
async fn settings_are_spelled_as_each_model_wants() {
    let usage = json!({ "include_usage": true });
    let cases = [
        (
            "chat",
            "m",
            json!({ "stream_options": usage, "temperature": 0.5, "max_tokens": 6000, "reasoning_effort": "high" }),
        ),
        (
            "openai-chat",
            "m",
            json!({
                "stream_options": usage, "temperature": 0.5, "max_completion_tokens": 6000,
                "reasoning_effort": "high", "prompt_cache_key": "task",
            }),
        ),
        (
            "responses",
            "m",
            json!({
                "store": false, "include": ["reasoning.encrypted_content"], "temperature": 0.5,
                "max_output_tokens": 6000, "reasoning": { "effort": "high" }, "prompt_cache_key": "task",
            }),
        ),
        (
            "anthropic",
            "claude-sonnet-5",
            json!({
                "max_tokens": 6000, "thinking": { "type": "adaptive" }, "output_config": { "effort": "high" },
            }),
        ),
        (
            "anthropic",
            "claude-sonnet-4-20250514",
            json!({
                "max_tokens": 6000, "thinking": { "type": "enabled", "budget_tokens": 4000 },
            }),
        ),
        (
            "gemini",
            "gemini-3-flash",
            json!({ "generationConfig": {
            "temperature": 0.5, "maxOutputTokens": 6000, "thinkingConfig": { "thinkingLevel": "high" },
        } }),
        ),
        (
            "gemini",
            "gemini-2.5-pro",
            json!({ "generationConfig": {
            "temperature": 0.5, "maxOutputTokens": 6000, "thinkingConfig": { "thinkingBudget": 16384 },
        } }),
        ),
        (
            "ollama",
            "m",
            json!({
                "think": "high", "options": { "num_ctx": 32768, "num_predict": 6000, "temperature": 0.5 },
            }),
        ),
    ];
    for (wire, model, expected) in cases {
        assert_eq!(
            settings(wire, tuned(model, Some(Effort::High))).await,
            expected,
            "{wire} {model}"
        );
    }
    let thoughtless = settings("anthropic", tuned("claude-sonnet-5", None)).await;
    assert_eq!(thoughtless, json!({ "max_tokens": 6000, "temperature": 0.5 }));
    assert_eq!(settings("gemini", ask("Hello")).await, json!({}));
}

#[tokio::test]
async fn a_model_name_cannot_change_the_route() {
    let provider = Provider::answering([]).await;
    provider.run("gemini", tuned("../files?x=#", None)).await.unwrap_err();
    let received = provider.received.lock();
    assert_eq!(
        received[0].uri,
        "/v1beta/models/..%2Ffiles%3Fx%3D%23:streamGenerateContent?alt=sse"
    );
    assert_eq!(received[0].headers["x-goog-api-key"], KEY);
}

/// An empty output, a call that was illegal in every way, and messages that came meanwhile.
fn messy() -> ModelRequest {
    let calls = vec![call("functions.x:0", "9 no/such", "{\"cut")];
    let mut history = vec![user("One"), Item::Assistant(Arc::default())];
    history
        .extend(after_calls(" ", Output { text: "\n".into(), calls, reasoning: Some(json!(7)) }));
    history.extend([user("Two"), user("Three")]);
    request(history)
}

#[tokio::test]
async fn a_messy_history_is_made_legal_for_chat() {
    let function = json!({ "name": "_9_no_such", "arguments": "{}" });
    let calls = json!([{ "id": "functions.x:0", "type": "function", "function": function }]);
    let expected = json!([
        { "role": "system", "content": "Be brief." },
        { "role": "user", "content": "One\n\n(empty message)" },
        { "role": "assistant", "content": null, "tool_calls": calls },
        { "role": "tool", "tool_call_id": "functions.x:0", "content": "Sleet." },
        { "role": "user", "content": "Two\n\nThree" },
    ]);
    assert_eq!(sent("chat", messy()).await["messages"], expected);
}

#[tokio::test]
async fn anthropic_gets_a_legal_history_and_three_cache_breakpoints() {
    let body = sent("anthropic", messy()).await;
    let id = body["messages"][1]["content"][0]["id"].as_str().unwrap();
    assert!(id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), "{id}");
    let cached =
        |text| json!({ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } });
    let result =
        json!({ "type": "tool_result", "tool_use_id": id, "content": "Sleet.", "is_error": false });
    let expected = json!([
        { "role": "user", "content": [cached("One\n\n(empty message)")] },
        { "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": "_9_no_such", "input": {} }] },
        { "role": "user", "content": [result, cached("Two\n\nThree")] },
    ]);
    assert_eq!((&body["system"], &body["messages"]), (&json!([cached("Be brief.")]), &expected));
}

#[tokio::test]
async fn in_the_last_rounds_tools_are_stripped_or_forbidden() {
    let forbidding = [
        ("chat", Some(("tool_choice", json!("none")))),
        ("anthropic", Some(("tool_choice", json!({ "type": "none" })))),
        ("gemini", Some(("toolConfig", json!({ "functionCallingConfig": { "mode": "NONE" } })))),
        ("openai-chat", None),
        ("responses", None),
        ("ollama", None),
    ];
    for (wire, forbidding) in forbidding {
        let without_calls = sent(wire, ModelRequest { allow_calls: false, ..ask("Hi") }).await;
        assert!(!without_calls.to_string().contains("tool"), "{wire}: {without_calls}");

        let last_round = ModelRequest { allow_calls: false, ..messy() };
        for request in [last_round, ModelRequest { tools: Arc::new([]), ..messy() }] {
            let body = sent(wire, request).await;
            assert_eq!(body.get("tools").is_some(), forbidding.is_some(), "{wire}");
            assert!(forbidding.iter().all(|(key, value)| body[key] == *value), "{wire}: {body}");
        }
    }
}

#[tokio::test]
async fn a_changed_list_of_tools_reaches_the_provider() {
    let provider = Provider::answering([says("1"), says("2"), says("3")]).await;
    let model = connect("chat", &provider.origin);
    let first = ask("Hi");
    let changed = ModelRequest { tools: Arc::new([tool("tides", json!({}))]), ..first.clone() };
    for request in [first.clone(), first, changed] {
        run(&*model, request).await.unwrap();
    }
    let bodies = provider.bodies();
    assert_eq!(bodies[0].to_string(), bodies[1].to_string());
    assert_eq!(bodies[2]["tools"][0]["function"]["name"], "tides");
}
