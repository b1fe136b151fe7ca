//! The side pane: the task's details, its plan, and its trace.

use std::collections::HashMap;

use protocol::Text;
use protocol::extensions::{Activity, Plan, RoundSpan, StepState, TaskDetails};
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Widget};
use tui_cards::{Theme, text};

use super::entry::{progress_mark, tool_line};
use super::{Canvas, Target, duration, fitted, hanging, indented, state_style};
use crate::conversation::{Conversation, Trace, state_label};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tab {
    #[default]
    Task,
    Plan,
    Trace,
}

impl Tab {
    pub(crate) fn next(self) -> Self {
        match self {
            Self::Task => Self::Plan,
            Self::Plan => Self::Trace,
            Self::Trace => Self::Task,
        }
    }
}

#[derive(Default)]
pub(crate) struct SidePane {
    pub tab: Tab,
    /// Set once the person has shown or folded the pane; until then the width decides.
    pub is_wanted: Option<bool>,
    /// Where it was last drawn; empty while it is folded.
    pub area: Rect,
    /// The sub-task row that the keyboard is on.
    pub row: usize,
    /// The goal of each related task that has been asked for; empty until it is known.
    pub goals: HashMap<Text, Text>,
    /// Rows from the top; on the Trace tab, from the newest.
    offset: usize,
}

