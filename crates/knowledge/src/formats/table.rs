//! CSV and its kin, as one line for each row, in which every value stands beside its column's name.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{LARGEST, TOO_LARGE};
use crate::{document::Content, passages};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The separator and the header are worked out from this many rows.
const SAMPLE: usize = 50;

type Row = Vec<String>;

pub(super) fn read(text: &str) -> Result<Content, String> {
    let (separator, text) =
        declared_separator(text).unwrap_or_else(|| (likely_separator(text), text));
    let width = usual_width(rows(text, separator).take(SAMPLE).map(|row| filled(&row))).1;
    let mut rows = rows(text, separator).peekable();
    let mut out = String::new();
    while let Some(title) = rows.next_if(|row| is_title(row, width)) {
        write_line(&mut out, &[], &title);
        out += "\n\n";
    }
    let header = rows.next().unwrap_or_default();
    if rows.peek().is_none() {
        write_line(&mut out, &[], &header);
    }
    let header: Row = header.iter().map(|name| passages::label(name)).collect();
    for row in rows {
        out += "- ";
        write_line(&mut out, &header, &row);
        out += "\n";
        if out.len() > LARGEST {
            return Err(TOO_LARGE.into());
        }
    }
    Ok(passages::plain(out))
}

fn filled(row: &Row) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// Titles and notes above the header fill few of the columns. A header may leave its corner empty.
fn is_title(row: &Row, width: usize) -> bool {
    let corner = usize::from(row.first().is_some_and(String::is_empty));
    filled(row) + corner < width && filled(row) <= (width / 2).max(2)
}

fn write_line(out: &mut String, header: &[String], row: &Row) {
    let cells = row.iter().enumerate().filter(|(_, value)| !value.is_empty());
    for (nth, (column, value)) in cells.enumerate() {
        let name = header.get(column).map_or("", String::as_str);
        let (gap, colon) =
            (if nth == 0 { "" } else { "; " }, if name.is_empty() { "" } else { ": " });
        out.extend([gap, name, colon, value]);
    }
}

/// The rows that are not empty, each cell on one line.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(separator).has_headers(false).flexible(true);
    let tidy = |cell: &str| cell.split_whitespace().collect::<Vec<_>>().join(" ");
    // Rows of any length from valid text in memory leave the reader no way to fail.
    let records = format.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.map(move |record| record.iter().map(tidy).collect::<Row>());
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty()))
}

/// Excel's first line `sep=;`, and the text after it.
fn declared_separator(text: &str) -> Option<(u8, &str)> {
    let (first, rest) = text.split_once('\n')?;
    match first.strip_prefix("sep=")?.as_bytes() {
        [separator, ..] if separator.is_ascii() => Some((*separator, rest)),
        _ => None,
    }
}

/// The one that cuts the most rows into the same number of columns.
fn likely_separator(text: &str) -> u8 {
    let evenness = |separator: &u8| {
        let widths = rows(text, *separator).take(SAMPLE).map(|row| row.len());
        Reverse(usual_width(widths.filter(|width| *width > 1)))
    };
    SEPARATORS.into_iter().min_by_key(evenness).unwrap_or(b',')
}

/// How often the commonest width occurs, and that width.
fn usual_width(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    for width in widths {
        *counts.entry(width).or_insert(0) += 1;
    }
    counts.into_iter().map(|(width, count)| (count, width)).max().unwrap_or_default()
}
