//! Schemas that are legal in MCP and refused by providers.

use std::sync::Arc;

use kernel::ports::ModelRequest;
use serde_json::{Value, json};

use crate::scene::*;

async fn adapted(schema: Value) -> Value {
    let request = ModelRequest { tools: Arc::new([tool("t", schema)]), ..ask("Hello") };
    sent("chat", request).await["tools"][0]["function"]["parameters"].take()
}

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties })
}

#[tokio::test]
async fn an_ordinary_schema_is_unchanged_even_where_names_look_like_keywords() {
    let mut schema = object(json!({
        "definitions": { "type": "string", "pattern": "^[a-z]+$", "default": null },
        "$ref": { "type": "array", "items": { "enum": [{ "$ref": "#/x" }] } },
        "either": { "anyOf": [{ "type": "integer", "minimum": 1 }, { "type": "null" }] },
    }));
    schema["required"] = json!(["definitions"]);
    schema["additionalProperties"] = json!(false);
    assert_eq!(adapted(schema.clone()).await, schema);
}

#[tokio::test]
async fn old_and_loose_spellings_are_repaired() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {
            "any": true,
            "never": false,
            "list": { "type": "array", "description": null },
            "pair": { "type": "array", "items": [{ "type": "string" }, { "type": "number" }] },
            "count": { "type": "number", "minimum": 0, "exclusiveMinimum": true, "required": true },
            "name": { "type": "string", "pattern": "^(?!x)" },
            "remote": { "$ref": "https://example.com/schema.json" },
        },
    });
    let expected = object(json!({
        "any": {},
        "list": { "type": "array", "items": {} },
        "pair": { "type": "array", "items": { "anyOf": [{ "type": "string" }, { "type": "number" }] } },
        "count": { "type": "number", "minimum": 0 },
        "name": { "type": "string", "description": "Must match ^(?!x)" },
        "remote": {},
    }));
    assert_eq!(adapted(schema).await, expected);
    assert_eq!(adapted(json!({})).await, object(json!({})));
}

#[tokio::test]
async fn alternatives_at_the_root_become_one_object() {
    let branch = |kind: &str| json!({ "properties": { "kind": { "const": kind }, kind: { "type": "string" } }, "required": ["kind", kind] });
    let mut expected = object(json!({
        "kind": { "anyOf": [{ "const": "id" }, { "const": "email" }] },
        "id": { "type": "string" },
        "email": { "type": "string" },
    }));
    expected["required"] = json!(["kind"]);
    let schema = json!({ "oneOf": [branch("id"), branch("email")], "not": { "required": ["x"] } });
    assert_eq!(adapted(schema).await, expected);
}

#[tokio::test]
async fn references_are_inlined_until_they_recur() {
    let node = object(json!({ "next": { "$ref": "#/definitions/node" } }));
    let schema = json!({ "$ref": "#/definitions/node", "definitions": { "node": node } });
    assert_eq!(adapted(schema).await, object(json!({ "next": { "type": "object" } })));
}

#[tokio::test]
async fn references_that_double_at_every_step_stay_small() {
    let step = |n: u32| {
        let next = json!({ "$ref": format!("#/$defs/{}", n + 1) });
        (n.to_string(), object(json!({ "a": next, "b": next })))
    };
    let schema = json!({ "$ref": "#/$defs/0", "$defs": (0..40).map(step).collect::<Value>() });
    assert!(adapted(schema).await.to_string().len() < 20_000);
}

#[tokio::test]
async fn a_tool_that_anthropic_cannot_take_is_left_out_alone() {
    let tools =
        Arc::new([tool("odd", object(json!({ "filter[id]": {} }))), tool("fine", json!({}))]);
    let body = sent("anthropic", ModelRequest { tools, ..ask("Hello") }).await;
    let fine =
        json!({ "name": "fine", "description": "A tool.", "input_schema": object(json!({})) });
    assert_eq!(body["tools"], json!([fine]));
}
