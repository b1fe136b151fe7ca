//! Turning what a model wrote into A2UI 0.9 messages, wherever it has one clear meaning.

use serde_json::{Map, Value, json};

use super::reader::Reader;
use crate::message::{KINDS, VERSION};
use crate::{Invalid, RICH_CATALOG};

/// Property names of A2UI 0.8, and what they are now.
const RENAMED: [(&str, &str); 10] = [
    ("usageHint", "variant"),
    ("textFieldType", "variant"),
    ("distribution", "justify"),
    ("alignment", "align"),
    ("altText", "description"),
    ("tabItems", "tabs"),
    ("entryPointChild", "trigger"),
    ("contentChild", "content"),
    ("minValue", "min"),
    ("maxValue", "max"),
];
/// Keys of A2UI 0.8 whose value now stands alone.
const WRAPPERS: [&str; 5] =
    ["literalString", "literalNumber", "literalBoolean", "literalArray", "explicitList"];

/// The messages in a call's arguments. What cannot be repaired is left for validation to name.
pub(super) fn messages(arguments: Vec<Value>) -> Result<Vec<Value>, Invalid> {
    let mut messages = Vec::new();
    let mut surface_id = None;
    for written in flatten(arguments.into(), "messages")? {
        let mut envelope = match written {
            Value::Object(envelope) if KINDS.iter().any(|kind| envelope.contains_key(*kind)) => {
                envelope
            }
            other => {
                messages.push(other);
                continue;
            }
        };
        surface_id = envelope.shift_remove("surfaceId").or(surface_id);
        envelope.insert("version".into(), VERSION.into());
        let bodies = KINDS
            .map(|kind| Some((kind, envelope.shift_remove(kind).filter(|body| !body.is_null())?)));
        for (kind, mut body) in bodies.into_iter().flatten() {
            if let Value::Object(body) = &mut body {
                surface_id = body.get("surfaceId").cloned().or(surface_id);
                body.extend(surface_id.clone().map(|id| ("surfaceId".to_owned(), id)));
                repair_body(kind, body)?;
            }
            let mut message = Value::Object(envelope.clone());
            message[kind] = body;
            messages.push(message);
        }
    }
    Ok(messages)
}

/// The items of a list that may be nested, wrapped under `key`, a single item, or JSON in a string.
fn flatten(list: Value, key: &str) -> Result<Vec<Value>, Invalid> {
    let items = match list {
        Value::Array(items) => items,
        Value::Object(mut wrapper) if wrapper.contains_key(key) => {
            Vec::from_iter(wrapper.remove(key))
        }
        Value::String(text) if unfenced(&text).starts_with(['[', '{']) => {
            Reader::read(unfenced(&text))?
        }
        item => return Ok(vec![item]),
    };
    let mut flat = Vec::new();
    for item in items {
        flat.extend(flatten(item, key)?);
    }
    Ok(flat)
}

fn unfenced(text: &str) -> &str {
    text.trim().trim_start_matches("```json").trim_matches('`').trim()
}

fn repair_body(kind: &str, body: &mut Map<String, Value>) -> Result<(), Invalid> {
    body.retain(|key, value| key == "value" || !value.is_null());
    if kind == "createSurface" {
        body.entry("catalogId").or_insert(RICH_CATALOG.into());
    }
    if let Some(components) = body.get_mut("components") {
        let mut items = flatten(components.take(), "components")?;
        items.iter_mut().filter_map(Value::as_object_mut).for_each(repair_component);
        *components = items.into();
    }
    Ok(())
}

fn repair_component(component: &mut Map<String, Value>) {
    if let Some(Value::Object(nested)) = component.get("component")
        && let [(kind, Value::Object(properties))] = &Vec::from_iter(nested.clone())[..]
    {
        component.extend(properties.clone());
        component.insert("component".into(), kind.as_str().into());
    }
    component.retain(|_, value| !value.is_null());
    component.values_mut().for_each(unwrap_literals);

    let is_text_field = component.get("component").is_some_and(|kind| kind == "TextField");
    for (old, new) in RENAMED.into_iter().chain(is_text_field.then_some(("text", "value"))) {
        if !component.contains_key(new)
            && let Some(value) = component.shift_remove(old)
        {
            component.insert(new.into(), value);
        }
    }
    if let Some(is_primary) = component.get("primary").and_then(Value::as_bool) {
        component.shift_remove("primary");
        component.entry("variant").or_insert(if is_primary { "primary" } else { "default" }.into());
    }
    if let Some(children) = component.get_mut("children")
        && let Some(template) = children.get("template")
    {
        *children =
            json!({"componentId": template["componentId"], "path": template["dataBinding"]});
    }
    if let Some(action) = component.get_mut("action").filter(|action| action.get("name").is_some())
    {
        *action = json!({"event": event_of(action.take())});
    }
}

fn unwrap_literals(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(unwrap_literals),
        Value::Object(map) => {
            match WRAPPERS.into_iter().find(|key| map.len() == 1 && map.contains_key(*key)) {
                Some(key) => *value = value[key].take(),
                None => map.values_mut().for_each(unwrap_literals),
            }
        }
        _ => {}
    }
}

/// In 0.8 an action was its event, and a context was a list of `{key, value}`.
fn event_of(mut action: Value) -> Value {
    let entry =
        |entry: &Value| Some((entry["key"].as_str()?.to_owned(), entry.get("value")?.clone()));
    if let Some(context) =
        action["context"].as_array().and_then(|all| all.iter().map(entry).collect())
    {
        action["context"] = Value::Object(context);
    }
    action
}
