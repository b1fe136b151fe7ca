//! Text that may still be growing, and its wrapped lines.

use ratatui::text::Line;
use tui_cards::{Theme, markdown, text};

/// A paragraph of more bytes than this keeps its finished rows while it grows.
const LONG_PARAGRAPH: usize = 512;

#[derive(Default)]
pub(crate) struct Prose {
    source: String,
    is_growing: bool,
    layout: Layout,
}

#[derive(Default)]
struct Layout {
    width: usize,
    is_markdown: bool,
    lines: Vec<Line<'static>>,
    /// How much of the source `lines` shows.
    bytes: usize,
    /// The bytes and the lines that no later text can change.
    settled: (usize, usize),
}

impl Prose {
    pub(crate) fn as_str(&self) -> &str {
        &self.source
    }

    pub(crate) fn set(&mut self, source: &str) {
        if self.source != source {
            *self = Self { source: source.to_owned(), ..Self::default() };
        }
    }

    pub(crate) fn push(&mut self, chunk: &str) {
        self.source.push_str(chunk);
        self.is_growing = true;
    }

    /// Markdown that was drawn block by block is drawn again as a whole, since a late block can
    /// change an early one.
    pub(crate) fn finish(&mut self) {
        if std::mem::take(&mut self.is_growing) && self.layout.is_markdown {
            self.layout = Layout::default();
        }
    }

    /// Lays out only what was added since the last call, unless the width or the mode changed.
    pub(crate) fn lines(&mut self, width: usize, is_markdown: bool, theme: &Theme) -> &[Line<'_>] {
        let layout = &mut self.layout;
        if (layout.width, layout.is_markdown) != (width, is_markdown) {
            *layout = Layout { width, is_markdown, ..Layout::default() };
        }
        // Models like to open and close with blank lines, which would only be gaps here.
        let source = self.source.trim_start_matches(['\n', '\r']).trim_end();
        if layout.bytes != source.len() {
            layout.bytes = source.len();
            layout.lines.truncate(layout.settled.1);
            let rest = &source[layout.settled.0..];
            if is_markdown {
                layout.add_markdown(rest, self.is_growing, theme);
            } else {
                layout.add_plain(rest, theme);
            }
        }
        &layout.lines
    }
}

impl Layout {
    fn add_plain(&mut self, mut rest: &str, theme: &Theme) {
        if let Some((whole_lines, last)) = rest.rsplit_once('\n') {
            let shown = whole_lines.strip_suffix('\r').unwrap_or(whole_lines);
            self.lines.extend(text::lines(shown, self.width, theme.text));
            self.settled = (self.settled.0 + whole_lines.len() + 1, self.lines.len());
            rest = last;
        }
        // Offsets into the rows are offsets into the source only if cleaning changes nothing.
        if rest.len() > LONG_PARAGRAPH && text::clean(rest) == rest {
            let rows = text::breaks(rest, self.width);
            let finished = rows.len().saturating_sub(2);
            self.settled = (self.settled.0 + rows[finished].start, self.lines.len() + finished);
        }
        self.lines.extend(text::lines(rest, self.width, theme.text));
    }

    fn add_markdown(&mut self, mut rest: &str, is_growing: bool, theme: &Theme) {
        if is_growing && let Some(start) = last_block(rest) {
            self.lines.extend(markdown::lines(&rest[..start], self.width, theme));
            self.lines.push(Line::default());
            self.settled = (self.settled.0 + start, self.lines.len());
            rest = &rest[start..];
        }
        self.lines.extend(markdown::lines(rest, self.width, theme));
    }
}

/// Where the last top-level block starts, unless that is the first.
fn last_block(source: &str) -> Option<usize> {
    let (mut offset, mut start) = (0, None);
    let (mut in_fence, mut after_blank) = (false, false);
    for line in source.split_inclusive('\n') {
        if after_blank && !in_fence && !line.starts_with(char::is_whitespace) {
            start = Some(offset);
        }
        in_fence ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        after_blank = line.trim().is_empty();
        offset += line.len();
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines after `source` arrived `step` characters at a time, with a frame after each.
    fn streamed(source: &str, step: usize, is_markdown: bool) -> Vec<String> {
        let mut prose = Prose::default();
        let mut lines = Vec::new();
        for chunk in source.chars().collect::<Vec<_>>().chunks(step) {
            prose.push(&String::from_iter(chunk));
            lines =
                prose.lines(13, is_markdown, &Theme::PLAIN).iter().map(Line::to_string).collect();
        }
        lines
    }

    #[test]
    fn chunking_never_changes_plain_text() {
        let long = "a well-kept 本棚 👩‍🔬 🇳🇴 incomprehensibilities ".repeat(30);
        let source = format!("one\r\n\r\n\ttwo \x1b[31mred\n{long}\n{}", "0123".repeat(200));
        let whole = text::lines(&source, 13, Theme::PLAIN.text);
        let whole: Vec<_> = whole.iter().map(Line::to_string).collect();
        for step in [1, 2, 3, 7, 50, 5000] {
            assert_eq!(streamed(&source, step, false), whole, "in steps of {step}");
        }
    }

    #[test]
    fn markdown_drawn_block_by_block_matches_the_whole() {
        let source = "# Plan\n\nFirst **this**.\n\n```\na\n\nb\n```\n\n- one\n- two\n\nDone.";
        let whole = markdown::lines(source, 13, &Theme::PLAIN);
        let whole: Vec<_> = whole.iter().map(Line::to_string).collect();
        for step in [1, 4, 9] {
            assert_eq!(streamed(source, step, true), whole, "in steps of {step}");
        }
    }
}