/// Lines, each with the task that it opens.
type Rows = Vec<(Line<'static>, Option<Text>)>;

impl SidePane {
    pub(crate) fn show(&mut self, tab: Tab) {
        (self.tab, self.offset) = (tab, 0);
    }

    pub(crate) fn scroll(&mut self, down: isize) {
        let by = if self.tab == Tab::Trace { -down } else { down };
        self.offset = self.offset.saturating_add_signed(by);
    }

    pub(crate) fn draw(
        &mut self,
        canvas: &mut Canvas,
        conversation: &Conversation,
        is_focused: bool,
    ) {
        let theme = canvas.theme;
        Block::new()
            .borders(Borders::LEFT)
            .border_style(theme.border)
            .render(self.area, canvas.buffer);
        let mut area = indented(self.area, 1).inner(Margin::new(1, 0));
        let mut tabs = area;
        for tab in [Tab::Task, Tab::Plan, Tab::Trace] {
            let style =
                if tab == self.tab { theme.accent.bold().underlined() } else { theme.muted };
            let drawn = canvas.line(tabs, 0, &Line::styled(format!("{tab:?}"), style));
            canvas.on_click(drawn, Target::Tab(tab));
            tabs = indented(tabs, usize::from(drawn.width) + 3);
        }
        canvas.line_at_right(tabs, &Line::styled("f2", theme.muted));
        (area.y, area.height) = (area.y + 2, area.height.saturating_sub(2));

        let (width, height) = (usize::from(area.width), usize::from(area.height));
        let sub_tasks = &conversation.details.sub_tasks;
        let chosen = sub_tasks.get(self.row).filter(|_| is_focused).map(|it| &it.task_id);
        let rows = match self.tab {
            Tab::Task => self.task_rows(conversation, chosen, width, theme),
            Tab::Plan => inert(plan_lines(conversation.details.plan.as_ref(), width, theme)),
            Tab::Trace => {
                inert(trace_lines(&conversation.trace, self.offset + height, width, theme))
            }
        };
        if let Some(row) =
            rows.iter().rposition(|(_, task)| chosen.is_some() && task.as_ref() == chosen)
        {
            self.offset =
                self.offset.min(row.saturating_sub(1)).max((row + 1).saturating_sub(height));
        }
        let hidden = rows.len().saturating_sub(height);
        self.offset = self.offset.min(hidden);
        let skip = if self.tab == Tab::Trace { hidden - self.offset } else { self.offset };
        for (row, (line, task)) in rows.into_iter().skip(skip).take(height).enumerate() {
            let drawn = canvas.line(area, row, &line);
            canvas.targets.extend(task.map(|task| (drawn, Target::Task(task))));
        }
    }

    fn task_rows(
        &self,
        conversation: &Conversation,
        chosen: Option<&Text>,
        width: usize,
        theme: &Theme,
    ) -> Rows {
        let Some(id) = conversation.task() else {
            return inert(text::lines("Your first message starts a task.", width, theme.muted));
        };
        let details = &conversation.details;
        let mut rows = inert(summary_lines(id, details, width, theme));
        for (title, related) in
            [("Parent · f4", &details.parent_tasks), ("Sub-tasks", &details.sub_tasks)]
        {
            rows.extend(inert(heading(title, related, theme)));
            for task in related {
                let id = &task.task_id;
                let goal = self.goals.get(id).filter(|goal| !goal.is_empty()).unwrap_or(id);
                let style = if chosen == Some(id) { theme.selected } else { theme.text };
                let goal = fitted(goal, width.saturating_sub(2), style);
                let mut lines = vec![Line::from(vec![Span::styled("▸ ", theme.accent), goal])];
                if let Some(state) = &task.state {
                    let label = state_label(state, task.sub_state);
                    lines.extend(hanging("  ".into(), &label, width, state_style(state, theme)));
                }
                rows.extend(lines.into_iter().map(|line| (line, Some(id.clone()))));
            }
        }
        rows
    }
}

fn inert(lines: Vec<Line<'static>>) -> Rows {
    lines.into_iter().map(|line| (line, None)).collect()
}

/// The heading of a list, unless the list is empty.
fn heading<T>(title: &'static str, items: &[T], theme: &Theme) -> Vec<Line<'static>> {
    if items.is_empty() {
        Vec::new()
    } else {
        vec![Line::default(), Line::styled(title, theme.strong)]
    }
}

/// At most `rows` lines of outside text, so that a long goal does not push the rest away.
fn excerpt(outside: &str, rows: usize, width: usize, style: Style) -> Vec<Line<'static>> {
    let start: String = outside.chars().take(2 * rows * width).collect();
    let mut lines = text::lines(start.trim(), width, style);
    if lines.len() > rows {
        lines.truncate(rows);
        lines.push(Line::styled("…", style));
    }
    lines
}

fn summary_lines(
    id: &str,
    details: &TaskDetails,
    width: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut last = "";
    for (part, style) in [
        (&details.name, theme.strong),
        (&details.goal, theme.text),
        (&details.description, theme.text),
    ] {
        if !part.is_empty() && **part != *last {
            lines.extend(excerpt(part, 5, width, style));
            last = part;
        }
    }
    lines.extend(text::lines(id, width, theme.muted));

    lines.extend(heading("Done when", &details.acceptance_criteria, theme));
    for criterion in &details.acceptance_criteria {
        let (mark, style) =
            if criterion.met { ("✓ ", theme.success) } else { ("○ ", theme.muted) };
        lines.extend(hanging(Span::styled(mark, style), &criterion.text, width, theme.text));
    }
    lines.extend(heading("Participants", &details.participants, theme));
    for person in &details.participants {
        let role = format!(" · {} {}", person.kind.as_str(), person.role.as_str());
        let id = fitted(&person.id, width.saturating_sub(text::width(&role)), theme.text);
        lines.push(Line::from(vec![id, Span::styled(role, theme.muted)]));
    }
    lines
}

fn plan_lines(plan: Option<&Plan>, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let Some(Plan { steps }) = plan.filter(|plan| !plan.steps.is_empty()) else {
        return text::lines("The agent has made no plan.", width, theme.muted);
    };
    let done = steps.iter().filter(|step| step.state == StepState::Done).count();
    let mut lines = vec![Line::styled(format!("{done} of {} done", steps.len()), theme.muted)];
    for step in steps {
        let (mark, mark_style, style) = match step.state {
            StepState::Pending => ("○ ", theme.muted, theme.text),
            StepState::Active => ("● ", theme.accent, theme.strong),
            StepState::Done => ("✓ ", theme.success, theme.text),
            StepState::Failed => ("✗ ", theme.danger, theme.text),
        };
        lines.push(Line::default());
        lines.extend(hanging(Span::styled(mark, mark_style), &step.name, width, style));
        let before = steps
            .iter()
            .filter(|other| step.depends_on.iter().any(|it| *it == other.id || *it == other.name));
        let after: Vec<&str> = before.map(|other| &*other.name).collect();
        let output = step.output.as_deref().unwrap_or_default();
        for (mark, note) in
            [("  ", &*step.description), ("  after ", &after.join(", ")), ("  → ", output)]
        {
            if !note.is_empty() {
                lines.extend(hanging(Span::styled(mark, theme.muted), note, width, theme.muted));
            }
        }
    }
    lines
}

/// The lines of the newest `spans` spans, which is at least as many lines.
fn trace_lines(trace: &Trace, spans: usize, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    if trace.is_empty() {
        return text::lines("Model rounds and tool calls show here.", width, theme.muted);
    }
    let mut lines = Vec::new();
    for span in trace[trace.len().saturating_sub(spans)..].values() {
        match span {
            Activity::Round(round) => {
                lines.extend((round.round <= 1 && !lines.is_empty()).then(Line::default));
                lines.extend(round_lines(round, width, theme));
            }
            Activity::Tool(tool) => {
                let mut line = tool_line(tool, width.saturating_sub(4), theme);
                line.spans.splice(..0, ["  ".into(), progress_mark(tool.state, theme)]);
                lines.push(line);
            }
            Activity::Compaction(compaction) => {
                lines.push(Line::from(vec![
                    progress_mark(compaction.state, theme),
                    "Compaction".into(),
                ]));
            }
            Activity::Message { .. } | Activity::Unknown => {}
        }
    }
    lines
}

fn round_lines(round: &RoundSpan, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let took = round.ms.map(|ms| format!(" · {}", duration(ms))).unwrap_or_default();
    let mut lines = vec![Line::from(vec![
        progress_mark(round.state, theme),
        Span::styled(format!("Round {}", round.round), theme.strong),
        Span::styled(took, theme.muted),
    ])];
    let counts = [
        (round.input_tokens, "in"),
        (round.cached_tokens.filter(|&cached| cached > 0), "cached"),
        (round.output_tokens, "out"),
    ];
    let counts: Vec<_> =
        counts.iter().filter_map(|&(n, what)| Some(format!("{} {what}", n?))).collect();
    let tokens = (!counts.is_empty()).then(|| format!("tokens {}", counts.join(" · ")));
    let first = round.first_token_ms.map(|ms| format!("first token {}", duration(ms)));
    for note in first.into_iter().chain(tokens) {
        lines.extend(hanging("  ".into(), &note, width, theme.muted));
    }
    lines
}
