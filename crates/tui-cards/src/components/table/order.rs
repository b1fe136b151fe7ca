//! The order of a sorted table's rows, kept until the sort or the data changes.

use std::cmp::Ordering;

use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sort {
    pub(super) column: usize,
    pub(super) is_descending: bool,
}

#[derive(Default)]
pub(super) struct Order {
    /// The sort, and the revision of the data, that `rows` is for.
    known: Option<(Sort, u64)>,
    rows: Vec<usize>,
}

impl Order {
    /// Indexes into `rows`. Equal cells keep their order, and empty ones come last either way.
    pub(super) fn of(&mut self, rows: &[Value], key: &str, sort: Sort, revision: u64) -> &[usize] {
        if self.known != Some((sort, revision)) {
            let cells: Vec<Cell> = rows.iter().map(|row| Cell::of(&row[key])).collect();
            self.rows = (0..rows.len()).collect();
            self.rows.sort_by(|&a, &b| match (&cells[a], &cells[b]) {
                (a, b) if sort.is_descending && a.rank() < 2 && b.rank() < 2 => b.compare(a),
                (a, b) => a.compare(b),
            });
            self.known = Some((sort, revision));
        }
        &self.rows
    }
}

enum Cell {
    Number(f64),
    Text(String),
    Empty,
}

impl Cell {
    fn of(value: &Value) -> Self {
        let text = a2ui::display(value);
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Self::Number(number),
            _ if text.is_empty() => Self::Empty,
            _ => Self::Text(natural(&text)),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Number(_) => 0,
            Self::Text(_) => 1,
            Self::Empty => 2,
        }
    }

    fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(one), Self::Number(other)) => one.total_cmp(other),
            (Self::Text(one), Self::Text(other)) => one.cmp(other),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

/// Lower case, with each run of digits padded, so that "item 9" sorts before "Item 10".
fn natural(text: &str) -> String {
    let characters: Vec<char> = text.to_lowercase().chars().collect();
    let runs = characters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let pad = |run: &[char]| {
        let words: String = run.iter().collect();
        if run[0].is_ascii_digit() { format!("{words:0>20}") } else { words }
    };
    runs.map(pad).collect()
}
