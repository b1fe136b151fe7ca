//! A disc of slices clockwise from the top, with each share in the legend.

use std::f64::consts::TAU;

use a2ui::Format;
use ratatui::text::{Line, Span};

use super::{Chart, MAX_SERIES, fill};
use crate::Theme;
use crate::layout::Piece;

/// A cell is about twice as high as it is wide, so the disc has half as many rows.
const DIAMETER: usize = 20;

/// `None` if there is no room, or if every value is zero.
pub(super) fn draw(chart: &Chart, width: usize, theme: &Theme) -> Option<Piece> {
    let total: f64 = chart.values().sum();
    if width < DIAMETER || total <= 0.0 {
        return None;
    }
    let slices = slices(chart);
    let slice_at = |x: usize, y: f64| {
        let radius = DIAMETER as f64 / 2.0;
        let (across, up) = (x as f64 + 0.5 - radius, radius - y);
        let mut left = across.atan2(up).rem_euclid(TAU) / TAU * total;
        let slice = slices.iter().position(|(_, value)| {
            left -= value;
            left < 0.0
        });
        slice.filter(|_| across.hypot(up) <= radius)
    };
    let cell = |x, row: usize| {
        let top = row as f64 * 2.0;
        if !theme.has_color {
            return slice_at(x, top + 1.0).map_or(Span::raw(" "), |slice| fill(slice, 1, theme));
        }
        let style = |slice: usize| theme.series[slice];
        match (slice_at(x, top + 0.5).map(style), slice_at(x, top + 1.5).map(style)) {
            (None, None) => Span::raw(" "),
            (None, Some(lower)) => Span::styled("▄", lower),
            (Some(upper), Some(lower)) if upper == lower => Span::styled("█", upper),
            (Some(mut upper), lower) => {
                upper.bg = lower.and_then(|lower| lower.fg);
                Span::styled("▀", upper)
            }
        }
    };
    let rows = (0..DIAMETER / 2).map(|row| (0..DIAMETER).map(|x| cell(x, row)).collect::<Line>());
    let mut pie = Piece::stack([Piece::lines(rows.collect(), width)]);

    let beside = width.checked_sub(DIAMETER + 3).filter(|&room| room >= 24);
    let legend = Piece::stack(slices.iter().enumerate().map(|(index, (label, value))| {
        let share = chart.locale.format(&(value / total).into(), Format::Percent, None);
        let words = format!("{label}: {} · {share}", chart.write(*value));
        let mut key = fill(index, 2, theme);
        key.content.to_mut().push(' ');
        Piece::marked(key, beside.unwrap_or(width), |width| Piece::text(&words, width, theme.text))
    }));
    match beside {
        Some(_) => pie.place(DIAMETER + 3, pie.height.saturating_sub(legend.height) / 2, legend),
        None => pie.place(0, pie.height, legend),
    }
    Some(pie)
}

/// In the order of the data. With more slices than colours, the smallest become one.
fn slices(chart: &Chart) -> Vec<(String, f64)> {
    let slices =
        chart.points.iter().filter_map(|it| Some((it.label.clone(), (*it.values.first()?)?)));
    let mut slices: Vec<(String, f64)> = slices.collect();
    if slices.len() > MAX_SERIES {
        slices.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rest = slices.split_off(MAX_SERIES - 1);
        slices.push((format!("{} others", rest.len()), rest.iter().map(|it| it.1).sum()));
    }
    slices
}
