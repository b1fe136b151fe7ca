//! What the model is told about `emit_ui`. The signatures come from the catalog, so they are exact.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::validate::catalog::{BASIC, Catalog, Field, Object, RICH, Shape};

const RULES: &str = r#"Draw an A2UI 0.9 card. Prefer `show` when a view fits. Example messages:
[{"createSurface":{"surfaceId":"s"}},{"updateComponents":{"surfaceId":"s","components":[{"id":"root","component":"Column","children":["f","b"]},{"id":"f","component":"TextField","label":"Name","value":{"path":"/name"}},{"id":"b","component":"Button","child":"t","action":{"event":{"name":"save","context":{"name":{"path":"/name"}}}}},{"id":"t","component":"Text","text":"Save"}]}},{"updateDataModel":{"surfaceId":"s","path":"/","value":{"name":""}}}]
Components are a flat list, "root" first; child, trigger and content are ids. children is ids, or {"componentId","path"} to repeat over an array, with relative paths inside. Resend a component to replace it; {"deleteSurface":{"surfaceId"}} removes a card. A press comes back to you as a message.
Props marked * also take {"path"} or {"call","args"}; bind each input's value to a path. Any component takes weight. Inputs and Button take checks:[{condition*,message}]. Text is Markdown. CitationCard(n) quotes retrieved passage [n]."#;

const FUNCTION_RULES: &str = r#"formatString's value interpolates ${/path} and ${fn(arg:${/path})}. openUrl only as action {"functionCall":{"call","args"}}."#;

/// Explained in [`RULES`], or of no use to a model.
const UNLISTED: [&str; 4] = ["weight", "checks", "accessibility", "CitationCard"];

/// The description of the `emit_ui` tool, for a client with or without the rich catalog.
pub fn description(rich: bool) -> &'static str {
    static WITH_BASIC: LazyLock<String> = LazyLock::new(|| describe(&BASIC));
    static WITH_RICH: LazyLock<String> = LazyLock::new(|| describe(&RICH));
    if rich { &WITH_RICH } else { &WITH_BASIC }
}

/// The JSON Schema of the `emit_ui` tool's arguments.
pub fn parameters() -> Value {
    json!({
        "type": "object",
        "properties": {"messages": {"type": "array", "items": {"type": "object"}}},
        "required": ["messages"],
    })
}

fn describe(catalog: &Catalog) -> String {
    let mut text = RULES.to_owned();
    let mut explained = Vec::new();
    for (name, component) in
        catalog.components.iter().filter(|(name, _)| !UNLISTED.contains(&name.as_str()))
    {
        text += &format!("\n{name}({})", signature(component, &mut explained));
    }
    text += "\nFunctions:";
    for (name, function) in &catalog.functions {
        if let Some(Field { shape: Shape::Object(args), .. }) = function.field("args") {
            let names: Vec<_> = args.fields.iter().map(name_of).collect();
            text += &format!(" {name}({})", names.join(","));
        }
    }
    format!("{text}\n{FUNCTION_RULES}")
}

fn name_of(field: &Field) -> String {
    format!("{}{}", field.name, if field.is_required { "" } else { "?" })
}

/// A list of options is spelled out once; a later property of the same name and options refers to it.
fn signature(object: &Object, explained: &mut Vec<(&'static str, Vec<&'static str>)>) -> String {
    let fields =
        object.fields.iter().filter(|field| !UNLISTED.contains(&field.name)).map(|field| {
            let name = name_of(field);
            if let Some(options) = options_of(&field.shape) {
                let mut sorted = options.clone();
                sorted.sort_unstable();
                let entry = (field.name, sorted);
                if explained.contains(&entry) {
                    return name;
                }
                explained.push(entry);
                return format!("{name}:{}", options.join(" "));
            }
            match &field.shape {
                Shape::Object(inner) if inner.field("path").is_some() => format!("{name}:{{path}}"),
                Shape::Object(inner) => format!("{name}:{{{}}}", signature(inner, explained)),
                Shape::Array { items, .. } if let Shape::Object(inner) = &**items => {
                    format!("{name}:[{{{}}}]", signature(inner, explained))
                }
                Shape::Either(shapes) if matches!(shapes.last(), Some(Shape::Call { .. })) => {
                    format!(
                        "{name}*{}",
                        if matches!(shapes[0], Shape::Array { .. }) { ":[]" } else { "" }
                    )
                }
                _ => name,
            }
        });
    fields.collect::<Vec<_>>().join(",")
}

fn options_of(shape: &Shape) -> Option<Vec<&'static str>> {
    match shape {
        Shape::Scalar(scalar) => {
            Some(scalar.schema["enum"].as_array()?.iter().filter_map(Value::as_str).collect())
        }
        Shape::Either(shapes) => options_of(shapes.first()?),
        _ => None,
    }
}
