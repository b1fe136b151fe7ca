//! The screen that lists every key.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Canvas, indented};
use crate::keys::{BINDINGS, IN_CONTEXT};

const COLUMN: u16 = 46;
const NARROWEST_COLUMN: u16 = 38;

/// Draws from row `offset` on, and keeps `offset` within what there is to scroll.
pub(crate) fn draw(canvas: &mut Canvas, screen: Rect, offset: &mut usize) {
    let theme = canvas.theme;
    let row = |key: &str, help: &'static str| {
        Line::from(vec![Span::styled(format!("{key:11}"), theme.accent), help.into()])
    };
    let mut left = vec![Line::styled("Anywhere", theme.strong)];
    left.extend(BINDINGS.iter().map(|binding| row(binding.name, binding.help)));
    let mut right = Vec::new();
    for (title, keys) in IN_CONTEXT {
        right.extend([Line::default(), Line::styled(*title, theme.strong)]);
        right.extend(keys.iter().map(|(key, help)| row(key, help)));
    }
    let columns = if screen.width >= 2 * NARROWEST_COLUMN + 4 {
        vec![left, right.split_off(1)]
    } else {
        vec![[left, right].concat()]
    };

    let rows = columns.iter().map(Vec::len).max().unwrap_or_default();
    let size = (COLUMN * columns.len() as u16 + 4, rows as u16 + 2);
    let hint = if size.1 > screen.height { "↑↓ scroll · esc closes" } else { "esc closes" };
    let area = canvas.dialog(screen, size, "Keys", hint);
    *offset = rows.saturating_sub(area.height.into()).min(*offset);
    for (index, column) in columns.iter().enumerate() {
        let area = indented(area, index * usize::from(area.width / 2 + 1));
        for (row, line) in column.iter().skip(*offset).enumerate() {
            canvas.line(area, row, line);
        }
    }
}
