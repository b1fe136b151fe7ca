//! Divides the screen among the views, and draws one frame.

use std::time::Instant;

use protocol::extensions::{Activity, Progress, SubState};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use super::{App, Focus, Mode, Notice};
use crate::conversation::Entry;
use crate::keys::Action;
use crate::network::Link;
use crate::view::bars::{self, Hint, hint};
use crate::view::{Canvas, Target, entry, fitted, hanging, help, indented, welcome};

/// The narrowest screen on which the side pane starts out open.
const WIDE: u16 = 100;
const SIDE_WIDTH: u16 = 41;
const SPINNER: [&str; 10] = ["⠋ ", "⠙ ", "⠹ ", "⠸ ", "⠼ ", "⠴ ", "⠦ ", "⠧ ", "⠇ ", "⠏ "];

impl App {
    pub fn draw(&mut self, frame: &mut Frame, now: Instant) {
        self.check_focus();
        let is_working = self.conversation.state.is_active() && self.link == Link::Connected;
        self.working_since = is_working.then(|| self.working_since.unwrap_or(now));

        let (screen, theme) = (frame.area(), self.host.theme);
        let mut canvas =
            Canvas { buffer: frame.buffer_mut(), theme: &theme, targets: Vec::new(), caret: None };
        self.draw_main(&mut canvas, screen, now);
        match &mut self.mode {
            Mode::Help { offset } => help::draw(&mut canvas, screen, offset),
            Mode::Tasks(list) => list.draw(&mut canvas, screen, jiff::Timestamp::now()),
            Mode::Conversation | Mode::Search(_) => {}
        }
        let Canvas { targets, caret, .. } = canvas;
        self.targets = targets;
        if let Some(caret) = caret {
            frame.set_cursor_position(caret);
        }
        // A card finds its images and its faults as it is laid out.
        self.viewport.shown.clone().for_each(|index| self.serve_card(index));
    }

    pub(super) fn is_welcoming(&self) -> bool {
        self.conversation.task().is_none()
            && self.conversation.transcript.is_empty()
            && self.sending.is_empty()
    }

    fn draw_main(&mut self, canvas: &mut Canvas, screen: Rect, now: Instant) {
        let inset = |area: Rect| area.inner(Margin::new(1, 0));
        let page = self.agent.page(self.conversation.task().map(|id| &**id));
        let page =
            page.map(|page| link_lines(page.as_str(), screen.width, canvas)).unwrap_or_default();
        let status = self.status_lines(inset(screen).width.into(), now);
        let composer = match self.mode {
            Mode::Search(_) => 3,
            _ => self.composer.height(screen),
        };
        let rows = [1, page.len().max(1) as u16, 0, status.len().clamp(1, 5) as u16, composer, 1];
        let constraints = rows.map(|rows| if rows == 0 { Fill(1) } else { Length(rows) });
        let [top, rule, body, status_area, input, footer] =
            Layout::vertical(constraints).areas(screen);

        bars::draw_top(canvas, inset(top), &self.agent, &self.conversation, &self.link);
        bars::draw_rule(canvas, rule, &page);
        self.draw_body(canvas, body);
        for (row, line) in status.iter().enumerate() {
            canvas.line(inset(status_area), row, line);
        }
        if !self.viewport.is_following() {
            let newer = Line::styled(" ↓ newer · ctrl+end ", canvas.theme.selected);
            let drawn = canvas.line_at_right(inset(status_area), &newer);
            canvas.on_click(drawn, Target::Action(Action::Bottom));
        }
        if let Mode::Search(search) = &mut self.mode {
            let status = search.status();
            search.query.draw_boxed(canvas, input, "Find in the conversation", &status, true);
        } else {
            let visitor = if self.agent.is_public() { " (a visitor)" } else { "" };
            let label = format!("Enter to send as {}{visitor}", self.agent.participant);
            let placeholder = self.placeholder();
            self.composer.draw(canvas, input, placeholder, &label, self.focus == Focus::Composer);
        }
        let hints = self.hints();
        bars::draw_footer(canvas, inset(footer), hints);
    }

    fn draw_body(&mut self, canvas: &mut Canvas, body: Rect) {
        let side = if self.side.is_wanted.unwrap_or(body.width >= WIDE) {
            SIDE_WIDTH.min(body.width / 2)
        } else {
            0
        };
        let [main, side] = Layout::horizontal([Fill(1), Length(side)]).areas(body);
        self.side.area = side;
        if !side.is_empty() {
            self.side.draw(canvas, &self.conversation, self.focus == Focus::SubTasks);
        }

        let mut main = main.inner(Margin::new(1, 0));
        if self.is_welcoming() {
            welcome::draw(canvas, main, &self.agent);
        }
        if self.conversation.earlier > 0 {
            let earlier =
                format!("↑ {} earlier entries load as you scroll up", self.conversation.earlier);
            canvas.line(main, 0, &Line::styled(earlier, canvas.theme.muted));
            (main.y, main.height) = (main.y + 1, main.height.saturating_sub(1));
        }
        let transcript = &mut self.conversation.transcript;
        let chosen = if let Focus::Citation(key, n) = &self.focus { Some((key, *n)) } else { None };
        self.viewport.resize(main);
        self.viewport.draw(transcript, canvas, chosen);
        if let Mode::Search(search) = &mut self.mode {
            search.highlight(canvas, transcript, &self.viewport);
        }
        if let Some(selection) = &mut self.selection {
            selection.draw(canvas.buffer, indented(main, entry::GUTTER));
            if std::mem::take(&mut selection.is_released) && !selection.text.is_empty() {
                let text = selection.text.clone();
                self.copy(text);
                self.commands.push(super::Command::Redraw);
            }
        }
    }

