//! Any tool result as rows and columns, with a sensible format for each column.

use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::eval::bare_date;
use crate::invalid::{Invalid, invalid, listed, quoted};
use crate::layout::{humanize, words};
use crate::order::{order, quantity};
use crate::{Format, Locale, display, pointer};

/// The last word of a key whose numbers name things, and so are neither grouped nor plotted.
const LABEL_WORDS: [&str; 10] =
    ["id", "year", "zip", "code", "number", "no", "phone", "port", "sku", "version"];
const MONEY_WORDS: [&str; 9] =
    ["total", "price", "amount", "cost", "revenue", "balance", "fee", "tax", "subtotal"];
/// Data with more keys than this is no table, and the keys beyond it are not looked at.
const MAX_KEYS: usize = 1_000;

pub(super) type Row<'a> = IndexMap<String, &'a Value>;

/// A list of records. A nested object's values stand in the record, as `customer.name`.
pub(super) struct Rows<'a> {
    pub(super) rows: Vec<Row<'a>>,
    pub(super) keys: IndexSet<String>,
}

#[derive(Clone)]
pub(super) struct Column {
    pub(super) key: String,
    pub(super) format: Format,
    pub(super) currency: Option<String>,
}

/// The records in a result: the result itself, its one list, or else its entries as name and value.
pub(super) fn records(data: &Value) -> Result<std::borrow::Cow<'_, [Value]>, Invalid> {
    let map = match data {
        Value::Array(items) => return Ok(items.into()),
        Value::Object(map) => map,
        _ => {
            return Err(invalid!(
                "this view needs an array or an object; for text, use the view \"code\""
            ));
        }
    };
    let is_list = |value: &Value| {
        value.as_array().is_some_and(|all| map.len() == 1 || all.iter().all(Value::is_object))
    };
    let mut lists: Vec<_> = map.iter().filter(|(_, value)| is_list(value)).collect();
    if lists.len() > 1 {
        lists.retain(|(_, list)| list.get(0).is_some());
    }
    match lists[..] {
        [] => Ok(entries(data).into()),
        [(_, list)] => records(list),
        _ => {
            let pointers = lists.iter().map(|(key, _)| pointer::child("", key));
            Err(invalid!(
                "the data holds several lists; end \"source\" with one of {}",
                listed(pointers)
            ))
        }
    }
}

fn entries(object: &Value) -> Vec<Value> {
    let entries = object.as_object().into_iter().flatten();
    entries.map(|(name, value)| json!({"name": name, "value": value})).collect()
}

impl<'a> Rows<'a> {
    pub(super) fn of(records: &'a [Value]) -> Self {
        let rows: Vec<_> = records.iter().map(flatten).collect();
        let mut keys = IndexSet::new();
        for key in rows.iter().flat_map(Row::keys) {
            if keys.len() < MAX_KEYS && !keys.contains(key) {
                keys.insert(key.clone());
            }
        }
        Self { rows, keys }
    }

