//! The form in basic components of each rich one, for clients that know only the basic catalog.
//!
//! A form keeps the component's id and bindings, so later updates reach it as they would the
//! original.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::layout::{Layout, bound};
use crate::markdown::{fenced, literal};
use crate::{Component, Format, Locale, pointer};

/// The components that stand for a valid `component`: itself, if it is basic.
pub(crate) fn lower(component: Arc<Component>) -> Vec<Arc<Component>> {
    let mut parts = Parts { of: &component, layout: Layout::inside(&component.id) };
    let (kind, mut properties) = match component.kind.as_str() {
        "Typography" => ("Text", typography(&component)),
        "CitationCard" => parts.citation(),
        "MetricCard" => parts.metric(),
        "CodeBlock" => parts.code(),
        "ChartView" => parts.chart(),
        "DataTable" => parts.table(),
        _ => return vec![component],
    };
    for common in ["weight", "accessibility"] {
        properties[common] = component.get(common).clone();
    }
    [vec![Component::new(&component.id, kind, properties)], parts.layout.components].concat()
}

fn typography(component: &Component) -> Value {
    let variant = match component.str("variant") {
        Some("display") => "h1",
        Some("title") => "h3",
        Some("subtitle") => "h5",
        Some("label") => "caption",
        Some("mono") => return json!({"text": code_block(component.get("text"), "")}),
        _ => "body",
    };
    json!({"text": plain(component.get("text")), "variant": variant})
}

/// A component's kind and properties.
type Top = (&'static str, Value);

struct Parts<'a> {
    of: &'a Component,
    layout: Layout,
}

impl Parts<'_> {
    fn citation(&mut self) -> Top {
        let title = format!("[{}] {}", self.of.get("n"), self.of.str("title").unwrap_or_default());
        let title = self.layout.text("title", &title, "h5");
        let children = [Some(title), self.line("quote", "body"), self.line("source", "caption")];
        self.card(children)
    }

    fn metric(&mut self) -> Top {
        let value =
            formatted(self.of.get("value"), self.of.get("format"), self.of.get("currency"), None);
        let children = [
            self.line("label", "caption"),
            Some(self.layout.add("value", "Text", json!({"text": value, "variant": "h2"}))),
            self.line("delta", "body"),
            self.line("description", "caption"),
        ];
        self.card(children)
    }

    fn code(&mut self) -> Top {
        let code = code_block(self.of.get("code"), self.of.str("language").unwrap_or_default());
        column([
            self.line("title", "caption"),
            Some(self.layout.add("code", "Text", json!({"text": code}))),
        ])
    }

    /// The text alternative, and the figures as a table.
    fn chart(&mut self) -> Top {
        let series = self.of.get("series").as_array().into_iter().flatten().map(|series| {
            let mut column = series.clone();
            column["format"] = self.of.get("format").clone();
            column["currency"] = self.of.get("currency").clone();
            column
        });
        let columns: Vec<_> =
            [json!({"key": self.of.get("x")})].into_iter().chain(series).collect();
        let heading = [self.line("title", "h4"), self.line("description", "body")];
        column(heading.into_iter().chain(self.grid(self.of.get("data"), &columns)))
    }

    fn table(&mut self) -> Top {
        let title = self.line("title", "h4");
        let columns = self.of.get("columns").as_array().map_or(&[][..], Vec::as_slice);
        let grid = self.grid(self.of.get("rows"), columns);
        column([title].into_iter().chain(grid).chain([self.line("caption", "caption")]))
    }

    /// A row of headings over a templated list of rows.
    fn grid(&mut self, rows: &Value, columns: &[Value]) -> [Option<String>; 3] {
        let (mut headings, mut cells) = (Vec::new(), Vec::new());
        for (at, column) in columns.iter().enumerate() {
            let label = plain(column.get("label").unwrap_or(&column["key"]));
            let heading = json!({"text": label, "variant": "caption", "weight": 1});
            headings.push(self.layout.add(&format!("heading-{at}"), "Text", heading));
            let cell = bound(&pointer::escape(column["key"].as_str().unwrap_or_default()));
            let text = formatted(
                &cell,
                &column["format"],
                &column["currency"],
                column["decimals"].as_i64(),
            );
            let cell = json!({"text": text, "weight": 1});
            cells.push(self.layout.add(&format!("cell-{at}"), "Text", cell));
        }
        let row_action = self.of.get("rowAction");
        if let Some(label) = row_action["label"].as_str() {
            headings.push(self.layout.add(
                "heading-action",
                "Text",
                json!({"text": "", "weight": 1}),
            ));
            cells.push(self.layout.button(
                "action",
                label,
                json!({"action": row_action["action"], "weight": 1}),
            ));
        }
        let row = self.layout.add("row", "Row", json!({"children": cells}));
        [
            self.layout.add("headings", "Row", json!({"children": headings})),
            self.layout.add("rule", "Divider", json!({})),
            self.layout.add(
                "rows",
                "List",
                json!({"children": {"componentId": row, "path": rows["path"]}}),
            ),
        ]
        .map(Some)
    }

    /// A Text for a property, if the component has it.
    fn line(&mut self, property: &str, variant: &str) -> Option<String> {
        let text = plain(self.of.properties.get(property)?);
        Some(self.layout.add(property, "Text", json!({"text": text, "variant": variant})))
    }

    fn card(&mut self, children: impl IntoIterator<Item = Option<String>>) -> Top {
        let (kind, properties) = column(children);
        ("Card", json!({"child": self.layout.add("body", kind, properties)}))
    }
}

