//! The `show` tool: named views, filled by reference, so that the model writes almost no UI.

mod authored;
mod chart;
mod preview;
mod rows;
mod simple;
mod table;

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use self::authored::Authored;
pub use self::preview::preview;
use self::rows::{Column, Rows};
use crate::invalid::{Invalid, invalid, listed, quoted};
use crate::layout::Layout;
use crate::validate::tree::Progress;
use crate::{Canvas, Message, ROOT, display};

const BUILT_IN: [&str; 5] = ["table", "chart", "metrics", "code", "form"];
const DESCRIPTION: &str = r#"Show data as a card without retyping it. source is a tool result's handle with an optional JSON Pointer ("r1#/rows"); or give data. Options default sensibly.
table: columns ("key" or "key:format"; formats: number percent date datetime, or a code like EUR), sort ("key" or "-key"), limit, row_action (a button label).
chart: kind, x, y, sort, limit. metrics: an object of figures; columns. code: language. form: starting values (an array is options) or a JSON Schema."#;
/// With no model to choose, a result is also charted only if it is this small and narrow.
const AUTO_CHART_ROWS: std::ops::RangeInclusive<usize> = 2..=60;
const AUTO_CHART_COLUMNS: usize = 4;

/// The built-in views and the author's own.
#[derive(Debug, Clone, Default)]
pub struct Views {
    authored: BTreeMap<String, Authored>,
}

/// A view that was drawn.
#[derive(Debug, Clone, PartialEq)]
pub struct Shown {
    pub messages: Vec<Message>,
    /// The call's result for the model: what was shown, and what was cut.
    pub note: String,
}

impl Views {
    /// Adds an author's view from the text of its file: A2UI messages for one surface, in any form
    /// that [`read_file`](crate::read_file) takes. Beside `messages`, an object may have a
    /// `description`, and `"command": true` to make the view a slash command too.
    pub fn add(&mut self, name: &str, text: &str) -> Result<(), Invalid> {
        if self.names().any(|taken| taken == name) {
            return Err(invalid!("there is already a view named {}", quoted(name)));
        }
        self.authored.insert(name.to_owned(), Authored::parse(text)?);
        Ok(())
    }

    /// The name and description of each view that is also a slash command.
    pub fn commands(&self) -> impl Iterator<Item = (&str, &str)> {
        let commands = self.authored.iter().filter(|(_, view)| view.is_command);
        commands.map(|(name, view)| (name.as_str(), view.description.as_str()))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        BUILT_IN.into_iter().chain(self.authored.keys().map(String::as_str))
    }

    /// The description of the `show` tool.
    pub fn description(&self) -> String {
        let own = self.authored.iter().map(|(name, view)| format!("\n{name}: {}", view.summary()));
        DESCRIPTION.to_owned() + &own.collect::<String>()
    }

    /// The JSON Schema of the `show` tool's arguments.
    pub fn parameters(&self) -> Value {
        let text = json!({"type": "string"});
        let texts = json!({"type": "array", "items": text});
        json!({
            "type": "object",
            "properties": {
                "view": {"type": "string", "enum": self.names().collect::<Vec<_>>()},
                "source": text, "data": {}, "title": text,
                "columns": texts, "sort": text, "limit": {"type": "integer"}, "row_action": text,
                "kind": {"type": "string", "enum": ["bar", "line", "pie", "scatter"]}, "x": text, "y": texts,
                "language": text,
            },
            "required": ["view"],
        })
    }

    /// Draws a call of `show`. `data` is what its `source` names; without one, the `data` argument
    /// is used, and then an author's view's own.
    pub fn show(
        &self,
        arguments: &Map<String, Value>,
        data: Option<&Value>,
        surface_id: &str,
        canvas: &Canvas<'_>,
    ) -> Result<Shown, Invalid> {
        let name = arguments.get("view").and_then(Value::as_str).unwrap_or_default();
        if self.names().all(|known| known != name) {
            return Err(invalid!("\"view\" must be one of {}", listed(self.names())));
        }
        let data = data.or(arguments.get("data")).filter(|data| !data.is_null());
        // Some providers can pass free-form data only as a string.
        let parsed = data
            .and_then(Value::as_str)
            .filter(|_| name != "code")
            .and_then(|text| serde_json::from_str(text).ok());
        let data = parsed.as_ref().or(data);
        let shown = match (self.authored.get(name), data) {
            (Some(view), _) => publish(
                view.fill(surface_id, data),
                &format!("the view {name}"),
                surface_id,
                canvas,
            ),
            (None, Some(data)) => built_in(name, data, &Options::of(arguments), surface_id, canvas),
            (None, None) => Err(invalid!("give \"source\" or \"data\"")),
        };
        shown.map_err(|error| error.within(format_args!("view {name}")))
    }

