//! Turns a tree of views into rows of styled text at one width.

mod canvas;
mod flex;
mod piece;

pub(crate) use canvas::Canvas;
pub(crate) use flex::{Align, Flex, Item, Justify};
pub(crate) use piece::{Border, Edges, Hit, Mark, Piece, Spot};

use crate::{Host, Theme, text};

/// A phrase shorter than this moves to the next line whole, and is not wrapped into a sliver.
const SHORT_PHRASE: usize = 12;
/// A word longer than this may be broken to keep a row together.
const LONG_WORD: usize = 24;

/// A component with its bindings resolved.
pub(crate) trait View {
    fn extent(&self) -> Extent;

    /// Lays out in at most `width` cells, which may be less than the extent's minimum.
    fn layout(&self, width: usize, pass: &Pass) -> Piece;

    /// Its words on one line, for when it is the child of a button.
    fn label(&self) -> String {
        String::new()
    }
}

/// What one layout of a card is given.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub(crate) host: &'a Host,
    pub(crate) theme: &'a Theme,
    /// The index of the focused control.
    pub(crate) focus: Option<usize>,
    /// Where the enclosing column puts lines of wrapped text.
    pub(crate) align: Align,
}

impl Pass<'_> {
    pub(crate) fn has_focus(&self, control: usize) -> bool {
        self.focus == Some(control)
    }
}

/// The widths that a view can use.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    /// Below this it reads badly, so a row would rather move it to the next line.
    pub(crate) min: usize,
    /// At this nothing in it wraps.
    pub(crate) max: usize,
    /// It takes any room that it is offered.
    pub(crate) fills: bool,
}

impl Extent {
    pub(crate) fn fixed(width: usize) -> Self {
        Self { min: width, max: width, fills: false }
    }

    pub(crate) fn filling(min: usize, max: usize) -> Self {
        Self { min, max: max.max(min), fills: true }
    }

    /// For clean text that wraps at spaces.
    pub(crate) fn of_text(words: &str) -> Self {
        let max = words.lines().map(text::width).max().unwrap_or(0);
        let word = words.split_whitespace().map(text::width).max().unwrap_or(0);
        Self { min: word.clamp(SHORT_PHRASE, LONG_WORD).min(max), max, fills: false }
    }

    /// With `cells` of border or marker beside it.
    pub(crate) fn plus(self, cells: usize) -> Self {
        Self { min: self.min + cells, max: self.max + cells, ..self }
    }

    /// For one view above another.
    pub(crate) fn stacked(self, other: Self) -> Self {
        let fills = self.fills || other.fills;
        Self { min: self.min.max(other.min), max: self.max.max(other.max), fills }
    }
}
