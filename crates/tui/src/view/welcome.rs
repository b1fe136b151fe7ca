//! What stands in for a conversation that has not begun.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tui_cards::text;

use super::{Canvas, Target, hanging, indented};
use crate::Agent;

const WIDEST: usize = 72;

pub(crate) fn draw(canvas: &mut Canvas, area: Rect, agent: &Agent) {
    let theme = canvas.theme;
    let width = usize::from(area.width).saturating_sub(4).min(WIDEST);
    let mut lines = text::lines(&agent.name, width, theme.accent.bold());
    lines.extend(text::lines(&agent.description, width, theme.text));
    let model = agent.harness.as_ref().and_then(|harness| harness.model.as_ref());
    if let Some(model) = model.filter(|model| &*model.provider != "none") {
        let name = if model.name.is_empty() { &model.provider } else { &model.name };
        lines.extend(text::lines(&format!("Model: {name}"), width, theme.muted));
    }
    if let Some(notice) = agent.harness.as_ref().and_then(|harness| harness.notice.as_ref()) {
        lines.push(Line::default());
        lines.extend(hanging(Span::styled("! ", theme.warning), notice, width, theme.warning));
    }
    if !agent.suggestions.is_empty() {
        lines.extend([
            Line::default(),
            Line::styled("Try one of these; tab fills it in", theme.muted),
        ]);
    }
    let mut rows: Vec<_> = lines.into_iter().map(|line| (line, None)).collect();
    for suggestion in &agent.suggestions {
        let lines = hanging(Span::styled("› ", theme.accent), suggestion, width, theme.text);
        rows.extend(lines.into_iter().map(|line| (line, Some(suggestion))));
    }

    let top = usize::from(area.height).saturating_sub(rows.len()) / 3;
    let area = indented(area, (usize::from(area.width) - width) / 2);
    for (row, (line, suggestion)) in rows.iter().enumerate() {
        let drawn = canvas.line(area, top + row, line);
        canvas.targets.extend(suggestion.map(|text| (drawn, Target::Draft(text.to_string()))));
    }
}