    /// The values of a column that are not null.
    pub(super) fn values(&self, key: &str) -> impl Iterator<Item = &'a Value> {
        self.rows
            .iter()
            .filter_map(move |row| row.get(key).copied())
            .filter(|value| !value.is_null())
    }

    fn all(&self, key: &str, holds: impl Fn(&Value) -> bool) -> bool {
        self.values(key).next().is_some() && self.values(key).all(holds)
    }

    /// Whether any of a column can be plotted.
    pub(super) fn has_quantities(&self, key: &str) -> bool {
        self.values(key).any(|value| quantity(value).is_some())
    }

    /// Whether a column holds nothing but amounts of something.
    pub(super) fn is_measure(&self, key: &str) -> bool {
        !ends_in(key, &LABEL_WORDS) && self.all(key, Value::is_number)
    }

    /// The column that the model named, as `key` or `key:format`. A currency's code is a format.
    pub(super) fn named(&self, name: &str) -> Result<Column, Invalid> {
        let find = |key: &str| {
            self.keys
                .get(key)
                .or_else(|| self.keys.iter().find(|known| known.eq_ignore_ascii_case(key)))
        };
        if let Some(key) = find(name) {
            return Ok(self.column(key));
        }
        let (key, format) = name.rsplit_once(':').unwrap_or((name, ""));
        let key = find(key).ok_or_else(|| {
            invalid!("the data has no column {}; it has {}", quoted(key), listed(&self.keys))
        })?;
        let mut column = self.column(key);
        if is_currency(format) {
            (column.format, column.currency) = (Format::Currency, Some(format.to_owned()));
        } else {
            column.format = serde_json::from_value(format.into()).map_err(|_| {
                invalid!("{} is no format; use text, number, percent, date, datetime or a code such as EUR", quoted(format))
            })?;
        }
        Ok(column)
    }

    /// A column with the format that its values suggest. No guess may change what a value says, so
    /// money needs a currency in the data, and a number with many decimals keeps them.
    pub(super) fn column(&self, key: &str) -> Column {
        let currency =
            self.currency().filter(|_| ends_in(key, &MONEY_WORDS) && self.is_measure(key));
        let is_short = |value: &Value| {
            display(value)
                .split_once(['.', 'e'])
                .is_none_or(|(_, decimals)| decimals.len() <= 3 && !decimals.contains('-'))
        };
        let is_text =
            |holds: fn(&str) -> bool| self.all(key, |value| value.as_str().is_some_and(holds));
        let format = if currency.is_some() {
            Format::Currency
        } else if self.is_measure(key) && self.all(key, is_short) {
            Format::Number
        } else if is_text(|text| bare_date(text).is_some()) {
            Format::Date
        } else if is_text(|text| text.parse::<Timestamp>().is_ok()) {
            Format::Datetime
        } else {
            Format::Text
        };
        Column { key: key.to_owned(), format, currency }
    }

    /// The currency that every row names.
    fn currency(&self) -> Option<String> {
        let first = *self.rows.first()?.get("currency")?;
        let code = first.as_str().filter(|code| is_currency(code))?;
        self.rows.iter().all(|row| row.get("currency") == Some(&first)).then(|| code.to_owned())
    }

    /// Sorts by `key`, or by `-key` from the largest. Rows without a value go last.
    pub(super) fn sort(&mut self, by: &str) -> Result<(), Invalid> {
        let descending = by.strip_prefix('-');
        let key = self.named(descending.unwrap_or(by))?.key;
        let cells = self.rows.iter().map(|row| row.get(&key).copied().unwrap_or(&Value::Null));
        let sorted = order(cells, descending.is_some());
        self.rows = sorted.into_iter().map(|index| std::mem::take(&mut self.rows[index])).collect();
        Ok(())
    }
}

impl Column {
    /// The key in the surface's data model.
    pub(super) fn slot(&self) -> String {
        pointer::addressable(&self.key)
    }

    /// A value as the server writes it, where no client can.
    pub(super) fn write(&self, value: &Value, decimals: i16) -> String {
        Locale::default().format_cell(value, self.format, self.currency.as_deref(), decimals)
    }

    pub(super) fn label(&self) -> String {
        humanize(&self.key)
    }
}

fn flatten(record: &Value) -> Row<'_> {
    let mut row = Row::new();
    match record {
        Value::Object(map) => {
            for (key, value) in map {
                match value.as_object().filter(|inner| !inner.is_empty()) {
                    Some(inner) => row
                        .extend(inner.iter().map(|(name, value)| (format!("{key}.{name}"), value))),
                    None => drop(row.insert(key.clone(), value)),
                }
            }
        }
        Value::Array(cells) => row.extend((1..).map(|at: usize| at.to_string()).zip(cells)),
        scalar => drop(row.insert("value".to_owned(), scalar)),
    }
    row
}

fn ends_in(key: &str, last_words: &[&str]) -> bool {
    words(key).last().is_some_and(|last| last_words.contains(&last.as_str()))
}

fn is_currency(code: &str) -> bool {
    code.len() == 3 && code.bytes().all(|letter| letter.is_ascii_uppercase())
}
