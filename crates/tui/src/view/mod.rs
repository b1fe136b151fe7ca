//! The parts of the screen. Each keeps its own state, and draws into a [`Canvas`].

pub(crate) mod bars;
pub(crate) mod composer;
pub(crate) mod entry;
pub(crate) mod field;
pub(crate) mod help;
pub(crate) mod search;
pub(crate) mod selection;
pub(crate) mod side;
pub(crate) mod tasks;
pub(crate) mod viewport;
pub(crate) mod welcome;

use protocol::Text;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Widget};
use tui_cards::{Theme, text};

use crate::conversation::Key;
use crate::keys::Action;

/// What a click does.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Target {
    Action(Action),
    Composer,
    /// Puts this text in the composer.
    Draft(String),
    Tab(side::Tab),
    Task(Text),
    /// A card, of which `skip` rows are above the clicked area.
    Card {
        key: Key,
        skip: usize,
    },
    Citation(Key, u32),
}

/// One frame while it is drawn.
pub(crate) struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    /// Where targets overlap, the later one is on top.
    pub targets: Vec<(Rect, Target)>,
    pub caret: Option<Position>,
}

impl Canvas<'_> {
    /// Draws `line` on row `row` of `area`, if it has one, and returns the cells that it took.
    pub(crate) fn line(&mut self, area: Rect, row: usize, line: &Line) -> Rect {
        let area = area.intersection(self.buffer.area);
        if row >= area.height.into() || area.is_empty() {
            return Rect::ZERO;
        }
        let y = area.y + row as u16;
        let (end, _) = self.buffer.set_line(area.x, y, line, area.width);
        Rect::new(area.x, y, end - area.x, 1)
    }

    /// Draws `line` at the right end of `area`'s first row.
    pub(crate) fn line_at_right(&mut self, area: Rect, line: &Line) -> Rect {
        self.line(
            indented(area, usize::from(area.width).saturating_sub(text::line_width(line))),
            0,
            line,
        )
    }

    pub(crate) fn on_click(&mut self, area: Rect, target: Target) {
        self.targets.push((area, target));
    }

    /// Opens a box over the middle of `area`, which takes all clicks, and returns its inside.
    pub(crate) fn dialog(&mut self, area: Rect, size: (u16, u16), title: &str, hint: &str) -> Rect {
        let (width, height) = (size.0.min(area.width), size.1.min(area.height));
        let (x, y) = (area.x + (area.width - width) / 2, area.y + (area.height - height) / 2);
        let frame = Rect::new(x, y, width, height);
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.theme.accent)
            .padding(Padding::horizontal(1))
            .title(Span::styled(format!(" {title} "), self.theme.strong))
            .title_bottom(Line::styled(format!(" {hint} "), self.theme.muted).right_aligned());
        let inside = block.inner(frame);
        self.buffer.set_style(area, Style::new().dim());
        Clear.render(frame, self.buffer);
        block.render(frame, self.buffer);
        self.targets.clear();
        self.caret = None;
        inside
    }
}

/// `area` without its first `columns`.
pub(crate) fn indented(area: Rect, columns: usize) -> Rect {
    let columns = columns.min(area.width.into()) as u16;
    Rect { x: area.x + columns, width: area.width - columns, ..area }
}

/// Outside text as one span of at most `cells`.
pub(crate) fn fitted(outside: &str, cells: usize, style: Style) -> Span<'static> {
    Span::styled(text::truncate(&text::one_line(outside), cells).into_owned(), style)
}

/// Wraps outside text beside `mark`, which only the first line shows.
pub(crate) fn hanging(
    mark: Span<'static>,
    outside: &str,
    cells: usize,
    style: Style,
) -> Vec<Line<'static>> {
    let indent = text::width(&mark.content);
    let mut mark = Some(mark);
    let mut lines = text::lines(outside, cells.saturating_sub(indent), style);
    for line in &mut lines {
        line.spans.insert(0, mark.take().unwrap_or_else(|| " ".repeat(indent).into()));
    }
    lines
}

/// The style of a task's state, by its label.
pub(crate) fn state_style(state: &str, theme: &Theme) -> Style {
    match state {
        "SUBMITTED" | "WORKING" => theme.accent,
        "INPUT_REQUIRED" | "COMPLETED" => theme.success,
        "AUTH_REQUIRED" => theme.warning,
        "FAILED" | "REJECTED" => theme.danger,
        _ => theme.muted,
    }
}

pub(crate) fn duration(ms: u64) -> String {
    if ms < 1000 { format!("{ms} ms") } else { format!("{:.1} s", ms as f64 / 1000.0) }
}

/// The text that was drawn on one row.
pub(crate) struct DrawnRow {
    pub text: String,
    /// The column of each byte of `text`, and then the column after the last.
    columns: Vec<u16>,
    y: u16,
}

impl DrawnRow {
    /// Reads the first row of `area`.
    pub(crate) fn read(buffer: &Buffer, area: Rect) -> Self {
        let mut row = Self { text: String::new(), columns: Vec::new(), y: area.y };
        let mut x = area.x;
        while let Some(cell) = buffer.cell((x, area.y)).filter(|_| x < area.right()) {
            // A cell that starts an image holds the terminal's escape sequence for it.
            let symbol = if cell.symbol().contains('\x1b') { " " } else { cell.symbol() };
            row.text.push_str(symbol);
            row.columns.resize(row.text.len(), x);
            x += text::width(symbol).max(1) as u16;
        }
        row.columns.push(x.min(area.right()));
        row
    }

    /// The cells that show `length` bytes from `start` on.
    pub(crate) fn cells(&self, start: usize, length: usize) -> Rect {
        let (from, to) = (self.columns[start], self.columns[start + length]);
        Rect::new(from, self.y, to - from, 1)
    }
}
