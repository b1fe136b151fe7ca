//! Edits a string by grapheme, and wraps it so that every character of it can be seen.

use std::borrow::Cow;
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
    /// What was last asked of `wrap`, which rows and columns refer to.
    width: Option<usize>,
    /// The byte offset of each row but the first.
    breaks: Vec<usize>,
    is_obscured: bool,
}

impl Editor {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Replaces the text, and puts the caret at its end.
    pub fn set_text(&mut self, text: &str) {
        self.replace(0..self.text.len(), text);
    }

    pub(crate) fn obscure(&mut self, is_obscured: bool) {
        if std::mem::replace(&mut self.is_obscured, is_obscured) != is_obscured {
            self.wrap_from(0, std::iter::empty());
        }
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

    /// Wraps the text to `width` cells, and returns how many rows it has.
    pub fn wrap(&mut self, width: usize) -> usize {
        if self.width.replace(width) != Some(width) {
            self.wrap_from(0, std::iter::empty());
        }
        self.breaks.len() + 1
    }

    /// A row as it may be drawn.
    pub fn row(&self, y: usize) -> String {
        self.glyphs(y).map(|(_, shown)| shown).collect()
    }

    /// The caret's column and row.
    pub fn caret(&self) -> (usize, usize) {
        let y = self.row_at(self.caret);
        let before = self.glyphs(y).take_while(|(at, _)| *at < self.caret);
        (before.map(|(_, shown)| text::width(&shown)).sum(), y)
    }

    /// Puts the caret at a column and row, or else at the end.
    pub fn click(&mut self, column: usize, row: usize) {
        self.caret = self.offset(column, row).unwrap_or(self.text.len());
    }

    fn move_by_row(&mut self, by: isize) -> bool {
        let (x, y) = self.caret();
        let offset = y.checked_add_signed(by).and_then(|y| self.offset(x, y));
        self.caret = offset.unwrap_or(self.caret);
        offset.is_some()
    }

    /// The byte offset nearest to a column of a row.
    fn offset(&self, x: usize, y: usize) -> Option<usize> {
        let mut used = 0;
        let up_to_x = self.glyphs(y).take_while(|(_, shown)| {
            let left = used;
            used += text::width(shown);
            left <= x
        });
        up_to_x.last().map(|(at, _)| at)
    }

    fn replace(&mut self, range: Range<usize>, with: &str) {
        let end = range.start + with.len();
        // The edit may join the grapheme before it, and a row's end depends on the next two rows.
        let first = self.row_at(range.start).saturating_sub(3);
        let later =
            self.breaks.split_off(self.breaks.partition_point(|&at| at < range.end).max(first));
        self.text.replace_range(range.clone(), with);
        self.caret = end;
        self.wrap_from(first, later.into_iter().map(|at| at - range.end + end));
    }

    /// Wraps from row `y` on, until it reaches one of the `known` breaks, from which they all hold.
    fn wrap_from(&mut self, y: usize, known: impl Iterator<Item = usize>) {
        self.breaks.truncate(y);
        let mut known = known.peekable();
        while let Some(next) = self.end_of_row(self.breaks.last().copied().unwrap_or(0)) {
            while known.next_if(|&at| at < next).is_some() {}
            if known.peek() == Some(&next) {
                return self.breaks.extend(known);
            }
            self.breaks.push(next);
        }
    }

    /// `None` for the last row. Unlike prose, a value keeps its spaces in sight, so they take room
    /// at the end of a row too.
    fn end_of_row(&self, start: usize) -> Option<usize> {
        let (mut used, mut word) = (0, None);
        for (at, shown) in self.glyphs_from(start) {
            used += text::width(&shown);
            if at > start && self.width.is_some_and(|width| used > width) {
                return word.or(Some(at));
            }
            match self.text.as_bytes().get(at)? {
                b'\n' => return Some(at + 1),
                b' ' if shown == " " => word = Some(at + 1),
                _ => {}
            }
        }
        None
    }

    fn row_at(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&at| at <= offset)
    }

    fn glyphs(&self, y: usize) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
        let start = y.checked_sub(1).map_or(Some(&0), |above| self.breaks.get(above));
        let glyphs = start.into_iter().flat_map(|&start| self.glyphs_from(start));
        glyphs.take_while(move |(at, _)| self.breaks.get(y).is_none_or(|end| at < end))
    }

    /// Each grapheme's offset, and how it is drawn. A line ends in a blank for the caret to stand on.
    fn glyphs_from(&self, start: usize) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
        let rest = &self.text[start..];
        let graphemes = text::graphemes(rest).chain([(rest.len(), "\n")]);
        graphemes.map(move |(at, grapheme)| (start + at, show(grapheme, self.is_obscured)))
    }
}

fn show(grapheme: &str, is_obscured: bool) -> Cow<'_, str> {
    match grapheme.as_bytes() {
        b"\n" => " ".into(),
        _ if is_obscured => "•".into(),
        [b' '..=b'~'] => grapheme.into(),
        b"\t" => "⇥   ".into(),
        _ if text::width(grapheme) == 0 || INVISIBLE.is_match(grapheme) => {
            grapheme.escape_default().collect()
        }
        _ => text::clean(grapheme),
    }
}
