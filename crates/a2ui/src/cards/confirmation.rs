//! The card on which a person approves a write, and the edits that they may make there.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::field::{self, Field, Kind};
use super::form::note;
use super::{CONFIRM, DISMISS};
use crate::invalid::{Invalid, invalid, quoted};
use crate::layout::{Layout, bound, event};
use crate::markdown::{fenced, is_invisible, literal, revealed};
use crate::{Message, display, pointer};

/// The controls' values. `/arguments` stays what is stored, and a large argument is never sent back.
const EDITS: &str = "/edits";
/// More than this would scroll out of sight in a control, so it is shown whole and read-only.
const MAX_EDITABLE_BYTES: usize = 600;
const MAX_EDITABLE_LINES: usize = 6;
/// A longer value goes in several components, so that each fits in an event.
const BLOCK_CHARS: usize = 32_000;

/// Where a proposed write stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pending,
    Running,
    Committed,
    Failed,
    /// It was cut off, and may have run.
    Unknown,
    Dismissed,
    Expired,
}

/// A proposed write, as it is stored.
#[derive(Debug, Clone, Copy)]
pub struct Confirmation<'a> {
    pub surface_id: &'a str,
    pub title: &'a str,
    pub tool: &'a str,
    pub description: &'a str,
    pub schema: &'a Value,
    pub arguments: &'a Map<String, Value>,
    /// With none, the card has no buttons and nothing on it can be edited.
    pub token: Option<&'a str>,
    pub expires_at: Timestamp,
    /// The name of the sub-task that proposed it.
    pub origin: Option<&'a str>,
    pub status: Status,
    pub reference: Option<&'a str>,
    /// Why it failed, or who confirmed it.
    pub detail: Option<&'a str>,
}

/// The basic-catalog card for a proposal. It shows every argument under its own name, literally.
pub fn confirmation(card: &Confirmation<'_>) -> Vec<Message> {
    let token = card.token.filter(|_| card.status == Status::Pending);
    let mut layout = Layout::default();
    let title = if card.title.is_empty() { card.tool } else { card.title };
    let mut children = vec![layout.text("title", &revealed(title), "h3")];
    let origin = card.origin.map(|name| format!(", from the sub-task {name}")).unwrap_or_default();
    children.extend(note(&mut layout, "tool", &format!("{}{origin}", card.tool)));
    children.extend(note(&mut layout, "description", card.description));

    let fields = field::fields(card.schema);
    let mut edits = Map::new();
    for (at, (key, value)) in card.arguments.iter().enumerate() {
        let id = format!("argument-{at}");
        let kind = kind_of(&fields, key, Some(value));
        if token.is_some() && is_editable(kind, key, value) {
            children.push(kind.control(&mut layout, &id, key, &pointer::child(EDITS, key), value));
            edits.insert(key.clone(), kind.to_control(value));
        } else {
            children.push(read_only(&mut layout, &id, key, value));
        }
    }
    if card.arguments.is_empty() {
        children.push(layout.text("no-arguments", "It takes no arguments.", "body"));
    }

    children.push(layout.add("status", "Text", json!({"text": status_line(card)})));
    children.extend(note(&mut layout, "detail", card.detail.unwrap_or_default()));
    let mut data = json!({"status": card.status, "tool": card.tool, "expiresAt": card.expires_at, "arguments": card.arguments});
    if let Some(reference) = card.reference {
        data["reference"] = reference.into();
    }
    if let Some(token) = token {
        data["edits"] = edits.into();
        let confirm = event(CONFIRM, json!({"token": token, "arguments": bound(EDITS)}));
        let buttons = [
            layout.button("confirm", "Confirm", json!({"variant": "primary", "action": confirm})),
            layout.button(
                "dismiss",
                "Dismiss",
                json!({"action": event(DISMISS, json!({"token": token}))}),
            ),
        ];
        children.push(layout.add("actions", "Row", json!({"children": buttons})));
    }
    layout.card(children).into_messages(card.surface_id, Some(data))
}

