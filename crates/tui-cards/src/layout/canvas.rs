//! A laid-out card. Drawing it costs only the visible rows.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::piece::{Body, Placed};
use super::{Border, Hit, Mark, Piece, Spot};
use crate::text;

#[derive(Default)]
pub(crate) struct Canvas {
    pub(crate) height: usize,
    page: Placed,
    /// What was put on top, and the style of everything behind it.
    cover: Option<(Placed, Style)>,
    /// A search asks for it at every key.
    text: OnceCell<String>,
}

struct Run<'a> {
    x: usize,
    y: usize,
    width: usize,
    line: Cow<'a, Line<'static>>,
}

impl Canvas {
    pub(crate) fn new(piece: Piece) -> Self {
        Self { height: piece.height, page: Placed { x: 0, y: 0, piece }, ..Self::default() }
    }

    /// Puts `piece` on top, with everything behind it in `faded` and out of reach.
    pub(crate) fn cover(&mut self, x: usize, y: usize, piece: Piece, faded: Style) {
        self.height = self.height.max(y + piece.height);

        self.cover = Some((Placed { x, y, piece }, faded));
    }

    /// Whether any of `width` cells from `x` on is under what was put on top.
    pub(crate) fn is_covered(&self, x: usize, y: usize, width: usize) -> bool {
        self.cover.as_ref().is_some_and(|(top, _)| {
            (top.y..top.y + top.piece.height).contains(&y)
                && x + width > top.x
                && x < top.x + top.piece.width
        })
    }

    pub(crate) fn find(&self, mark: Mark, rows: Range<usize>) -> Option<Spot> {
        self.top().spots(in_rows(&rows)).find(|spot| spot.mark == mark)
    }

    pub(crate) fn area_of(&self, control: usize) -> Option<Spot> {
        let may_hold = |_, piece: &Piece| match &piece.body {
            Body::Shared(_, controls) => controls.contains(&control),
            _ => true,
        };
        self.top()
            .spots(may_hold)
            .find(|spot| spot.mark == Mark::Target(Hit { control, part: None }))
    }

    /// The innermost control, or part of one, at a cell.
    pub(crate) fn target_at(&self, x: usize, y: usize) -> Option<Spot> {
        self.top().spots(in_rows(&(y..y + 1))).rfind(|spot| {
            matches!(spot.mark, Mark::Target(_))
                && (spot.x..spot.x + spot.width).contains(&x)
                && spot.rows().contains(&y)
        })
    }

    /// Draws the rows from `skip` on that fit in `area`.
    pub(crate) fn draw(&self, area: Rect, buffer: &mut Buffer, skip: usize) {
        let rows = skip..skip + usize::from(area.height);
        for run in self.runs(&rows) {
            let width = run.width.min(usize::from(area.width).saturating_sub(run.x));
            if width > 0 {
                let (x, y) = (area.x + run.x as u16, area.y + (run.y - skip) as u16);
                buffer.set_line(x, y, &run.line, width as u16);
            }
        }
        for (x, y, piece) in self.top().pieces(in_rows(&rows)) {
            let shown = within(&rows, y..y + piece.height);
            if let Body::Picture(picture) = &piece.body
                && !shown.is_empty()
            {
                let (left, top) = (area.x + x as u16, area.y + (shown.start - skip) as u16);
                let place = Rect::new(left, top, picture.size().width, shown.len() as u16);
                picture.draw(place.intersection(area), buffer, (shown.start - y) as u16);
            }
        }
    }

    /// Every row without its styles.
    pub(crate) fn text(&self) -> String {
        self.text.get_or_init(|| self.join()).clone()
    }

    fn join(&self) -> String {
        let mut rows = vec![(String::new(), 0); self.height];
        for run in self.runs(&(0..self.height)) {
            let (row, used) = &mut rows[run.y];
            let words = run.line.to_string();
            let words = text::clip(&words, run.width);
            row.push_str(&" ".repeat(run.x.saturating_sub(*used)));
            row.push_str(words);
            *used = run.x.max(*used) + text::width(words);
        }
        rows.iter().flat_map(|(row, _)| [row.trim_end(), "\n"]).collect()
    }

