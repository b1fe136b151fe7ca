//! Text that is selected by dragging, since the terminal cannot select while we have the mouse.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use super::DrawnRow;

pub(crate) struct Selection {
    start: Position,
    pub end: Position,
    /// What was selected when it was last drawn.
    pub text: String,
    /// Whether the button is up, so that the next frame's text is the one to copy.
    pub is_released: bool,
}

impl Selection {
    pub(crate) fn at(start: Position) -> Self {
        Self { start, end: start, text: String::new(), is_released: false }
    }

    /// Marks and reads the selected part of `area`.
    pub(crate) fn draw(&mut self, buffer: &mut Buffer, area: Rect) {
        let mut ends = [self.start, self.end];
        ends.sort_by_key(|end| (end.y, end.x));
        let [first, last] = ends;
        let mut lines = Vec::new();
        for row in area.rows().filter(|row| first != last && (first.y..=last.y).contains(&row.y)) {
            let from = if row.y == first.y { first.x } else { row.x };
            let to = if row.y == last.y { last.x + 1 } else { row.right() };
            let cells = Rect::new(from, row.y, to.saturating_sub(from), 1).intersection(row);
            lines.push(DrawnRow::read(buffer, cells).text.trim_end().to_owned());
            buffer.set_style(cells, Style::new().reversed());
        }
        self.text = lines.join("\n");
    }
}