fn column(children: impl IntoIterator<Item = Option<String>>) -> Top {
    ("Column", json!({"children": children.into_iter().flatten().collect::<Vec<_>>()}))
}

fn plain(text: &Value) -> Value {
    text.as_str().map_or_else(|| text.clone(), |text| literal(text).into())
}

/// The basic catalog cannot multiply, and its `formatDate` moves a bare date across time zones, so
/// bound percentages and dates are shown as they are.
fn formatted(value: &Value, format: &Value, currency: &Value, decimals: Option<i64>) -> Value {
    let is_number = value.is_number() || value.get("path").is_some();
    match Format::of(format) {
        Format::Number if is_number && decimals.is_some() => {
            json!({"call": "formatNumber", "args": {"value": value, "decimals": decimals}})
        }
        Format::Number if is_number => json!({"call": "formatNumber", "args": {"value": value}}),
        Format::Currency if is_number => {
            let currency = currency.as_str().unwrap_or("USD");
            json!({"call": "formatCurrency", "args": {"value": value, "currency": currency}})
        }
        _ if value.get("call").is_some() => json!({"call": value["call"], "args": value["args"]}),
        _ if value.is_object() => value.clone(),
        Format::Percent => Locale::default().format(value, Format::Percent, None).into(),
        _ => literal(&crate::display(value)).into(),
    }
}

fn code_block(code: &Value, language: &str) -> Value {
    let language: String = language
        .chars()
        .filter(|next| next.is_ascii_alphanumeric() || "+#-".contains(*next))
        .collect();
    let fits_template = |path: &&str| {
        !path.starts_with(|first: char| first.is_ascii_digit())
            && path.chars().all(|next| next.is_ascii_alphanumeric() || "/._-".contains(next))
    };
    match (code.as_str(), code["path"].as_str().filter(fits_template)) {
        (Some(code), _) => fenced(code, &language).into(),
        (_, Some(path)) => {
            // The code is not known yet, so the fence is longer than any that code is likely to hold.
            let fence = "`".repeat(8);
            json!({"call": "formatString", "args": {"value": format!("{fence}{language}\n${{{path}}}\n{fence}")}})
        }
        _ => code.clone(),
    }
}
