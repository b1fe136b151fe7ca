//! A rectangle that has been laid out: its size, what it shows and where it can be clicked.

use std::ops::Range;
use std::rc::Rc;

use ratatui::style::Style;
use ratatui::symbols::border;
use ratatui::text::{Line, Span};

use super::Justify;
use crate::media::Encoded;
use crate::text;

#[derive(Clone, Default)]
pub(crate) struct Piece {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) edges: Edges,
    pub(super) body: Body,
    pub(super) children: Vec<Placed>,
    pub(super) spots: Vec<Spot>,
}

/// Whether a column leaves a blank line between this piece and its neighbours.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Edges {
    /// Only if the neighbour asks for one.
    #[default]
    Tight,
    Loose,
    /// Never: a border or rule already sets it apart.
    Ruled,
}

impl Edges {
    /// Of a group of pieces that is `height` rows high.
    pub(super) fn around<'a>(mut pieces: impl Iterator<Item = &'a Piece>, height: usize) -> Self {
        match height {
            0 | 1 => Self::Tight,
            _ if pieces.all(|piece| piece.edges == Self::Ruled) => Self::Ruled,
            _ => Self::Loose,
        }
    }

    pub(super) fn gap_to(self, below: Self) -> usize {
        usize::from([self, below].contains(&Self::Loose) && ![self, below].contains(&Self::Ruled))
    }
}

#[derive(Clone, Default)]
pub(super) enum Body {
    #[default]
    Nothing,
    Lines(Vec<Line<'static>>),
    Border(Box<Border>),
    VerticalRule(Style),
    Picture(Rc<Encoded>),
    /// Children from top to bottom, with the weight of each.
    Column(Justify, Vec<f64>),
    /// A piece that is kept for the next layout too, and the controls that may be in it.
    Shared(Rc<Piece>, Range<usize>),
}

#[derive(Clone, Default)]
pub(super) struct Placed {
    pub(super) x: usize,
    pub(super) y: usize,
    pub(super) piece: Piece,
}

#[derive(Clone)]
pub(crate) struct Border {
    pub(crate) set: border::Set<'static>,
    pub(crate) style: Style,
    /// One line of clean text, drawn in the top edge.
    pub(crate) title: Span<'static>,
}

impl Border {
    /// The cells that a border and its padding take across.
    pub(crate) const CELLS: usize = 4;

    pub(crate) fn rounded(style: Style) -> Self {
        Self { set: border::ROUNDED, style, title: Span::default() }
    }

    pub(crate) fn titled(self, title: &str, style: Style) -> Self {
        Self { title: Span::styled(title.to_owned(), style), ..self }
    }
}

/// A rectangle of a piece that means something to input.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub(crate) mark: Mark,
    pub(crate) x: usize,
    pub(crate) y: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Target(Hit),
    /// Where the terminal's cursor goes.
    Caret,
    /// The part of the focused control that must be on screen.
    Current,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Hit {
    pub(crate) control: usize,
    /// The control's own number for a part of it, such as an option. `None` is its whole area.
    pub(crate) part: Option<usize>,
}

impl Piece {
    /// Lines of clean text, clipped to `width`.
    pub(crate) fn lines(lines: Vec<Line<'static>>, width: usize) -> Self {
        let width = lines.iter().map(text::line_width).max().unwrap_or(0).min(width);
        Self { width, height: lines.len(), body: Body::Lines(lines), ..Self::default() }
    }

    pub(crate) fn line(line: impl Into<Line<'static>>, width: usize) -> Self {
        Self::lines(vec![line.into()], width)
    }

    /// Outside text, cleaned and wrapped. Empty text takes no room.
    pub(crate) fn text(words: &str, width: usize, style: Style) -> Self {
        if words.is_empty() || width == 0 {
            return Self::default();
        }
        Self::lines(text::lines(words, width, style), width)
    }

    /// `marker`, and beside it what `body` lays out in the remaining width.
    pub(crate) fn marked(
        marker: Span<'static>,
        width: usize,
        body: impl FnOnce(usize) -> Self,
    ) -> Self {
        let indent = text::width(&marker.content).min(width);
        let mut piece = Self::line(marker, width);
        piece.place(indent, 0, body(width - indent));
        piece
    }

    pub(crate) fn vertical_rule(height: usize, style: Style) -> Self {
        Self { width: 1, height, body: Body::VerticalRule(style), ..Self::default() }
    }

    pub(crate) fn picture(picture: Rc<Encoded>) -> Self {
        let (width, height) = (picture.size().width.into(), picture.size().height.into());
        Self { width, height, body: Body::Picture(picture), ..Self::default() }
    }