/// The stored arguments with a person's edits, each coerced to its type. An edit that repeats the
/// stored value keeps it exactly. The caller still validates the result against the schema.
pub fn edited(
    schema: &Value,
    stored: &Map<String, Value>,
    edits: &Value,
) -> Result<Map<String, Value>, Invalid> {
    if !(edits.is_null() || edits.is_object()) {
        return Err(invalid!("\"arguments\" must be an object"));
    }
    let fields = field::fields(schema);
    let mut merged = stored.clone();
    for (key, edit) in edits.as_object().into_iter().flatten() {
        let old = stored.get(key);
        let kind = kind_of(&fields, key, old);
        if old.is_some_and(|old| old == edit || (kind.is_scalar() && kind.to_control(old) == *edit))
        {
            continue;
        }
        if old.is_none() && fields.iter().all(|field| field.key != key) {
            return Err(field::unknown_argument(key, &fields));
        }
        if !kind.is_scalar() || old.is_some_and(|old| old.is_array() || old.is_object()) {
            return Err(invalid!(
                "{} cannot be edited; only text, numbers and true or false can",
                quoted(key)
            ));
        }
        merged.insert(key.clone(), kind.coerce(key, edit)?);
    }
    Ok(merged)
}

/// The declared kind, or where the schema leaves it open, that of the stored value.
fn kind_of<'a>(fields: &[Field<'a>], key: &str, stored: Option<&Value>) -> Kind<'a> {
    let declared = fields.iter().find(|field| field.key == key).map(|field| field.kind);
    declared.filter(|kind| *kind != Kind::Any).or(stored.map(Kind::of)).unwrap_or(Kind::Any)
}

/// A control must show all of a value, and exactly.
fn is_editable(kind: Kind<'_>, key: &str, value: &Value) -> bool {
    let text = display(value);
    kind.is_scalar()
        && Kind::of(value).is_scalar()
        && pointer::is_addressable(key)
        && text.len() <= MAX_EDITABLE_BYTES
        && text.lines().count() <= MAX_EDITABLE_LINES
        && !text.contains(is_invisible)
}

fn read_only(layout: &mut Layout, id: &str, key: &str, value: &Value) -> String {
    let text = revealed(&match value {
        Value::String(text) if !text.trim().is_empty() => text.clone(),
        other => format!("{other:#}"),
    });
    let mut children = vec![layout.text(&format!("{id}-name"), &revealed(key), "caption")];
    // Markdown would fold or act on anything but plain words between single spaces.
    let is_plain = literal(&text) == text
        && !text.contains(['\n', '\t', '"'])
        && !text.split(' ').any(str::is_empty);
    for (at, block) in text.chars().collect::<Vec<_>>().chunks(BLOCK_CHARS).enumerate() {
        let block = String::from_iter(block);
        let shown = if is_plain && text.len() <= BLOCK_CHARS { block } else { fenced(&block, "") };
        children.push(layout.add(&format!("{id}-value-{at}"), "Text", json!({"text": shown})));
    }
    layout.add(id, "Column", json!({"children": children}))
}

fn status_line(card: &Confirmation<'_>) -> Value {
    match (card.status, card.reference) {
        (Status::Pending, _) => json!({"call": "formatString", "args": {
            "value": "Nothing runs until you confirm it. Expires ${formatDate(value: ${/expiresAt}, format: 'MMM d, HH:mm')}.",
        }}),
        (Status::Running, _) => "Running…".into(),
        (Status::Committed, Some(reference)) => {
            literal(&format!("Committed. Reference: {}", revealed(reference))).into()
        }
        (Status::Committed, None) => "Committed.".into(),
        (Status::Failed, _) => "Failed.".into(),
        (Status::Unknown, _) => {
            "The outcome is unknown: it was cut off and may have run. Check before you try again."
                .into()
        }
        (Status::Dismissed, _) => "Dismissed. Nothing ran.".into(),
        (Status::Expired, _) => "Expired. Nothing ran.".into(),
    }
}
