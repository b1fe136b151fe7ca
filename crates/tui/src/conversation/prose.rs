//! Text that may still be growing, and its wrapped lines.

use ratatui::text::Line;
use tui_cards::{Theme, markdown, text};

/// A paragraph of more bytes than this keeps its finished rows while it grows.
const LONG_PARAGRAPH: usize = 512;
/// A Markdown block of more bytes than this is drawn in parts while it grows, and whole once it ends.
const LONG_BLOCK: usize = 4096;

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
    /// The bytes and the lines that are kept when more text comes.
    settled: (usize, usize),
    /// Those before the last Markdown block.
    blocks: (usize, usize),
    /// The list items, fence or table's head that the settled part of that block leaves open.
    opening: String,
}

impl Prose {
    pub(crate) fn as_str(&self) -> &str {
        &self.source
    }

    pub(crate) fn set(&mut self, source: &str) {
        if self.source == source {
            self.finish();
        } else {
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
            if is_markdown {
                layout.add_markdown(source, self.is_growing, theme);
            } else {
                layout.add_plain(&source[layout.settled.0..], theme);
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

    fn add_markdown(&mut self, source: &str, is_growing: bool, theme: &Theme) {
        let in_fence = self.opening.lines().last().is_some_and(is_fence);
        if is_growing && let Some(start) = last_block(&source[self.settled.0..], in_fence) {
            let start = self.settled.0 + start;
            self.lines.truncate(self.blocks.1);
            self.opening.clear();
            self.add_part(&source[self.blocks.0..start], theme);
            self.lines.push(Line::default());
            self.blocks = (start, self.lines.len());
            self.settled = self.blocks;
        }
        let rest = &source[self.settled.0..];
        if is_growing && rest.len() > LONG_BLOCK {
            let part = &rest[..last_part(rest)];
            self.add_part(part, theme);
            self.opening = left_open(&[&self.opening, part].concat());
            self.settled = (self.settled.0 + part.len(), self.lines.len());
        }
        self.add_part(&source[self.settled.0..], theme);
    }

    fn add_part(&mut self, part: &str, theme: &Theme) {
        let draw = |source: &str| markdown::lines(source, self.width, theme);
        let repeated = draw(&self.opening).len();
        self.lines.extend(draw(&[&self.opening, part].concat()).into_iter().skip(repeated));
    }
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

/// Where to cut a long block: before its last item, or else its last line, word or character.
fn last_part(block: &str) -> usize {
    let after = |gap| {
        block.rmatch_indices(gap).map(|(at, _)| at + 1).take_while(|at| *at > block.len() / 2)
    };
    let items = after('\n').filter(|at| !block[*at..].starts_with(char::is_whitespace));
    let cut = items.chain(after('\n')).chain(after(' ')).next();
    cut.unwrap_or(block.floor_char_boundary(block.len() - 1))
}

/// The lines that what follows `part` needs, to be read as more of its list, code or table.
fn left_open(part: &str) -> String {
    let items = markdown::open_items(part);
    let lines: Vec<_> = part.split_inclusive('\n').collect();
    let fences: Vec<_> = lines.iter().copied().filter(|line| is_fence(line)).collect();
    match (&fences[..], lines.last()) {
        ([.., fence], _) if fences.len() % 2 == 1 => items + fence,
        // A gap is drawn only between two blocks.
        (_, Some(last)) if last.trim().is_empty() => {
            if items.is_empty() {
                "x\n\n".to_owned()
            } else {
                items + "\n"
            }
        }
        _ => {
            let table = lines.rsplit(|line| !line.starts_with('|')).next().unwrap_or_default();
            table.get(..2).map_or(items, <[_]>::concat)
        }
    }
}

/// Where the last top-level block starts, unless that is the first. A digit may begin the next
/// item of a list, whose number depends on those before it.
fn last_block(source: &str, mut in_fence: bool) -> Option<usize> {
    let (mut offset, mut start, mut after_blank) = (0, None, false);
    for line in source.split_inclusive('\n') {
        let may_go_on = line.starts_with(|it: char| it.is_whitespace() || it.is_ascii_digit());
        if after_blank && !in_fence && !may_go_on {
            start = Some(offset);
        }
        in_fence ^= is_fence(line);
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
    fn a_long_block_drawn_in_parts_matches_the_whole() {
        let blocks = [
            format!("Run:\n```\n{}end", "# a\n\n  *b*\n".repeat(1000)),
            format!("|a|b|\n|-|-|\n{}", "|1|2|\n".repeat(1500)),
            "- one\n  - two\n".repeat(700),
            format!(
                "1. Run:\n   ```\n{}   ```\n\nOr:\n\n```\na\n\n# b\n```\n\nEnd.",
                "   x\n".repeat(1000)
            ),
            "several words ".repeat(700) + "\n\nDone.",
        ];
        for source in blocks {
            let whole = markdown::lines(source.trim_end(), 13, &Theme::PLAIN);
            assert_eq!(
                streamed(&source, 301, true),
                Vec::from_iter(whole.iter().map(Line::to_string))
            );
        }
    }

    #[test]
    fn a_growing_list_counts_on_whatever_its_items_say() {
        let lists = [
            "1. one of many\n".repeat(700),
            "7) loose\n\n".repeat(900),
            format!("Steps:\n\n{}\nDone.", "1. one\n   1. a\n   1. b\n".repeat(500)),
            format!("- all\n{}", "  1. nested\n".repeat(900)),
            "2026 was a year.\n\n".repeat(500),
        ];
        for source in lists {
            let whole = markdown::lines(source.trim_end(), 13, &Theme::PLAIN);
            let whole: Vec<_> = whole.iter().map(Line::to_string).collect();
            for step in [97, 301] {
                assert_eq!(streamed(&source, step, true), whole, "in steps of {step}");
            }
        }
    }

    #[test]
    fn a_snapshot_of_the_same_text_draws_it_whole() {
        let (source, mut prose) = ("A [link].\n\n[link]: https://a.example\n", Prose::default());
        for item in source.split_inclusive('\n') {
            prose.push(item);
            prose.lines(40, true, &Theme::PLAIN);
        }
        prose.set(source);
        let whole = markdown::lines(source.trim_end(), 40, &Theme::PLAIN);
        assert_eq!(prose.lines(40, true, &Theme::PLAIN), whole);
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
