//! Horizontal bars from a common zero, each with its label and value.

use ratatui::layout::Alignment;
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::{Chart, fill};
use crate::layout::Piece;
use crate::{Theme, grid, text};

const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const SHORTEST_TRACK: usize = 4;

/// `None` if there is no room.
pub(super) fn draw(chart: &Chart, width: usize, theme: &Theme) -> Option<Piece> {
    let labels = chart.points.iter().map(|point| text::width(&point.label)).max()?.min(width / 3);
    let decimals = a2ui::decimals(chart.values().map(Value::from).collect::<Vec<_>>().iter());
    let write = |value| chart.write_with(value, decimals);
    let figures = chart.values().map(|value| text::width(&write(value))).max()?;
    let track = width.checked_sub(labels + figures + 3).filter(|&it| it >= SHORTEST_TRACK)?;
    let low = chart.values().fold(0.0, f64::min);
    let high = chart.values().fold(0.0, f64::max);
    let cells = |value: f64| value.abs() / (high - low) * track as f64;
    let zero = cells(low).round() as usize;

    let mut lines = Vec::new();
    for point in &chart.points {
        for (series, value) in point.values.iter().enumerate() {
            let label = if series == 0 { text::truncate(&point.label, labels) } else { "".into() };
            let mut spans = grid::pad(Line::from(label.into_owned()), labels, Alignment::Right);
            let left =
                value.filter(|&it| it < 0.0).map_or(0, |it| cells(it).ceil() as usize).min(zero);
            spans.push(Span::raw(" ".repeat(1 + zero - left)));
            spans.extend([fill(series, left, theme), Span::styled("│", theme.border)]);
            if let Some(value) = value.filter(|&it| it > 0.0) {
                let eighths =
                    ((cells(value) * 8.0).round() as usize).min((track - zero) * 8).max(1);
                let is_solid = theme.has_color || series == 0;
                let whole = if is_solid { eighths / 8 } else { (eighths + 4) / 8 };
                let tip = if is_solid { EIGHTHS[eighths % 8] } else { "" };
                spans.extend([fill(series, whole, theme), Span::styled(tip, theme.series[series])]);
            }
            spans.extend(value.map(|it| Span::styled(format!(" {}", write(it)), theme.muted)));
            lines.push(Line::from(spans));
        }
    }
    Some(Piece::lines(lines, width))
}
