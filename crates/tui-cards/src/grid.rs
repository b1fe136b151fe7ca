//! Shares a width between columns, and pads cells to it.

use ratatui::layout::Alignment;
use ratatui::text::{Line, Span};

use crate::text;

pub(crate) const GAP: usize = 2;

/// Fits `wanted` widths into `room`: narrow columns keep theirs, and the wide ones share the rest.
pub(crate) fn share(wanted: &[usize], mut room: usize) -> Vec<usize> {
    let mut narrowest_first: Vec<usize> = (0..wanted.len()).collect();
    narrowest_first.sort_by_key(|&column| wanted[column]);
    let mut widths = vec![0; wanted.len()];
    for (served, &column) in narrowest_first.iter().enumerate() {
        widths[column] = wanted[column].min(room / (wanted.len() - served));
        room -= widths[column];
    }
    widths
}

/// The lines of wrapped `cells` side by side.
pub(crate) fn row(
    cells: Vec<Vec<Line<'static>>>,
    widths: &[usize],
    alignment: impl Fn(usize) -> Alignment,
) -> Vec<Line<'static>> {
    let line = |line: usize| {
        let parts = cells.iter().enumerate().map(|(column, cell)| {
            pad(cell.get(line).cloned().unwrap_or_default(), widths[column], alignment(column))
        });
        parts.collect::<Vec<_>>().join(&Span::raw(" ".repeat(GAP))).into()
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
}

/// The spans of `line`, with spaces around them to fill `cells`.
pub(crate) fn pad(line: Line<'static>, cells: usize, alignment: Alignment) -> Vec<Span<'static>> {
    let spare = cells.saturating_sub(text::line_width(&line));
    let before = match alignment {
        Alignment::Left => 0,
        Alignment::Center => spare / 2,
        Alignment::Right => spare,
    };
    let mut spans = vec![Span::raw(" ".repeat(before))];
    spans.extend(line.spans);
    spans.push(Span::raw(" ".repeat(spare - before)));
    spans
}
