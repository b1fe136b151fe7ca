//! The `chart` view.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::rows::{Column, Rows};
use super::table::{grouped, project};
use super::{Options, Sheet};
use crate::invalid::{Invalid, clipped, invalid, quoted};
use crate::layout::{bound, humanize};
use crate::order::quantity;
use crate::{Format, decimals, display};

const MAX_POINTS: usize = 4_000;
const MAX_GUESSED_SERIES: usize = 3;

pub(super) fn draw(sheet: &mut Sheet, rows: &Rows<'_>, options: &Options) -> Result<(), Invalid> {
    let is_scatter = options.kind.as_deref() == Some("scatter");
    let guessed = rows.keys.iter().find(|key| rows.is_measure(key) == is_scatter);
    let x = match (&options.x, guessed.or(rows.keys.first())) {
        (_, None) => {
            sheet.nothing(options);
            return Ok(());
        }
        (Some(name), _) => rows.named(name)?,
        (None, Some(key)) => rows.column(key),
    };
    let is_timed = matches!(x.format, Format::Date | Format::Datetime);
    let kind = options.kind.as_deref().unwrap_or(if is_timed { "line" } else { "bar" });
    let mut series = series(rows, &x, options)?;
    series.truncate(if kind == "pie" { 1 } else { series.len() });
    if is_scatter && !rows.has_quantities(&x.key) {
        return Err(invalid!("a scatter needs numbers in \"x\", and {} has none", quoted(&x.key)));
    }

    let is_count = series.is_empty();
    if is_count {
        let key = if x.key == "count" { "rows" } else { "count" };
        series.push(Column { key: key.into(), format: Format::Number, currency: None });
    }
    let points = points(rows, &x, &series, is_count, is_scatter);
    let is_grouped = is_count || matches!(kind, "bar" | "pie");
    let points = if is_grouped { summed(points, &x, &series) } else { points };
    let mut columns = [&[Column { format: Format::Text, ..x.clone() }], &series[..]].concat();
    let limit = options.limit.unwrap_or(MAX_POINTS).min(MAX_POINTS);
    let records = project(&Rows::of(&points), &mut columns, Some(limit), sheet.rich);

    let mut summary = summarize(kind, &points[..records.len()], &x, &series);
    if points.len() < rows.rows.len() && !is_count {
        summary += &format!(" Rows with the same {} are summed.", x.label());
    }
    if records.len() < points.len() {
        summary += &format!(
            " Showing only the first {} of {} points.",
            grouped(records.len()),
            grouped(points.len())
        );
    }
    let series = &columns[1..];
    let format =
        series.iter().all(|other| other.format == series[0].format).then_some(series[0].format);
    sheet.notes.push(summary.trim_end_matches('.').to_owned());
    sheet.data.insert("points".into(), records.into());
    sheet.add("chart", "ChartView", json!({
        "kind": kind, "title": options.title, "description": summary, "data": bound("/points"), "x": x.slot(),
        "series": series.iter().map(|one| json!({"key": one.slot(), "label": one.label()})).collect::<Vec<_>>(),
        "format": format, "currency": series[0].currency,
    }));
    Ok(())
}

/// The named columns, or else the first few that hold quantities. With none, rows are counted.
fn series(rows: &Rows<'_>, x: &Column, options: &Options) -> Result<Vec<Column>, Invalid> {
    if options.y.is_empty() {
        let measures = rows.keys.iter().filter(|key| **key != x.key && rows.is_measure(key));
        return Ok(measures.take(MAX_GUESSED_SERIES).map(|key| rows.column(key)).collect());
    }
    let named = |name: &String| {
        let column = rows.named(name)?;
        if column.key == x.key {
            return Err(invalid!("\"x\" and \"y\" both name {}", quoted(&x.key)));
        }
        if !rows.has_quantities(&column.key) {
            return Err(invalid!("\"y\" needs numbers, and {} has none", quoted(&column.key)));
        }
        Ok(column)
    };
    options.y.iter().map(named).collect()
}

fn points(
    rows: &Rows<'_>,
    x: &Column,
    series: &[Column],
    is_count: bool,
    is_scatter: bool,
) -> Vec<Value> {
    let number = |value: Option<&&Value>| {
        value.and_then(|value| quantity(value)).map(tidy).unwrap_or_default()
    };
    (rows.rows.iter())
        .map(|row| {
            let position = row.get(&x.key);
            let label = || position.map(|value| display(value)).unwrap_or_default().into();
            let values = series.iter().map(|one| {
                (one.key.as_str(), if is_count { 1.into() } else { number(row.get(&one.key)) })
            });
            [(x.key.as_str(), if is_scatter { number(position) } else { label() })]
                .into_iter()
                .chain(values)
                .collect()
        })
        .collect()
}

/// A bar or a slice stands for one label, so points that share theirs are added up.
fn summed(points: Vec<Value>, x: &Column, series: &[Column]) -> Vec<Value> {
    let mut groups: IndexMap<String, Value> = IndexMap::new();
    for point in points {
        let Some(group) = groups.get_mut(&display(&point[&x.key])) else {
            groups.insert(display(&point[&x.key]), point);
            continue;
        };
        for Column { key, .. } in series {
            if let Some(more) = point[key].as_f64() {
                // Fifteen digits are all that a float holds; the rest is the noise of adding.
                let sum = format!("{:.14e}", group[key].as_f64().unwrap_or(0.0) + more);
                group[key] = sum.parse().map(tidy).unwrap_or_default();
            }
        }
    }
    groups.into_values().collect()
}

/// A whole number is written without `.0`.
fn tidy(number: f64) -> Value {
    if number == (number as i64) as f64 { (number as i64).into() } else { number.into() }
}

/// The chart's text alternative.
fn summarize(kind: &str, points: &[Value], x: &Column, series: &[Column]) -> String {
    let names: Vec<_> = series.iter().map(Column::label).collect();
    let mut summary =
        format!("{} chart of {} by {}.", humanize(kind), names.join(" and "), x.label());
    let first = &series[0];
    let values = || points.iter().filter_map(|point| Some((point[&first.key].as_f64()?, point)));
    let order = |left: &(f64, &Value), right: &(f64, &Value)| left.0.total_cmp(&right.0);
    if let (Some((_, lowest)), Some((_, highest))) =
        (values().min_by(order), values().max_by(order))
    {
        let decimals = decimals([lowest, highest].into_iter().map(|point| &point[&first.key]));
        let [lowest, highest] = [lowest, highest].map(|point| {
            let value = first.write(&point[&first.key], decimals);
            format!("{value} ({})", clipped(&display(&point[&x.key]), 40))
        });
        summary += &format!(" {} runs from {lowest} to {highest}.", names[0]);
    }
    summary
}
