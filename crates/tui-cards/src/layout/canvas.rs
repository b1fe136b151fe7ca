//! A laid-out card as runs of text sorted by row, so that drawing costs only the visible rows.

use std::ops::Range;
use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::piece::Body;
use super::{Border, Mark, Piece, Spot};
use crate::media::Encoded;
use crate::text;

#[derive(Default)]
pub(crate) struct Canvas {
    pub(crate) height: usize,
    runs: Vec<Run>,
    pictures: Vec<(usize, usize, Rc<Encoded>)>,
    /// Inner spots come after the ones that contain them.
    spots: Vec<Spot>,
    /// The columns and rows of what was put on top.
    cover: [Range<usize>; 2],
}

struct Run {
    x: usize,
    y: usize,
    width: usize,
    line: Line<'static>,
}

impl Canvas {
    pub(crate) fn new(piece: Piece) -> Self {
        let mut canvas = Self::default();
        canvas.paint(0, 0, piece);
        canvas
    }

    /// Puts `piece` on top, with everything behind it in `faded` and out of reach.
    pub(crate) fn cover(&mut self, x: usize, y: usize, piece: Piece, faded: Style) {
        self.runs.retain(|run| {
            let beside = run.x + run.width <= x || run.x >= x + piece.width;
            beside || !(y..y + piece.height).contains(&run.y)
        });
        let spans = self.runs.iter_mut().flat_map(|run| &mut run.line.spans);
        spans.for_each(|span| span.style = faded);
        self.pictures.clear();
        self.spots.clear();
        self.cover = [x..x + piece.width, y..y + piece.height];
        self.paint(x, y, piece);
    }

    pub(crate) fn is_on_cover(&self, x: usize, y: usize) -> bool {
        self.cover[0].contains(&x) && self.cover[1].contains(&y)
    }

    pub(crate) fn find(&self, mark: Mark) -> Option<Spot> {
        self.spots.iter().find(|spot| spot.mark == mark).copied()
    }

    /// The innermost control, or part of one, at a cell.
    pub(crate) fn target_at(&self, x: usize, y: usize) -> Option<Spot> {
        let is_there = |spot: &&Spot| {
            matches!(spot.mark, Mark::Target(_))
                && (spot.x..spot.x + spot.width).contains(&x)
                && spot.rows().contains(&y)
        };
        self.spots.iter().rfind(is_there).copied()
    }

    /// Draws the rows from `skip` on that fit in `area`.
    pub(crate) fn draw(&self, area: Rect, buffer: &mut Buffer, skip: usize) {
        let rows = skip..skip + usize::from(area.height);
        let first = self.runs.partition_point(|run| run.y < skip);
        for run in self.runs[first..].iter().take_while(|run| run.y < rows.end) {
            let width = run.width.min(usize::from(area.width).saturating_sub(run.x));
            if width > 0 {
                let (x, y) = (area.x + run.x as u16, area.y + (run.y - skip) as u16);
                buffer.set_line(x, y, &run.line, width as u16);
            }
        }
        for (x, y, picture) in &self.pictures {
            let size = picture.size();
            let shown = rows.start.max(*y)..rows.end.min(y + usize::from(size.height));
            if !shown.is_empty() {
                let (left, top) = (area.x + *x as u16, area.y + (shown.start - skip) as u16);
                let place = Rect::new(left, top, size.width, shown.len() as u16);
                picture.draw(place.intersection(area), buffer, (shown.start - y) as u16);
            }
        }
    }

    /// Every row without its styles.
    pub(crate) fn text(&self) -> String {
        let mut rows = vec![(String::new(), 0); self.height];
        for run in &self.runs {
            let (row, used) = &mut rows[run.y];
            let words = run.line.to_string();
            let words = text::clip(&words, run.width);
            row.push_str(&" ".repeat(run.x.saturating_sub(*used)));
            row.push_str(words);
            *used = run.x.max(*used) + text::width(words);
        }
        rows.iter().flat_map(|(row, _)| [row.trim_end(), "\n"]).collect()
    }

    fn paint(&mut self, x: usize, y: usize, piece: Piece) {
        self.height = self.height.max(y + piece.height);
        self.flatten(x, y, piece);
        self.runs.sort_by_key(|run| (run.y, run.x));
    }

    fn flatten(&mut self, x: usize, y: usize, piece: Piece) {
        let Piece { width, height, .. } = piece;
        let moved = |spot: Spot| Spot { x: x + spot.x, y: y + spot.y, ..spot };
        // A piece is marked from the inside out.
        self.spots.extend(piece.spots.into_iter().rev().map(moved));
        match piece.body {
            Body::Nothing | Body::Column(..) => {}
            Body::Lines(lines) => {
                let run = |(row, line)| Run { x, y: y + row, width, line };
                self.runs.extend(lines.into_iter().enumerate().map(run));
            }
            Body::Border(border) => self.border(x, y..y + height, width, border),
            Body::VerticalRule(style) => self.vertical(x, y..y + height, "│", style),
            Body::Picture(picture) => self.pictures.push((x, y, picture)),
        }
        for child in piece.children {
            self.flatten(x + child.x, y + child.y, child.piece);
        }
    }

    fn border(&mut self, x: usize, rows: Range<usize>, width: usize, border: Border) {
        let Border { set, style, title } = border;
        let rule = |cells| set.horizontal_top.repeat(cells);
        let title = match text::truncate(&title.content, width - 6).as_ref() {
            "" => Span::default(),
            words => Span::styled(format!(" {words} "), title.style),
        };
        let after = rule(width - 3 - text::width(&title.content));
        let top = vec![
            Span::styled(format!("{}{}", set.top_left, rule(1)), style),
            title,
            Span::styled(after + set.top_right, style),
        ];
        let bottom = format!("{}{}{}", set.bottom_left, rule(width - 2), set.bottom_right);
        self.runs.push(Run { x, y: rows.start, width, line: top.into() });
        self.runs.push(Run { x, y: rows.end - 1, width, line: Span::styled(bottom, style).into() });
        for side in [x, x + width - 1] {
            self.vertical(side, rows.start + 1..rows.end - 1, set.vertical_left, style);
        }
    }

    fn vertical(&mut self, x: usize, rows: Range<usize>, glyph: &'static str, style: Style) {
        let run = |y| Run { x, y, width: 1, line: Span::styled(glyph, style).into() };
        self.runs.extend(rows.map(run));
    }
}

impl Spot {
    pub(crate) fn rows(&self) -> Range<usize> {
        self.y..self.y + self.height
    }
}
