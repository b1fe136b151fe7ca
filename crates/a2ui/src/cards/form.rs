//! A form drawn from a JSON Schema.

use serde_json::{Map, Value, json};

use super::RUN;
use super::field::{self, Field, Kind};
use crate::invalid::{Invalid, clipped, invalid};
use crate::layout::{Layout, bound, event, humanize};
use crate::{Message, pointer};

const VALUES: &str = "/values";
const MAX_DESCRIPTION_CHARS: usize = 400;

/// The form of a tool. Its button sends [`RUN`], with `context.tool` and `context.arguments`.
pub fn form(
    surface_id: &str,
    tool: &str,
    title: &str,
    description: &str,
    schema: &Value,
) -> Vec<Message> {
    let mut layout = Layout::default();
    let mut children =
        vec![layout.text("title", if title.is_empty() { tool } else { title }, "h3")];
    children.extend(note(&mut layout, "description", description));
    let action = event(RUN, json!({"tool": tool, "arguments": bound(VALUES)}));
    let data = inputs(&mut layout, &mut children, &field::fields(schema), "Run", action);
    layout.card(children).into_messages(surface_id, Some(data))
}

/// The tool's arguments, from the `context.arguments` that its form sent.
pub fn form_arguments(schema: &Value, values: &Value) -> Result<Map<String, Value>, Invalid> {
    match values {
        Value::Null => Ok(Map::new()),
        Value::Object(values) => field::arguments(&field::fields(schema), values),
        _ => Err(invalid!("\"arguments\" must be an object")),
    }
}

pub(super) fn note(layout: &mut Layout, id: &str, text: &str) -> Option<String> {
    let text = clipped(text.trim(), MAX_DESCRIPTION_CHARS);
    (!text.is_empty()).then(|| layout.text(id, &crate::markdown::revealed(&text), "caption"))
}

/// Adds a control for each field and a button that waits for the required ones. Returns the data
/// model, which keeps what is entered under `/values`.
pub(crate) fn inputs(
    layout: &mut Layout,
    children: &mut Vec<String>,
    fields: &[Field<'_>],
    button: &str,
    action: Value,
) -> Value {
    let mut values = Map::new();
    let mut checks = Vec::new();
    let has_required = fields.iter().any(|field| field.is_required);
    for (at, field) in fields.iter().enumerate() {
        let name =
            field.schema["title"].as_str().map_or_else(|| humanize(field.key), str::to_owned);
        let label = if field.is_required || !has_required {
            name.clone()
        } else {
            format!("{name} (optional)")
        };
        let slot = pointer::addressable(field.key);
        let path = pointer::child(VALUES, &slot);
        let default = &field.schema["default"];
        children.push(field.kind.control(layout, &format!("field-{at}"), &label, &path, default));
        let description = field.schema["description"].as_str().unwrap_or_default();
        children.extend(note(layout, &format!("field-{at}-note"), description));

        // An optional checkbox stays null until it is touched, so that the tool's own default holds.
        let is_flag = field.kind == Kind::Boolean;
        let starts_false = is_flag && field.is_required && default.is_null();
        values
            .insert(slot, if starts_false { false.into() } else { field.kind.to_control(default) });
        if field.is_required && !is_flag {
            let condition = json!({"call": "required", "args": {"value": bound(&path)}});
            checks.push(json!({"condition": condition, "message": format!("{name} is required")}));
        }
    }
    let submit = layout.button(
        "submit",
        button,
        json!({"variant": "primary", "action": action, "checks": checks}),
    );
    children.push(layout.add("actions", "Row", json!({"children": [submit]})));
    json!({"values": values})
}
