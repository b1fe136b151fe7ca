//! Lines, scatters and dense bars in Braille dots, between labelled axes.

use a2ui::Format;
use ratatui::buffer::Buffer;
use ratatui::layout::{Alignment, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{self, Canvas, Context, Points};

use super::{Chart, Kind, marker};
use crate::layout::Piece;
use crate::{Theme, grid, text};

const NARROWEST: usize = 10;
/// Few enough points get a marker each, which tells series apart without colour too.
const CELLS_PER_MARKER: usize = 3;

/// An axis that starts and ends on round numbers.
struct Axis {
    low: f64,
    step: f64,
    steps: usize,
    /// Steps of room before the first tick and after the last.
    inset: f64,
}

impl Axis {
    fn over(values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().fold(f64::INFINITY, f64::min);
        let high = values.fold(f64::NEG_INFINITY, f64::max);
        let span = if high - low > 1e-300 { high - low } else { high.abs().max(1.0) };
        let power = 10f64.powf((span / 4.0).log10().floor());
        let step = [1.0, 2.0, 2.5, 5.0].iter().map(|it| it * power).find(|it| it * 4.0 >= span);
        let step = step.unwrap_or(power * 10.0);
        let low = (low / step).floor() * step;
        Self {
            low,
            step,
            steps: (((high - low) / step - 1e-9).ceil() as usize).clamp(1, 6),
            inset: 0.0,
        }
    }

    fn tick(&self, index: usize) -> f64 {
        let value = self.low + self.step * index as f64;
        // Rounding noise around zero would be written as "-0".
        if value.abs() < self.step * 1e-9 { 0.0 } else { value }
    }

    /// From 0 at its start to 1 at its end.
    fn share(&self, value: f64) -> f64 {
        let steps = (value - self.low) / self.step + self.inset;
        (steps / (self.steps as f64 + 2.0 * self.inset)).clamp(0.0, 1.0)
    }
}

/// `None` if there is no room.
pub(super) fn draw(chart: &Chart, width: usize, theme: &Theme) -> Option<Piece> {
    let y = Axis::over(chart.values().chain((chart.kind == Kind::Bar).then_some(0.0)));
    let x = match chart.kind {
        Kind::Scatter => Axis::over(chart.points.iter().map(|point| point.x)),
        _ => {
            let inset = if chart.kind == Kind::Bar { 0.5 } else { 0.0 };
            Axis { low: 0.0, step: 1.0, steps: (chart.points.len() - 1).max(1), inset }
        }
    };
    let ticks: Vec<String> = (0..=y.steps).map(|index| chart.write(y.tick(index))).collect();
    let ticks =
        ticks.iter().map(|tick| without_cents(tick)).collect::<Option<_>>().unwrap_or(ticks);
    let margin = ticks.iter().map(|tick| text::width(tick)).max()?;
    let cells = width.checked_sub(margin + 2).filter(|&cells| cells >= NARROWEST)?;
    let rows_per_step = 10 / y.steps;
    let rows = rows_per_step * y.steps + 1;

    let mut lines = Vec::new();
    for (row, dots) in dots(chart, [&x, &y], cells, rows, theme).into_iter().enumerate() {
        let above = rows - 1 - row;
        let tick =
            above.is_multiple_of(rows_per_step).then(|| ticks[above / rows_per_step].clone());
        let edge = Span::styled(if tick.is_some() { " ┤" } else { " │" }, theme.border);
        let label = Line::from(Span::styled(tick.unwrap_or_default(), theme.muted));
        let spans =
            grid::pad(label, margin, Alignment::Right).into_iter().chain([edge]).chain(dots);
        lines.push(spans.collect());
    }
    lines.push(Span::styled(format!("{:margin$} └{}", "", "─".repeat(cells)), theme.border).into());
    let mut plot = Piece::stack([Piece::lines(lines, width)]);
    plot.place(margin + 2, plot.height, labels(chart, &x, cells, theme));
    Some(plot)
}

/// An amount such as "€500.00" or "500,00 €" without its zero cents, if it has those.
fn without_cents(amount: &str) -> Option<String> {
    let figure = amount.trim_end_matches(|character: char| !character.is_numeric());
    let whole = figure.strip_suffix("00")?.strip_suffix(['.', ','])?;
    Some(format!("{whole}{}", &amount[figure.len()..]))
}

/// The cell, of `count`, that a share of an axis falls in.
fn cell_at(share: f64, count: usize) -> usize {
    (share * (count - 1) as f64).round() as usize
}

fn dots(
    chart: &Chart,
    [x, y]: [&Axis; 2],
    cells: usize,
    rows: usize,
    theme: &Theme,
) -> Vec<Vec<Span<'static>>> {
    let series = |series: usize| {
        // The bars of one point stand side by side.
        let shift = ((series as f64 + 0.5) / chart.series.len() as f64 - 0.5) * 1.6 * x.inset;
        let points = chart.points.iter();
        points.filter_map(move |point| {
            Some((x.share(point.x + shift), y.share(point.values[series]?)))
        })
    };
    let paint = |context: &mut Context| {
        for (index, style) in theme.series.iter().enumerate().take(chart.series.len()) {
            let (points, color) = (series(index).collect::<Vec<_>>(), style.fg.unwrap_or_default());
            context.draw(&Points { coords: &points, color });
            let ends: Vec<(f64, f64)> = match chart.kind {
                Kind::Line => points.iter().skip(1).copied().collect(),
                Kind::Bar => points.iter().map(|&(x, _)| (x, y.share(0.0))).collect(),
                Kind::Pie | Kind::Scatter => Vec::new(),
            };
            for (&(x1, y1), (x2, y2)) in points.iter().zip(ends) {
                context.draw(&canvas::Line { x1, y1, x2, y2, color });
            }
        }
    };
    // An axis runs from the middle of its first cell to the middle of its last, as its labels do.
    let bounds = |count: usize, inset: f64| {
        [-inset, count as f64 - 1.0 + inset].map(|it| it / (count - 1) as f64)
    };
    let mut buffer = Buffer::empty(Rect::new(0, 0, cells as u16, rows as u16));
    let canvas = Canvas::default().x_bounds(bounds(cells, 0.25)).y_bounds(bounds(rows, 0.375));
    canvas.paint(paint).render(buffer.area, &mut buffer);

    let span = |cell: &ratatui::buffer::Cell| Span::styled(cell.symbol().to_owned(), cell.fg);
    let mut dots: Vec<Vec<Span>> =
        buffer.content.chunks(cells).map(|row| row.iter().map(span).collect()).collect();
    let room = if chart.kind == Kind::Scatter { cells * 2 } else { cells / CELLS_PER_MARKER };
    if chart.kind != Kind::Bar && chart.points.len() <= room {
        for index in 0..chart.series.len() {
            for (x, y) in series(index) {
                dots[rows - 1 - cell_at(y, rows)][cell_at(x, cells)] = marker(index, theme);
            }
        }
    }
    dots
}

/// As many evenly spaced labels as fit under the axis.
fn labels(chart: &Chart, x: &Axis, cells: usize, theme: &Theme) -> Piece {
    let label = |index: usize| match chart.kind {
        Kind::Scatter => chart.locale.format(&x.tick(index).into(), Format::Number, None),
        _ => chart.points.get(index).map(|point| point.label.clone()).unwrap_or_default(),
    };
    let widest = (0..=x.steps).map(|index| text::width(&label(index))).max().unwrap_or(0);
    let widest = widest.min(cells / 2 - 1);
    let stride = ((widest + 2) * x.steps).div_ceil(cells - 1).max(1);
    let mut row = Piece::default();
    for index in (0..=x.steps).step_by(stride) {
        let words = Piece::text(&text::truncate(&label(index), widest), widest, theme.muted);
        let middle = cell_at(x.share(x.tick(index)), cells);
        let left = middle.saturating_sub(words.width / 2).min(cells - words.width);
        if left > row.width || index == 0 {
            row.place(left, 0, words);
        }
    }
    row
}
