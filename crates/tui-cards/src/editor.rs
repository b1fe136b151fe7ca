//! Edits a string by grapheme, and wraps it so that every character of it can be seen.

use std::ops::Range;
use std::sync::LazyLock;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use crate::{control, text};

/// Format and other default-ignorable characters can hide text in a value that looks innocent.
/// Joiners and variation selectors are spared, since emoji and several scripts need them.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}--\u{200C}\u{200D}\u{FE0E}\u{FE0F}]",
    )
    .expect("the pattern is valid")
});

/// A string and a caret, with the usual line-editing keys. Enter is left to its owner.
#[derive(Default)]
pub struct Editor {
    text: String,
    /// A byte offset.
    caret: usize,
    /// What was last asked of `rows`, which the keys and clicks that go by position refer to.
    width: Option<usize>,
    pub(crate) is_obscured: bool,
}

impl Editor {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Replaces the text, and puts the caret at its end.
    pub fn set_text(&mut self, text: &str) {
        (self.text, self.caret) = (text.to_owned(), text.len());
    }

    /// Inserts at the caret, as [`text::pasted`] would keep it.
    pub fn insert(&mut self, text: &str) {
        self.replace(self.caret..self.caret, &text::pasted(text));
    }

    /// It is false for a key that is not the editor's, such as Up in the first row.
    pub fn key(&mut self, key: KeyEvent) -> bool {
        if let Some(character) = control::typed(key) {
            self.insert(character.encode_utf8(&mut [0; 4]));
            return true;
        }
        let at = self.caret;
        let (before, after) = self.text.split_at(at);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = at + after.find('\n').unwrap_or(after.len());
        let is_alt = key.modifiers.contains(KeyModifiers::ALT);
        let by_word = is_alt
            || (key.modifiers.contains(KeyModifiers::CONTROL)
                && !matches!(key.code, KeyCode::Char('b' | 'f' | 'h')));
        let (back, on) = if by_word {
            let is_word = |character: char| !character.is_whitespace();
            let rest = after.trim_start().trim_start_matches(is_word);
            (before.trim_end().trim_end_matches(is_word).len(), self.text.len() - rest.len())
        } else {
            let back = before.graphemes(true).next_back().map_or(0, str::len);
            (at - back, at + after.graphemes(true).next().map_or(0, str::len))
        };
        match key.code {
            KeyCode::Up => return self.move_by_row(-1),
            KeyCode::Down => return self.move_by_row(1),
            KeyCode::Left | KeyCode::Char('b') => self.caret = back,
            KeyCode::Right | KeyCode::Char('f') => self.caret = on,
            KeyCode::Home | KeyCode::Char('a') => self.caret = line_start,
            KeyCode::End | KeyCode::Char('e') => self.caret = line_end,
            KeyCode::Backspace | KeyCode::Char('h' | 'w') => self.replace(back..at, ""),
            KeyCode::Delete => self.replace(at..on, ""),
            KeyCode::Char('d') if is_alt => self.replace(at..on, ""),
            KeyCode::Char('u') => self.replace(line_start..at, ""),
            KeyCode::Char('k') => self.replace(at..line_end, ""),
            _ => return false,
        }
        true
    }

    /// The text as it may be drawn in `width` cells, and the caret's column and row in that.
    pub fn rows(&mut self, width: usize) -> (Vec<String>, (usize, usize)) {
        self.width = Some(width);
        let rows = self.wrapped();
        (rows.lines().collect(), rows.position(self.caret))
    }

    /// Puts the caret at a column and row of the last [`rows`](Self::rows), or else at the end.
    pub fn click(&mut self, column: usize, row: usize) {
        self.caret = self.wrapped().offset(column, row).unwrap_or(self.text.len());
    }

    fn wrapped(&self) -> Rows {
        Rows::new(&self.text, self.width.unwrap_or(usize::MAX), self.is_obscured)
    }

    fn move_by_row(&mut self, by: isize) -> bool {
        let rows = self.wrapped();
        let (x, y) = rows.position(self.caret);
        let offset = y.checked_add_signed(by).and_then(|y| rows.offset(x, y));
        self.caret = offset.unwrap_or(self.caret);
        offset.is_some()
    }

    fn replace(&mut self, range: Range<usize>, with: &str) {
        self.caret = range.start + with.len();
        self.text.replace_range(range, with);
    }
}

/// A grapheme as it is drawn, and its byte offset in the value.
struct Glyph {
    offset: usize,
    shown: String,
}

/// A value wrapped to a width. Every line ends in a blank glyph for the caret to stand on.
struct Rows(Vec<Vec<Glyph>>);

impl Rows {
    fn new(value: &str, width: usize, is_obscured: bool) -> Self {
        let mut rows = Vec::new();
        let mut start = 0;
        for line in value.split('\n') {
            let glyph =
                |(at, grapheme)| Glyph { offset: start + at, shown: show(grapheme, is_obscured) };
            let end = Glyph { offset: start + line.len(), shown: " ".into() };
            let glyphs = line.grapheme_indices(true).map(glyph).chain([end]);
            wrap(glyphs, width, &mut rows);
            start += line.len() + 1;
        }
        Self(rows)
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|row| row.iter().map(|glyph| glyph.shown.as_str()).collect())
    }

    /// The column and row of a byte offset.
    fn position(&self, offset: usize) -> (usize, usize) {
        let y = self.0.partition_point(|row| row[0].offset <= offset).saturating_sub(1);
        let before = self.0.get(y).into_iter().flatten().take_while(|it| it.offset < offset);
        (before.map(|glyph| text::width(&glyph.shown)).sum(), y)
    }

    /// The byte offset nearest to a column of a row.
    fn offset(&self, x: usize, y: usize) -> Option<usize> {
        let row = self.0.get(y)?;
        let mut used = 0;
        let under = row.iter().find(|glyph| {
            used += text::width(&glyph.shown);
            used > x
        });
        under.or(row.last()).map(|glyph| glyph.offset)
    }
}

/// Unlike prose, a value keeps its spaces in sight, so they take room at the end of a row too.
fn wrap(glyphs: impl Iterator<Item = Glyph>, width: usize, rows: &mut Vec<Vec<Glyph>>) {
    let (mut row, mut used) = (Vec::<Glyph>::new(), 0);
    for glyph in glyphs {
        let size = text::width(&glyph.shown);
        while used + size > width && !row.is_empty() {
            let word = row.iter().rposition(|it| it.shown == " ").map_or(row.len(), |at| at + 1);
            let carried = row.split_off(word);
            used = carried.iter().map(|it| text::width(&it.shown)).sum();
            rows.push(std::mem::replace(&mut row, carried));
        }
        used += size;
        row.push(glyph);
    }
    rows.push(row);
}

fn show(grapheme: &str, is_obscured: bool) -> String {
    if is_obscured {
        "•".into()
    } else if grapheme == "\t" {
        "⇥   ".into()
    } else if text::width(grapheme) == 0 || (grapheme.len() > 1 && INVISIBLE.is_match(grapheme)) {
        grapheme.escape_default().collect()
    } else {
        text::clean(grapheme).into_owned()
    }
}
