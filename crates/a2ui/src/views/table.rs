//! The `table` view.

use serde_json::{Map, Value, json};

use super::rows::{Column, Rows};
use super::{Options, Sheet};
use crate::invalid::{Invalid, clipped};
use crate::layout::{bound, event};
use crate::lower::lower;
use crate::markdown::literal;
use crate::split::size;
use crate::validate::tree::MAX_NODES;
use crate::{Component, Format, Locale, decimals, display};

const MAX_ROWS: usize = 10_000;
const MAX_COLUMNS: usize = 24;
const MAX_CELL_CHARS: usize = 4_000;
const MAX_BYTES: usize = 8 << 20;
/// What a basic table may use of a surface's nodes, leaving some for its headings.
const BASIC_NODES: usize = MAX_NODES - 1_000;

pub(super) fn draw(sheet: &mut Sheet, rows: &Rows<'_>, options: &Options) -> Result<(), Invalid> {
    if rows.keys.is_empty() {
        sheet.nothing(options);
        return Ok(());
    }
    let (mut columns, wanted) = options.columns(rows, MAX_COLUMNS)?;
    let mut records = project(rows, &mut columns, options.limit, sheet.rich);

    let mut cuts = Vec::new();
    if records.len() < rows.rows.len() {
        cuts.push(format!(
            "the first {} of {} rows",
            grouped(records.len()),
            grouped(rows.rows.len())
        ));
    }
    if columns.len() < wanted {
        cuts.push(format!("the first {} of {wanted} columns", columns.len()));
    }
    let caption = (!cuts.is_empty()).then(|| format!("Showing only {}.", cuts.join(" and ")));
    sheet.notes.push(format!("a table of {} rows", records.len()));
    sheet.notes.extend(cuts.iter().map(|cut| format!("cut to {cut}")));

    let mut described: Vec<_> = columns.iter().map(describe).collect();
    // A rich renderer finds a column's decimals itself. A basic one sees each cell alone.
    for (column, described) in columns.iter().zip(&mut described).filter(|_| !sheet.rich) {
        let shared = shared_decimals(&records, column);
        described["decimals"] = (shared > 0).then_some(shared).into();
    }
    let nodes_per_row = 1 + columns.len() + if options.row_action.is_some() { 2 } else { 0 };
    if !sheet.rich && records.len() * nodes_per_row > BASIC_NODES {
        described = vec![join_cells(&mut records, &columns)];
    }
    let row_action = (options.row_action.as_ref()).map(
        |label| json!({"label": label, "action": event("select_row", json!({"row": bound(".")}))}),
    );
    sheet.data.insert("rows".into(), records.into());
    let table = Component::new(
        "table",
        "DataTable",
        json!({
            "title": options.title, "rows": bound("/rows"), "columns": described, "caption": caption, "rowAction": row_action,
        }),
    );
    sheet.children.push(table.id.clone());
    sheet.layout.components.extend(if sheet.rich { vec![table] } else { lower(table) });
    Ok(())
}

fn shared_decimals(records: &[Value], column: &Column) -> i16 {
    let slot = column.slot();
    decimals(records.iter().map(|record| &record[&slot]))
}

pub(super) fn grouped(count: usize) -> String {
    Locale::default().format(&count.into(), Format::Number, None)
}

fn describe(column: &Column) -> Value {
    let mut described = json!({"key": column.slot(), "label": column.label()});
    if column.format != Format::Text {
        described["format"] = json!(column.format);
    }
    if let Some(currency) = &column.currency {
        described["currency"] = currency.as_str().into();
    }
    described
}

/// The rows that fit, with only the cells that are shown.
///
/// A basic client reads a cell as Markdown, writes a gap in a number column as zero, and has no
/// percentages. For it, text is escaped, and such a column is written out here and becomes text.
pub(super) fn project(
    rows: &Rows<'_>,
    columns: &mut [Column],
    limit: Option<usize>,
    rich: bool,
) -> Vec<Value> {
    let most = limit.unwrap_or(MAX_ROWS).min(MAX_ROWS);
    // Gives the decimals to write them with.
    let written_here = |column: &Column| {
        let numbers = || rows.values(&column.key).filter(|value| value.is_number()).count();
        let is_written = !rich
            && column.format.is_numeric()
            && (column.format == Format::Percent || numbers() < rows.rows.len());
        let shown = rows.rows.iter().take(most).filter_map(|row| row.get(&column.key).copied());
        is_written.then(|| decimals(shown))
    };
    let plan: Vec<_> = columns
        .iter()
        .map(|column| (column.clone(), column.slot(), written_here(column)))
        .collect();
    let mut bytes = 0;
    let records = (rows.rows.iter().take(most))
        .map(|row| {
            let cells = plan.iter().filter_map(|(column, slot, written)| {
                let text = match *row.get(&column.key)? {
                    value if let Some(decimals) = *written => column.write(value, decimals),
                    value @ (Value::Null | Value::Bool(_) | Value::Number(_)) => {
                        return Some((slot.clone(), value.clone()));
                    }
                    Value::Array(items) => items.iter().map(display).collect::<Vec<_>>().join(", "),
                    value => display(value),
                };
                let text = clipped(&text, MAX_CELL_CHARS);
                Some((slot.clone(), if rich { text } else { literal(&text) }.into()))
            });
            Value::Object(cells.collect::<Map<_, _>>())
        })
        .take_while(|record| {
            bytes += size(record);
            bytes <= MAX_BYTES
        })
        .collect();
    for (column, _) in columns.iter_mut().zip(&plan).filter(|(_, (.., written))| written.is_some())
    {
        column.format = Format::Text;
    }
    records
}

/// Makes each row one line of text, for a basic table that would be too many nodes as a grid.
fn join_cells(records: &mut [Value], columns: &[Column]) -> Value {
    let plan: Vec<_> =
        columns.iter().map(|it| (it, it.slot(), shared_decimals(records, it))).collect();
    for record in records {
        let cell =
            |(column, slot, decimals): &(&Column, String, i16)| match column.format.is_numeric() {
                true => column.write(&record[slot], *decimals),
                false => display(&record[slot]),
            };
        let cells: Vec<_> = plan.iter().map(cell).collect();
        *record = json!({"cells": cells.join(" · ")});
    }
    json!({"key": "cells", "label": columns.iter().map(Column::label).collect::<Vec<_>>().join(" · ")})
}
