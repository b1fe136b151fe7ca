//! The top bar with the task's state and link, and the footer with its keys.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tui_cards::{Theme, text};

use super::{Canvas, Target, fitted, indented, state_style};
use crate::Agent;
use crate::conversation::{Conversation, state_label};
use crate::keys::Action;
use crate::network::Link;

/// A key, what it does, and the action that a click on it takes.
pub(crate) type Hint = (String, String, Option<Action>);

pub(crate) fn hint(action: Action) -> Hint {
    let binding = action.binding();
    (binding.name.to_owned(), binding.label.to_owned(), Some(action))
}

pub(crate) fn draw_top(
    canvas: &mut Canvas,
    area: Rect,
    agent: &Agent,
    conversation: &Conversation,
    link: &Link,
) {
    let theme = canvas.theme;
    let (link, link_style) = match link {
        Link::Connected => ("● connected", theme.muted),
        Link::Reconnecting(_) => ("◌ reconnecting", theme.warning),
        Link::Lost(_) => ("○ disconnected", theme.danger),
    };
    let state = state_span(conversation, theme);
    // The state is what must show in a narrow window, then the connection, then the name.
    let room = usize::from(area.width).saturating_sub(state.width() + text::width(link) + 4);
    let name = fitted(&agent.name, room, theme.strong);
    let gap = if name.content.is_empty() { "" } else { "  " };
    let left = canvas.line(area, 0, &Line::from(vec![name, gap.into(), state]));

    let rest = indented(area, usize::from(left.width) + 2);
    canvas.line_at_right(rest, &Line::styled(link, link_style));
}

fn state_span(conversation: &Conversation, theme: &Theme) -> Span<'static> {
    use protocol::TaskState::Unspecified;
    use protocol::extensions::SubState::{AwaitingAnswer, AwaitingConfirmation};

    let state = conversation.state.label();
    let style = match conversation.sub_state {
        Some(AwaitingAnswer | AwaitingConfirmation) => theme.warning.bold(),
        _ => state_style(state, theme),
    };
    match (conversation.state, conversation.task()) {
        (Unspecified, None) => Span::styled("no task", theme.muted),
        (Unspecified, Some(_)) => Span::styled("opening…", theme.muted),
        _ => Span::styled(state_label(state, conversation.sub_state), style),
    }
}

/// The rule under the top bar, with the web UI's link set into it. A link that is too long for
/// one row goes on in the next, since a cut one would be of no use.
pub(crate) fn draw_rule(canvas: &mut Canvas, area: Rect, page: &[Line]) {
    canvas.line(area, 0, &Line::styled("─".repeat(area.width.into()), canvas.theme.border));
    for (row, line) in area.rows().zip(page) {
        let mut line = line.clone();
        if line.width() < area.width.into() && row.y == area.y {
            line.spans.insert(0, " ".into());
        }
        let drawn = if row.y == area.y {
            canvas.line_at_right(row, &line)
        } else {
            canvas.line(row, 0, &line)
        };
        canvas.on_click(drawn, Target::Action(Action::Browser));
    }
}

/// Draws as many of `hints` as fit, and always the keys for help and for leaving.
pub(crate) fn draw_footer(canvas: &mut Canvas, area: Rect, hints: Vec<Hint>) {
    let cells = |(key, label, _): &Hint| text::width(key) + text::width(label) + 3;
    let last = [hint(Action::Help), hint(Action::Quit)];
    let reserved = last.iter().map(cells).sum::<usize>() - 2;
    let mut room = usize::from(area.width).saturating_sub(reserved);
    let right = indented(area, room);
    let fitting = hints
        .into_iter()
        .take_while(|hint| room.checked_sub(cells(hint)).map(|left| room = left).is_some());
    for (mut area, hints) in [(area, fitting.collect()), (right, Vec::from(last))] {
        for hint in hints {
            let next = indented(area, cells(&hint));
            let (key, label, action) = hint;
            let label = Span::styled(format!(" {label}"), canvas.theme.muted);
            let drawn = canvas.line(area, 0, &Line::from(vec![key.into(), label]));
            canvas.targets.extend(action.map(|action| (drawn, Target::Action(action))));
            area = next;
        }
    }
}