    /// What is within reach.
    fn top(&self) -> &Placed {
        self.cover.as_ref().map_or(&self.page, |(top, _)| top)
    }

    /// The text in `rows`, in reading order.
    fn runs(&self, rows: &Range<usize>) -> Vec<Run<'_>> {
        let mut runs = self.page.runs(rows);
        if let Some((top, faded)) = &self.cover {
            runs.retain(|run| !self.is_covered(run.x, run.y, run.width));
            let spans = runs.iter_mut().flat_map(|run| &mut run.line.to_mut().spans);
            spans.for_each(|span| span.style = *faded);
            runs.extend(top.runs(rows));
        }
        runs.sort_by_key(|run| (run.y, run.x));
        runs
    }
}

impl Placed {
    fn pieces(&self, wanted: impl Fn(usize, &Piece) -> bool) -> Vec<(usize, usize, &Piece)> {
        let mut found = Vec::new();
        self.piece.collect((self.x, self.y), &wanted, &mut found);
        found
    }

    /// Inner spots come after the ones that contain them.
    fn spots(
        &self,
        wanted: impl Fn(usize, &Piece) -> bool,
    ) -> impl DoubleEndedIterator<Item = Spot> {
        // A piece is marked from the inside out.
        self.pieces(wanted).into_iter().flat_map(|(x, y, piece)| {
            piece.spots.iter().rev().map(move |it| Spot { x: x + it.x, y: y + it.y, ..*it })
        })
    }

    fn runs(&self, rows: &Range<usize>) -> Vec<Run<'_>> {
        let mut runs = Vec::new();
        for (x, y, piece) in self.pieces(in_rows(rows)) {
            add_runs(&mut runs, x, y, piece, rows);
        }
        runs
    }
}

fn in_rows(rows: &Range<usize>) -> impl Fn(usize, &Piece) -> bool {
    |y, piece| y < rows.end && y + piece.height > rows.start
}

fn within(rows: &Range<usize>, its: Range<usize>) -> Range<usize> {
    rows.start.max(its.start)..rows.end.min(its.end)
}

/// What `piece` itself shows in `rows`.
fn add_runs<'a>(
    runs: &mut Vec<Run<'a>>,
    x: usize,
    top: usize,
    piece: &'a Piece,
    rows: &Range<usize>,
) {
    let Piece { width, height, .. } = *piece;
    for y in within(rows, top..top + height) {
        let run = |x, width, line: Line<'static>| Run { x, y, width, line: Cow::Owned(line) };
        match &piece.body {
            Body::Lines(lines) => {
                runs.extend(lines.get(y - top).map(|line| Run {
                    x,
                    y,
                    width,
                    line: Cow::Borrowed(line),
                }));
            }
            Body::VerticalRule(style) => runs.push(run(x, 1, Span::styled("│", *style).into())),
            Body::Border(border) if y == top => runs.push(run(x, width, top_edge(border, width))),
            Body::Border(border) if y == top + height - 1 => {
                let Border { set, style, .. } = **border;
                let edge =
                    [set.bottom_left, &set.horizontal_bottom.repeat(width - 2), set.bottom_right];
                runs.push(run(x, width, Span::styled(edge.concat(), style).into()));
            }
            Body::Border(border) => {
                let side =
                    |x| run(x, 1, Span::styled(border.set.vertical_left, border.style).into());
                runs.extend([x, x + width - 1].map(side));
            }
            Body::Nothing | Body::Column(..) | Body::Picture(_) | Body::Shared(..) => return,
        }
    }
}

fn top_edge(Border { set, style, title }: &Border, width: usize) -> Line<'static> {
    let title = match text::truncate(&title.content, width - 6).as_ref() {
        "" => Span::default(),
        words => Span::styled(format!(" {words} "), title.style),
    };
    let after = set.horizontal_top.repeat(width - 3 - text::width(&title.content));
    let before = Span::styled([set.top_left, set.horizontal_top].concat(), *style);
    vec![before, title, Span::styled(after + set.top_right, *style)].into()
}

impl Spot {
    pub(crate) fn rows(&self) -> Range<usize> {
        self.y..self.y + self.height
    }
}