    /// What stands between the conversation and the composer.
    fn status_lines(&self, width: usize, now: Instant) -> Vec<Line<'static>> {
        let theme = &self.host.theme;
        let noted =
            |mark, text: &str, style| hanging(Span::styled(mark, style), text, width, style);
        let mut lines = match (&self.notice, &self.link) {
            (Some(Notice::Failure(text)), _) => noted("✗ ", text, theme.danger),
            (Some(Notice::Plain(text)), _) => noted("· ", text, theme.warning),
            (None, Link::Reconnecting(cause)) => {
                noted("◌ ", &format!("Reconnecting: {cause}"), theme.warning)
            }
            (None, Link::Lost(cause)) => noted("✗ ", &cause.to_string(), theme.danger),
            (None, Link::Connected) => Vec::from_iter(self.progress_line(width, now)),
        };
        for (_, text) in &self.sending {
            let start: String = text.chars().take(width).collect();
            lines.push(fitted(&format!("↑ Sending {start}"), width, theme.muted).into());
        }
        lines
    }

    fn progress_line(&self, width: usize, now: Instant) -> Option<Line<'static>> {
        let theme = &self.host.theme;
        if self.conversation.sub_state == Some(SubState::AwaitingConfirmation)
            && self.focus == Focus::Composer
        {
            let advice = "? Nothing runs until you confirm. Tab goes to the card.";
            return Some(Line::styled(advice, theme.warning));
        }
        let Some(since) = self.working_since else { return self.markdown_tip() };
        let elapsed = now.saturating_duration_since(since);
        let doing = match self.conversation.trace.values().last() {
            _ if self.is_canceling => "Canceling".to_owned(),
            Some(Activity::Tool(tool)) if tool.state == Progress::Running => {
                format!("Running {}", tool.name)
            }
            Some(Activity::Compaction(it)) if it.state == Progress::Running => {
                "Compacting".to_owned()
            }
            _ => "Working".to_owned(),
        };
        Some(Line::from(vec![
            Span::styled(
                SPINNER[(elapsed.as_millis() / 100) as usize % SPINNER.len()],
                theme.accent,
            ),
            fitted(&doing, width.saturating_sub(12), theme.text),
            Span::styled(format!(" · {} s", elapsed.as_secs()), theme.muted),
        ]))
    }

    /// Points to the key when the newest answer would read better with it.
    fn markdown_tip(&self) -> Option<Line<'static>> {
        let Entry::Agent(answer) = self.conversation.transcript.last()?.1 else { return None };
        let marks = ["**", "```", "\n#", "\n|", "]("];
        let would_help = self.viewport.is_following()
            && !self.viewport.look.is_markdown
            && marks.iter().any(|mark| answer.prose.as_str().contains(mark));
        would_help.then(|| Line::styled("  ctrl+r draws the Markdown", self.host.theme.muted))
    }

    fn placeholder(&self) -> &'static str {
        match self.conversation.sub_state {
            Some(SubState::AwaitingAnswer) => "Answer the question",
            Some(SubState::AwaitingConfirmation) => "A message dismisses what is proposed",
            _ if self.conversation.state.is_terminal() => "A message starts the next task",
            _ if self.agent.commands.is_empty() => "Message",
            _ => "Message, or / for commands",
        }
    }

    fn hints(&mut self) -> Vec<Hint> {
        let of_card;
        let keys: Vec<(&str, &str)> = match (&self.mode, &self.focus) {
            (Mode::Search(_), _) => vec![("enter ↑", "older"), ("↓", "newer")],
            (_, Focus::Citation(..)) => vec![("enter", "passage"), ("tab", "next")],
            (_, Focus::SubTasks) => vec![("enter", "open"), ("↑↓", "choose")],
            (_, Focus::Card(_)) => {
                of_card = self.focused_card().map(|card| card.hints()).unwrap_or_default();
                of_card.iter().map(|(key, does)| (*key, &**does)).chain([("tab", "next")]).collect()
            }
            (_, Focus::Composer) => {
                let parent =
                    (!self.conversation.details.parent_tasks.is_empty()).then_some(Action::Parent);
                let pane = self.side.area.is_empty().then_some(Action::SidePane);
                let rest = [Action::Tasks, Action::NewTask, Action::Search, Action::Markdown];
                let actions =
                    [Action::Complete, Action::Cancel].into_iter().chain(parent).chain(pane);
                let mut hints: Vec<_> = actions.chain(rest).map(hint).collect();
                let shown = self.conversation.transcript.get_range(self.viewport.shown.clone());
                if shown.is_some_and(|shown| shown.values().any(|it| matches!(it, Entry::Card(_))))
                {
                    hints.insert(2, ("tab".to_owned(), "Card".to_owned(), None));
                }
                return hints;
            }
        };
        let back = keys.iter().all(|(key, _)| *key != "esc").then_some(("esc", "back"));
        let keys = keys.into_iter().chain(back);
        keys.map(|(key, label)| (key.to_owned(), label.to_owned(), None)).collect()
    }
}

/// Cut at the edge and not between words, so that the rows join up again when they are copied.
fn link_lines(url: &str, width: u16, canvas: &Canvas) -> Vec<Line<'static>> {
    let rows = url.as_bytes().chunks(usize::from(width.max(1))).take(2);
    rows.map(|row| {
        Span::styled(String::from_utf8_lossy(row).into_owned(), canvas.theme.muted).into()
    })
    .collect()
}
