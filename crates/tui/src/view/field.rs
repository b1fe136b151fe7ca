//! An editor on the screen: the composer's draft, a search or a filter.

use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};
use tui_cards::Editor;

use super::{Canvas, Target, fitted, indented};

/// The cells of a box's width that are not text: its borders, its prompt and a margin.
pub(crate) const BOX_CELLS: u16 = 6;

#[derive(Default)]
pub(crate) struct Field {
    pub editor: Editor,
    /// The first row that is showing.
    top: usize,
}

impl Field {
    pub(crate) fn text(&self) -> &str {
        self.editor.text()
    }

    /// Moves the caret to a cell of the area that was last drawn.
    pub(crate) fn point(&mut self, x: u16, y: u16) {
        let row = self.top + usize::from(y);
        self.editor.click(x.into(), row);
    }

    pub(crate) fn height(&mut self, width: u16) -> usize {
        self.editor.wrap(width.max(1).into())
    }

    pub(crate) fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        placeholder: &str,
        is_focused: bool,
    ) {
        let (rows, room) = (self.height(area.width), usize::from(area.height));
        let (x, y) = self.editor.caret();
        let top = self.top.min(rows.saturating_sub(room)).min(y).max((y + 1).saturating_sub(room));
        for row in 0..room {
            canvas.line(area, row, &self.editor.row(top + row).into());
        }
        self.top = top;
        if self.text().is_empty() {
            canvas.line(
                area,
                0,
                &fitted(placeholder, area.width.into(), canvas.theme.muted).into(),
            );
        }
        if is_focused && !area.is_empty() {
            canvas.caret = Some(Position::new(area.x + x as u16, area.y + (y - top) as u16));
        }
    }

    /// Draws in a box, which has `label` in its lower border.
    pub(crate) fn draw_boxed(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        placeholder: &str,
        label: &str,
        is_focused: bool,
    ) {
        let theme = canvas.theme;
        let style = if is_focused { theme.accent } else { theme.border };
        let label =
            fitted(&format!(" {label} "), usize::from(area.width).saturating_sub(2), theme.muted);
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(style);
        let inside = block.inner(area);
        block.title_bottom(Line::from(label).right_aligned()).render(area, canvas.buffer);
        canvas.line(inside, 0, &Span::styled(" ›", style).into());
        let text = Rect { width: area.width.saturating_sub(BOX_CELLS), ..indented(inside, 3) };
        self.draw(canvas, text, placeholder, is_focused);
        canvas.on_click(text, Target::Composer);
    }
}
