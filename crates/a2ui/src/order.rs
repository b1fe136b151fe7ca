//! The order of a table's rows by one column, for a view and a renderer alike.

use serde_json::Value;

use crate::display;

/// The indexes of `cells` when sorted: numbers, then text. Equal cells keep their order, and empty
/// ones come last either way.
pub fn order<'a>(cells: impl Iterator<Item = &'a Value>, is_descending: bool) -> Vec<usize> {
    let mut keyed: Vec<_> = cells.map(Key::of).enumerate().collect();
    keyed.sort_by(|(_, a), (_, b)| {
        let has_empty = *a == Key::Empty || *b == Key::Empty;
        let (a, b) = if is_descending && !has_empty { (b, a) } else { (a, b) };
        a.partial_cmp(b).expect("a quantity is finite")
    });
    keyed.into_iter().map(|(index, _)| index).collect()
}

/// A number, or text that is one.
pub(crate) fn quantity(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .filter(|number| number.is_finite())
}

#[derive(PartialEq, PartialOrd)]
enum Key {
    Number(f64),
    Text(Vec<u8>),
    Empty,
}

impl Key {
    fn of(cell: &Value) -> Self {
        match quantity(cell) {
            Some(number) => Self::Number(number),
            None if cell.is_null() || cell == "" => Self::Empty,
            None => Self::Text(natural(&display(cell))),
        }
    }
}

/// Lower case, with each run of digits padded, so that "item 9" sorts before "Item 10".
fn natural(text: &str) -> Vec<u8> {
    const DIGITS: usize = 20;
    let mut key = Vec::with_capacity(text.len() + DIGITS);
    for run in
        text.to_lowercase().as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
    {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + DIGITS.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}
