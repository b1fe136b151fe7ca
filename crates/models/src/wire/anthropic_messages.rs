//! A history as Anthropic spells it, with its cache breakpoints.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{
    reply::Extra,
    turns::{Part, Turn, arguments, legal_id, legal_name},
};

#[derive(Serialize)]
pub(super) struct Message<'a> {
    role: &'a str,
    content: Vec<Marked<'a>>,
}

#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    block: Block<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Value>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: String,
        input: Map<String, Value>,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        content: &'a str,
        is_error: bool,
    },
    #[serde(untagged)]
    Thinking(&'a Extra),
}

pub(super) fn breakpoint() -> Value {
    json!({ "type": "ephemeral" })
}

pub(super) fn messages<'a>(turns: &'a [Turn]) -> Vec<Message<'a>> {
    let mut messages: Vec<Message> = Vec::new();
    for turn in turns {
        let (role, blocks) = match turn {
            Turn::User(text) => ("user", vec![Block::Text { text }]),
            Turn::Assistant(parts) => ("assistant", parts.iter().filter_map(block).collect()),
            Turn::Results(results) => {
                let blocks = results.iter().map(|result| Block::ToolResult {
                    tool_use_id: legal_id(&result.call_id),
                    content: &result.content,
                    is_error: result.is_error,
                });
                ("user", blocks.collect())
            }
        };
        let blocks = blocks.into_iter().map(|block| Marked { block, cache_control: None });
        match messages.last_mut() {
            Some(last) if last.role == role => last.content.extend(blocks),
            _ => messages.push(Message { role, content: blocks.collect() }),
        }
    }
    // The newest breakpoint writes this round's prefix. The one before it reads the last round's,
    // which the provider would not find by itself from more than twenty blocks away.
    let from_users = messages.iter_mut().rev().filter(|message| message.role == "user");
    for block in from_users.take(2).filter_map(|message| message.content.last_mut()) {
        block.cache_control = Some(breakpoint());
    }
    messages
}

fn block<'a>(part: &'a Part) -> Option<Block<'a>> {
    match part {
        Part::Opaque(thinking) => Some(Block::Thinking(thinking)),
        Part::Text(text, _) if text.trim().is_empty() => None,
        Part::Text(text, _) => Some(Block::Text { text }),
        Part::Call(call, _) => Some(Block::ToolUse {
            id: legal_id(&call.id),
            name: legal_name(&call.name),
            input: arguments(call),
        }),
    }
}
