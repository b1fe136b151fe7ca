//! Rows and columns: weight, justify and align, and reflow when a row is too narrow.

use std::rc::Rc;

use super::piece::Body;
use super::{Edges, Extent, Pass, Piece, View};
use crate::grid;

/// A row up to this wide asks its parent for room to stay whole. A wider one can reflow.
const SHORT_ROW: usize = 28;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Justify {
    Start,
    Center,
    End,
    SpaceBetween,
    SpaceAround,
    SpaceEvenly,
    Stretch,
}

impl Justify {
    /// How much of `spare` lies before the child at `index`, of `count`.
    pub(super) fn offset(self, spare: usize, index: usize, count: usize) -> usize {
        match self {
            Self::Start | Self::Stretch => 0,
            Self::Center => spare / 2,
            Self::End => spare,
            Self::SpaceBetween => spare * index / (count - 1).max(1),
            Self::SpaceAround => spare * (2 * index + 1) / (2 * count),
            Self::SpaceEvenly => spare * (index + 1) / (count + 1),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Align {
    Start,
    Center,
    End,
    Stretch,
}

impl Align {
    pub(crate) fn offset(self, spare: usize) -> usize {
        match self {
            Self::Start | Self::Stretch => 0,
            Self::Center => spare / 2,
            Self::End => spare,
        }
    }
}

/// A child of a row or column.
pub(crate) struct Item {
    view: Rc<dyn View>,
    weight: f64,
    /// It explains the child above it, so a column keeps it close to that and away from the next.
    is_note: bool,
}

impl Item {
    pub(crate) fn new(view: Rc<dyn View>, weight: Option<f64>, is_note: bool) -> Self {
        // The bounds keep sums and ratios of weights finite.
        let weight = weight.filter(|&it| it > 0.0).map_or(0.0, |it| it.clamp(1e-3, 1e6));
        Self { view, weight, is_note }
    }

    fn extent(&self) -> Extent {
        self.view.extent()
    }
}

pub(crate) struct Flex {
    pub(crate) is_row: bool,
    pub(crate) justify: Justify,
    pub(crate) align: Align,
    /// The cells between the children of a row.
    pub(crate) gap: usize,
    pub(crate) items: Vec<Item>,
}

impl View for Flex {
    fn extent(&self) -> Extent {
        let extents = self.items.iter().map(Item::extent);
        if !self.is_row {
            return extents.fold(Extent::default(), Extent::stacked);
        }
        let widest = extents.clone().map(|extent| extent.min).max().unwrap_or(0);
        let packs = matches!(self.justify, Justify::Start | Justify::Center | Justify::End);
        Extent {
            min: self.unbroken().min(widest.max(SHORT_ROW)),
            max: extents.map(|extent| extent.max).sum::<usize>() + self.gaps(&self.items),
            fills: !packs || self.items.iter().any(|it| it.extent().fills || it.weight > 0.0),
        }
    }

    fn layout(&self, width: usize, pass: &Pass) -> Piece {
        let mut piece = if self.is_row { self.row(width, pass) } else { self.column(width, pass) };
        piece.edges = Edges::around(piece.children.iter().map(|it| &it.piece), piece.height);
        piece
    }

    fn label(&self) -> String {
        let labels = self.items.iter().map(|item| item.view.label());
        labels.filter(|label| !label.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

impl Flex {
    fn column(&self, width: usize, pass: &Pass) -> Piece {
        let pass = Pass { align: self.align, ..*pass };
        let mut column = Piece { width, ..Piece::default() };
        column.children.reserve(self.items.len());
        let mut weights = Vec::new();
        let (mut above, mut follows_note) = (Edges::Ruled, false);
        for item in &self.items {
            let fills = self.align == Align::Stretch || item.extent().fills;
            let room = if fills { width } else { item.extent().max.min(width) };
            let piece = item.view.layout(room, &pass);
            if piece.height == 0 {
                continue;
            }
            let gap =
                if item.is_note { 0 } else { above.gap_to(piece.edges).max(follows_note.into()) };
            (above, follows_note) = (piece.edges, item.is_note);
            let x = self.align.offset(width.saturating_sub(piece.width));
            column.place(x, column.height + gap, piece);
            let stretches = self.justify == Justify::Stretch && item.weight == 0.0;
            weights.push(if stretches { 1.0 } else { item.weight });
        }
        column.body = Body::Column(self.justify, weights);
        column
    }

    fn row(&self, width: usize, pass: &Pass) -> Piece {
        let pass = Pass { align: Align::Start, ..*pass };
        let mut row = Piece { width, ..Piece::default() };
        let mut was_loose = false;
        for line in self.lines(width) {
            let room = width.saturating_sub(self.gaps(line));
            let widths = self.widths(line, room);
            let spare = room.saturating_sub(widths.iter().sum());
            let pieces = line.iter().zip(&widths).map(|(item, &it)| item.view.layout(it, &pass));
            let pieces: Vec<Piece> = pieces.collect();
            let height = pieces.iter().map(|piece| piece.height).max().unwrap_or(0);
            let is_loose = Edges::around(pieces.iter(), height) == Edges::Loose;
            let gap = std::mem::replace(&mut was_loose, is_loose) && is_loose;
            let (mut x, top) = (0, row.height + usize::from(gap));
            for (index, mut piece) in pieces.into_iter().enumerate() {
                if self.align == Align::Stretch || piece.is_vertical_rule() {
                    piece.grow(height);
                }
                let y = top + self.align.offset(height - piece.height);
                row.place(x + self.justify.offset(spare, index, line.len()), y, piece);
                x += widths[index] + self.gap;
            }
        }
        row
    }

    /// One line if every child can have its minimum, and otherwise as many as they need.
    fn lines(&self, width: usize) -> Vec<&[Item]> {
        if self.unbroken() <= width {
            return vec![&self.items];
        }
        let mut lines = Vec::new();
        let (mut start, mut used) = (0, 0);
        for (index, item) in self.items.iter().enumerate() {
            let grows = item.weight > 0.0 || item.extent().fills;
            // An icon or a bullet is never left alone on its line.
            let follows_marker = index == start + 1 && self.items[start].extent().max <= 2;
            let wanted = if grows { item.extent().min } else { item.extent().max };
            if used + wanted > width && index > start && !(follows_marker && used < width / 2) {
                lines.push(&self.items[start..index]);
                (start, used) = (index, 0);
            }
            used += wanted + self.gap;
        }
        lines.push(&self.items[start..]);
        lines
    }

    /// Everyone gets a minimum, then the unweighted get their content's width, then what is left
    /// goes by weight, or else to those that fill.
    fn widths(&self, line: &[Item], room: usize) -> Vec<usize> {
        let minimums: Vec<usize> = line.iter().map(|item| item.extent().min).collect();
        let mut widths = grid::share(&minimums, room);
        let wish = |it: &Item| if it.weight > 0.0 { 0 } else { it.extent().max - it.extent().min };
        let wishes: Vec<usize> = line.iter().map(wish).collect();
        let granted = grid::share(&wishes, room - widths.iter().sum::<usize>());
        widths.iter_mut().zip(granted).for_each(|(width, more)| *width += more);

        let has_weights = line.iter().any(|item| item.weight > 0.0);
        let weight = |item: &Item| match has_weights {
            true => item.weight,
            false => f64::from(item.extent().fills || self.justify == Justify::Stretch),
        };
        let mut growers: Vec<(usize, f64)> = line.iter().map(weight).enumerate().collect();
        growers.retain(|&(_, weight)| weight > 0.0);
        // Those who already have more than their share go first, and the others divide the rest.
        let fullness = |&(index, weight): &(usize, f64)| widths[index] as f64 / weight;
        growers.sort_by(|a, b| fullness(b).total_cmp(&fullness(a)));
        let held: usize = growers.iter().map(|&(index, _)| widths[index]).sum();
        let mut pool = room - widths.iter().sum::<usize>() + held;
        let mut total: f64 = growers.iter().map(|&(_, weight)| weight).sum();
        growers.retain(|&(index, weight)| {
            let has_room = pool as f64 * weight / total >= widths[index] as f64;
            if !has_room {
                (pool, total) = (pool.saturating_sub(widths[index]), total - weight);
            }
            has_room
        });
        // Edges are rounded from left to right, so that rows of the same weights line up.
        growers.sort_by_key(|&(index, _)| index);
        let (mut passed, mut edge) = (0.0, 0);
        for (index, weight) in growers {
            passed += weight;
            let next = ((pool as f64 * passed / total).round() as usize).clamp(edge, pool);
            (widths[index], edge) = (next - edge, next);
        }
        widths
    }

    /// The least width at which a row is one line.
    fn unbroken(&self) -> usize {
        self.items.iter().map(|item| item.extent().min).sum::<usize>() + self.gaps(&self.items)
    }

    fn gaps(&self, line: &[Item]) -> usize {
        self.gap * line.len().saturating_sub(1)
    }
}