    /// The best view of a tool's result when there is no model to choose one. `None` means that
    /// the result is better shown as text.
    pub fn auto(
        &self,
        title: &str,
        data: &Value,
        surface_id: &str,
        canvas: &Canvas<'_>,
    ) -> Option<Shown> {
        let options =
            Options { title: (!title.is_empty()).then(|| title.to_owned()), ..Options::default() };
        let mut sheet = Sheet { rich: canvas.rich, ..Sheet::default() };
        let values = || data.as_object().into_iter().flat_map(Map::values);
        if data.is_object() && values().all(Value::is_number) {
            simple::metrics(&mut sheet, data, &options).ok()?;
            return sheet.finish(surface_id, canvas).ok();
        }
        // A document in a wrapper, such as a file's content, would be squeezed into one cell.
        if values().filter_map(Value::as_str).any(|text| text.contains('\n')) {
            return None;
        }
        let records = rows::records(data).ok()?;
        let rows = Rows::of(&records);
        // Such a chart has every column, and both renderers can show its values.
        if canvas.rich && suits_a_chart(&rows) {
            chart::draw(&mut sheet, &rows, &options).ok()?;
        } else {
            table::draw(&mut sheet, &rows, &options).ok()?;
        }
        // What stands beside the list is part of the result too.
        let is_the_list =
            |value: &Value| value.as_array().is_some_and(|list| std::ptr::eq(&list[..], &*records));
        if values().any(is_the_list) {
            let others = data.as_object()?.iter().filter(|(_, value)| !is_the_list(value));
            let facts: Vec<_> =
                others.map(|(key, value)| format!("{key}: {}", preview(value, 400))).collect();
            if !facts.is_empty() {
                sheet.children.push(sheet.layout.text("facts", &facts.join(" · "), "caption"));
            }
        }
        sheet.finish(surface_id, canvas).ok()
    }
}

fn suits_a_chart(rows: &Rows<'_>) -> bool {
    let (measures, labels): (Vec<_>, Vec<_>) =
        rows.keys.iter().partition(|key| rows.is_measure(key));
    AUTO_CHART_ROWS.contains(&rows.rows.len())
        && rows.keys.len() <= AUTO_CHART_COLUMNS
        && labels.len() == 1
        && !measures.is_empty()
}

fn built_in(
    name: &str,
    data: &Value,
    options: &Options,
    surface_id: &str,
    canvas: &Canvas<'_>,
) -> Result<Shown, Invalid> {
    let mut sheet = Sheet { rich: canvas.rich, ..Sheet::default() };
    match name {
        "metrics" => simple::metrics(&mut sheet, data, options)?,
        "code" => simple::code(&mut sheet, data, options),
        "form" => simple::form(&mut sheet, data, options)?,
        _ => {
            let records = rows::records(data)?;
            let mut rows = Rows::of(&records);
            if let Some(order) = options.sort.as_ref().filter(|_| !rows.keys.is_empty()) {
                rows.sort(order)?;
            }
            let draw = if name == "chart" { chart::draw } else { table::draw };
            draw(&mut sheet, &rows, options)?;
        }
    }
    sheet.finish(surface_id, canvas)
}

fn publish(
    messages: Vec<Message>,
    what: &str,
    surface_id: &str,
    canvas: &Canvas<'_>,
) -> Result<Shown, Invalid> {
    let messages = canvas.admit(messages, Progress::Whole)?.messages;
    Ok(Shown {
        messages,
        note: format!("Shown on surface {surface_id}: {what}. Do not repeat its contents."),
    })
}

/// The options of the built-in views. An empty one counts as not given.
#[derive(Default)]
struct Options {
    title: Option<String>,
    columns: Vec<String>,
    sort: Option<String>,
    limit: Option<usize>,
    row_action: Option<String>,
    kind: Option<String>,
    x: Option<String>,
    y: Vec<String>,
    language: Option<String>,
}

impl Options {
    fn of(arguments: &Map<String, Value>) -> Self {
        let text = |name| arguments.get(name).map(display).filter(|text| !text.is_empty());
        let list = |name| match arguments.get(name) {
            Some(Value::Array(items)) => {
                items.iter().map(|item| display(item.get("key").unwrap_or(item))).collect()
            }
            _ => Vec::from_iter(text(name)),
        };
        Self {
            title: text("title"),
            columns: list("columns"),
            sort: text("sort"),
            limit: text("limit").and_then(|limit| limit.parse().ok()).filter(|limit| *limit > 0),
            row_action: text("row_action"),
            kind: text("kind"),
            x: text("x"),
            y: list("y"),
            language: text("language"),
        }
    }

    /// The first `most` of the named columns, or of all if none is named, and how many there were.
    fn columns(&self, rows: &Rows<'_>, most: usize) -> Result<(Vec<Column>, usize), Invalid> {
        if self.columns.is_empty() {
            return Ok((
                rows.keys.iter().take(most).map(|key| rows.column(key)).collect(),
                rows.keys.len(),
            ));
        }
        let named = self.columns.iter().take(most).map(|name| rows.named(name));
        Ok((named.collect::<Result<_, _>>()?, self.columns.len()))
    }
}

/// A built-in view in the making: a column of components, their data, and notes for the model.
#[derive(Default)]
struct Sheet {
    rich: bool,
    layout: Layout,
    children: Vec<String>,
    data: Map<String, Value>,
    notes: Vec<String>,
}

impl Sheet {
    fn add(&mut self, id: &str, kind: &str, properties: Value) {
        self.children.push(self.layout.add(id, kind, properties));
    }

    fn title(&mut self, options: &Options) {
        self.children
            .extend(options.title.as_ref().map(|title| self.layout.text("title", title, "h4")));
    }

    fn nothing(&mut self, options: &Options) {
        self.title(options);
        self.children.push(self.layout.text("empty", "No rows.", "body"));
        self.notes.push("that there are no rows".to_owned());
    }

    /// Tells both the person and the model that only `kept` is shown.
    fn cut(&mut self, kept: String) {
        self.children.push(self.layout.text("cut", &format!("Showing only {kept}."), "caption"));
        self.notes.push(format!("cut to {kept}"));
    }

    fn finish(mut self, surface_id: &str, canvas: &Canvas<'_>) -> Result<Shown, Invalid> {
        self.layout.add(ROOT, "Column", json!({"children": self.children}));
        let data = (!self.data.is_empty()).then(|| self.data.into());
        publish(
            self.layout.into_messages(surface_id, data),
            &self.notes.join(", "),
            surface_id,
            canvas,
        )
    }
}
