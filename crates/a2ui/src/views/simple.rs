//! The `metrics`, `code` and `form` views.

use serde_json::{Value, json};

use super::rows::Rows;
use super::table::grouped;
use super::{Options, Sheet};
use crate::cards::field::fields;
use crate::cards::form::inputs;
use crate::invalid::{Invalid, clipped, invalid};
use crate::layout::{bound, event};
use crate::{Format, display};

const MAX_METRICS: usize = 12;
const METRICS_PER_ROW: usize = 3;
const MAX_METRIC_CHARS: usize = 200;
const MAX_CODE_CHARS: usize = 80_000;

/// A card for each value of an object, or for each `{label, value}` of a list.
pub(super) fn metrics(sheet: &mut Sheet, data: &Value, options: &Options) -> Result<(), Invalid> {
    let labelled = |item: &Value| {
        Some((display(item.get("label").or(item.get("name"))?), item.get("value")?.clone()))
    };
    let record = match data {
        Value::Object(_) => Some(data.clone()),
        Value::Array(items) => (items.iter().map(labelled).collect::<Option<Value>>())
            .or_else(|| items.first().filter(|_| items.len() == 1).cloned()),
        _ => None,
    };
    let record = [record
        .ok_or_else(|| invalid!("it needs an object of figures, or a list of {{label, value}}"))?];
    let mut rows = Rows::of(&record);
    rows.keys.retain(|key| !rows.rows[0][key].is_array() && !rows.rows[0][key].is_object());
    let (columns, wanted) = options.columns(&rows, MAX_METRICS)?;
    if columns.is_empty() {
        return Err(invalid!("the data holds no figures; try the view \"table\""));
    }

    sheet.title(options);
    for (line, columns) in columns.chunks(METRICS_PER_ROW).enumerate() {
        let cards = columns.iter().enumerate().map(|(at, column)| {
            let value = match rows.rows[0][&column.key] {
                number @ Value::Number(_) => number.clone(),
                Value::Null => "–".into(),
                other => clipped(&display(other), MAX_METRIC_CHARS).into(),
            };
            let format = (column.format != Format::Text).then_some(column.format);
            let properties = json!({"label": column.label(), "value": value, "format": format, "currency": column.currency, "weight": 1});
            sheet.layout.add(&format!("metric-{line}-{at}"), "MetricCard", properties)
        });
        let cards: Vec<_> = cards.collect();
        sheet.add(&format!("metrics-{line}"), "Row", json!({"children": cards}));
    }
    sheet.notes.push(format!("{} figures", columns.len()));
    if columns.len() < wanted {
        sheet.cut(format!("the first {} of {wanted} figures", columns.len()));
    }
    Ok(())
}

/// Text as it is, and anything else as indented JSON.
pub(super) fn code(sheet: &mut Sheet, data: &Value, options: &Options) {
    let text = data.as_str().map_or_else(|| format!("{data:#}"), str::to_owned);
    let language = options.language.as_deref().or((!data.is_string()).then_some("json"));
    let code = clipped(&text, MAX_CODE_CHARS);
    sheet.notes.push(format!("{} lines of code", code.lines().count()));
    sheet.add(
        "code",
        "CodeBlock",
        json!({"code": code, "language": language, "title": options.title}),
    );
    if code != text {
        sheet.cut(format!(
            "the first {} of {} characters",
            grouped(MAX_CODE_CHARS),
            grouped(text.chars().count())
        ));
    }
}

/// A form for a JSON Schema, or for an object of starting values.
pub(super) fn form(sheet: &mut Sheet, data: &Value, options: &Options) -> Result<(), Invalid> {
    let property = |value: &Value| match value {
        Value::Bool(_) => json!({"type": "boolean", "default": value}),
        Value::Number(_) => json!({"type": "number", "default": value}),
        Value::Array(options) if !options.is_empty() => json!({"enum": options}),
        _ => json!({"type": "string", "default": value}),
    };
    let schema = match data.as_object() {
        Some(_) if data["properties"].is_object() => data.clone(),
        Some(values) if !values.is_empty() => {
            json!({"properties": values.iter().map(|(key, value)| (key.as_str(), property(value))).collect::<Value>()})
        }
        _ => return Err(invalid!("it needs an object of starting values, or a JSON Schema")),
    };
    sheet.title(options);
    let action = event("submit", json!({"values": bound("/values")}));
    if let Value::Object(data) =
        inputs(&mut sheet.layout, &mut sheet.children, &fields(&schema), "Submit", action)
    {
        sheet.data.extend(data);
    }
    sheet.notes.push("a form, whose values come to you in the action \"submit\"".to_owned());
    Ok(())
}
