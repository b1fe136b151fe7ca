//! A request's history as turns that every provider accepts, whatever the model wrote before.

use std::{
    borrow::Cow,
    hash::{DefaultHasher, Hash, Hasher},
};

use kernel::ports::{Item, ModelRequest, Output, ToolCall, ToolResult};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::reply::{Extra, Layout, Slot};

/// No turn is empty, and no two user turns stand in a row.
pub(crate) enum Turn<'a> {
    User(Cow<'a, str>),
    Assistant(Vec<Part<'a>>),
    Results(&'a [ToolResult]),
}

pub(crate) enum Part<'a> {
    Opaque(Extra),
    Text(&'a str, Extra),
    Call(&'a ToolCall, Extra),
}

/// Only the reasoning that `author` wrote is sent back.
pub(crate) fn of<'a>(request: &'a ModelRequest, author: Option<&str>) -> Vec<Turn<'a>> {
    let mut turns = Vec::new();
    for item in request.items() {
        match item {
            Item::User(text) => {
                let text = if text.trim().is_empty() { "(empty message)" } else { text };
                match turns.last_mut() {
                    Some(Turn::User(earlier)) => earlier.to_mut().extend(["\n\n", text]),
                    _ => turns.push(Turn::User(text.into())),
                }
            }
            Item::Assistant(output) if output.text.trim().is_empty() && output.calls.is_empty() => {
            }
            Item::Assistant(output) => {
                let signed = author.and_then(|author| signed_parts(output, author));
                turns.push(Turn::Assistant(signed.unwrap_or_else(|| plain_parts(output))));
            }
            Item::Results(results) => turns.push(Turn::Results(results)),
        }
    }
    turns
}

fn plain_parts(output: &Output) -> Vec<Part<'_>> {
    let text = (!output.text.trim().is_empty()).then(|| Part::Text(&output.text, Extra::new()));
    text.into_iter().chain(output.calls.iter().map(|call| Part::Call(call, Extra::new()))).collect()
}

/// The parts as the provider sent them, unless the output has changed since.
fn signed_parts<'a>(output: &'a Output, author: &str) -> Option<Vec<Part<'a>>> {
    let layout = Layout::deserialize(output.reasoning.as_ref()?).ok()?;
    if layout.author != author {
        return None;
    }
    let (mut text, mut calls) = (&*output.text, output.calls.iter());
    let mut parts = Vec::new();
    for slot in layout.slots {
        match slot {
            Slot::Opaque(part) => parts.push(Part::Opaque(part)),
            Slot::Text(0, extra) if extra.is_empty() => {}
            Slot::Text(bytes, extra) => {
                let (piece, rest) = text.split_at_checked(bytes)?;
                text = rest;
                parts.push(Part::Text(piece, extra));
            }
            Slot::Call(extra) => parts.push(Part::Call(calls.next()?, extra)),
        }
    }
    // Providers refuse reasoning that leads to nothing.
    while matches!(parts.last(), Some(Part::Opaque(_))) {
        parts.pop();
    }
    (text.is_empty() && calls.next().is_none()).then_some(parts)
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// A model may have called a tool by a name that its provider refuses to read back.
pub(crate) fn legal_name(name: &str) -> String {
    let prefix =
        if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') { "" } else { "_" };
    let rest = name.chars().map(|c| if is_plain(c) { c } else { '_' });
    prefix.chars().chain(rest).take(64).collect()
}

/// An id that another provider made may be too long for this one, or oddly spelled.
pub(crate) fn legal_id(id: &str) -> Cow<'_, str> {
    if id.len() <= 40 && id.chars().all(is_plain) {
        return id.into();
    }
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    format!("call_{:016x}", hasher.finish()).into()
}

/// The arguments if they are an object, else `{}`; the call's result says what was wrong.
pub(crate) fn arguments(call: &ToolCall) -> Map<String, Value> {
    serde_json::from_str(&call.arguments).unwrap_or_default()
}

/// [`arguments`] as text, spelled as the model spelled them.
pub(crate) fn arguments_text(call: &ToolCall) -> &str {
    if is_whole_object(&call.arguments) { &call.arguments } else { "{}" }
}

pub(crate) fn is_whole_object(text: &str) -> bool {
    text.trim_end().ends_with('}') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}