    pub(crate) fn shared(piece: Rc<Self>, controls: Range<usize>) -> Self {
        let Self { width, height, edges, .. } = *piece;
        Self { width, height, edges, body: Body::Shared(piece, controls), ..Self::default() }
    }

    /// A box `width` across, around what `inner` lays out.
    pub(crate) fn boxed(border: Border, width: usize, inner: impl FnOnce(usize) -> Self) -> Self {
        if width <= Border::CELLS + 1 {
            return inner(width);
        }
        let inner = inner(width - Border::CELLS);
        let (height, body) = (inner.height + 2, Body::Border(border.into()));
        let children = vec![Placed { x: Border::CELLS / 2, y: 1, piece: inner }];
        Self { width, height, edges: Edges::Ruled, body, children, spots: Vec::new() }
    }

    pub(crate) fn stack(pieces: impl IntoIterator<Item = Self>) -> Self {
        let mut stack = Self::default();
        for piece in pieces {
            stack.place(0, stack.height, piece);
        }
        stack
    }

    /// Pieces side by side, going on to a new line when `width` is used up.
    pub(crate) fn flow(pieces: impl IntoIterator<Item = Self>, width: usize, gap: usize) -> Self {
        let mut flow = Self::default();
        let (mut x, mut y) = (0, 0);
        for piece in pieces {
            if x + piece.width > width {
                (x, y) = (0, flow.height);
            }
            let next = x + piece.width + gap;
            flow.place(x, y, piece);
            x = next;
        }
        flow
    }

    pub(crate) fn place(&mut self, x: usize, y: usize, piece: Self) {
        self.width = self.width.max(x + piece.width);
        self.height = self.height.max(y + piece.height);
        self.children.push(Placed { x, y, piece });
    }

    pub(crate) fn with_edges(self, edges: Edges) -> Self {
        Self { edges, ..self }
    }

    /// Makes all of this piece the area of `control`.
    pub(crate) fn control(self, control: usize) -> Self {
        self.mark(Mark::Target(Hit { control, part: None }))
    }

    /// Makes all of this piece one part of `control`.
    pub(crate) fn part(self, control: usize, part: usize) -> Self {
        self.mark(Mark::Target(Hit { control, part: Some(part) }))
    }

    pub(crate) fn current_if(self, is_current: bool) -> Self {
        if is_current { self.mark(Mark::Current) } else { self }
    }

    pub(crate) fn set_caret(&mut self, x: usize, y: usize) {
        self.spots.push(Spot { mark: Mark::Caret, x, y, width: 1, height: 1 });
    }

    fn mark(mut self, mark: Mark) -> Self {
        self.spots.push(Spot { mark, x: 0, y: 0, width: self.width, height: self.height });
        self
    }

    pub(super) fn is_vertical_rule(&self) -> bool {
        match &self.body {
            Body::Shared(piece, _) => piece.is_vertical_rule(),
            body => matches!(body, Body::VerticalRule(_)),
        }
    }

    /// Adds this piece at `x` and `y` to `found` if it is `wanted` there, and then those in it.
    pub(super) fn collect<'a>(
        &'a self,
        (x, y): (usize, usize),
        wanted: &impl Fn(usize, &Self) -> bool,
        found: &mut Vec<(usize, usize, &'a Self)>,
    ) {
        if !wanted(y, self) {
            return;
        }
        found.push((x, y, self));
        if let Body::Shared(piece, _) = &self.body {
            piece.collect((x, y), wanted, found);
        }
        for child in &self.children {
            child.piece.collect((x + child.x, y + child.y), wanted, found);
        }
    }

    /// Stretches a box, a rule or a column to `height`. Anything else stays as it is.
    pub(super) fn grow(&mut self, height: usize) {
        let extra = height.saturating_sub(self.height);
        match &mut self.body {
            _ if extra == 0 => return,
            Body::Shared(piece, _) => {
                Rc::make_mut(piece).grow(height);
                return self.height = piece.height;
            }
            Body::Nothing | Body::Lines(_) | Body::Picture(_) => return,
            Body::VerticalRule(_) => {}
            Body::Border(_) => self.children.iter_mut().for_each(|it| it.piece.grow(height - 2)),
            Body::Column(justify, weights) => {
                let total: f64 = weights.iter().sum();
                let mut shift = 0;
                for (index, (child, weight)) in self.children.iter_mut().zip(&*weights).enumerate()
                {
                    if total > 0.0 {
                        let share = (extra as f64 * weight / total) as usize;
                        child.y += shift;
                        child.piece.grow(child.piece.height + share);
                        shift += share;
                    } else {
                        child.y += justify.offset(extra, index, weights.len());
                    }
                }
            }
        }
        self.height = height;
    }
}
