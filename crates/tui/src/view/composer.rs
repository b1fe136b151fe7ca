//! Where a message is written: the draft, earlier messages, and the completion of commands.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use indexmap::IndexSet;
use protocol::Text;
use protocol::extensions::Command;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tui_cards::text;

use super::field::{BOX_CELLS, Field};
use super::{Canvas, Target, fitted, indented};

const MOST_COMPLETIONS: usize = 6;
const WIDEST_USAGE: usize = 52;

#[derive(Default)]
pub(crate) struct Composer {
    pub draft: Field,
    /// What was sent, oldest first.
    history: IndexSet<String>,
    /// The message of `history` that is showing, and the draft that it took the place of.
    recalled: Option<(usize, String)>,
    commands: Vec<Command>,
    completion: usize,
    /// Whether completion was closed, until the next edit.
    is_dismissed: bool,
}

/// What came of a key.
pub(crate) enum Typed {
    Used,
    Send,
    Ignored,
}

impl Composer {
    pub(crate) fn new(commands: Vec<Command>) -> Self {
        Self { commands, ..Self::default() }
    }

    pub(crate) fn offer(&mut self, commands: Vec<Command>) {
        if self.commands != commands {
            (self.commands, self.completion) = (commands, 0);
        }
    }

    pub(crate) fn key(&mut self, key: KeyEvent) -> Typed {
        let is_line_break = match key.code {
            KeyCode::Enter => key.modifiers.intersects(KeyModifiers::ALT | KeyModifiers::SHIFT),
            code => (code, key.modifiers) == (KeyCode::Char('j'), KeyModifiers::CONTROL),
        };
        if is_line_break {
            self.insert("\n");
            return Typed::Used;
        }
        if self.key_for_completion(key.code) {
            return Typed::Used;
        }
        match key.code {
            KeyCode::Enter => return Typed::Send,
            KeyCode::Up | KeyCode::Down if self.draft.editor.key(key) => {}
            KeyCode::Up => self.recall_older(),
            KeyCode::Down => self.recall_newer(),
            _ if self.draft.editor.key(key) => (self.completion, self.is_dismissed) = (0, false),
            _ => return Typed::Ignored,
        }
        Typed::Used
    }

    pub(crate) fn insert(&mut self, text: &str) {
        self.draft.editor.insert(text);
        (self.completion, self.is_dismissed) = (0, false);
    }

    pub(crate) fn replace(&mut self, text: &str) {
        self.draft.editor.set_text(&text::pasted(text));
        self.is_dismissed = true;
    }

    /// Takes the draft to be sent, unless it is blank.
    pub(crate) fn take(&mut self) -> Option<String> {
        let text = self.draft.text().trim_start_matches('\n').trim_end().to_owned();
        self.remember(&text);
        self.replace("");
        self.recalled = None;
        Some(text).filter(|text| !text.is_empty())
    }

    /// Puts a message that could not be sent before whatever has been typed since.
    pub(crate) fn give_back(&mut self, text: &str) {
        let both = [text, self.draft.text()].join("\n");
        self.replace(both.trim_matches('\n'));
    }

    pub(crate) fn remember(&mut self, text: &str) {
        if !text.is_empty() {
            self.history.shift_remove(text);
            self.history.insert(text.to_owned());
        }
    }

    /// Fills in the next suggestion, unless the person has written something of their own.
    pub(crate) fn suggest(&mut self, suggestions: &[Text]) {
        let next = match suggestions.iter().position(|it| **it == *self.draft.text()) {
            Some(current) => suggestions.get((current + 1) % suggestions.len()),
            None => suggestions.first().filter(|_| self.draft.text().is_empty()),
        };
        if let Some(next) = next {
            self.replace(next);
        }
    }

    fn recall_older(&mut self) {
        let showing = self.recalled.as_ref().map_or(self.history.len(), |(index, _)| *index);
        let Some(older) = showing.checked_sub(1) else { return };
        let draft =
            self.recalled.take().map_or_else(|| self.draft.text().to_owned(), |(_, draft)| draft);
        self.recalled = Some((older, draft));
        self.replace(&self.history[older].clone());
    }

    fn recall_newer(&mut self) {
        let Some((showing, draft)) = self.recalled.take() else { return };
        let newer = self.history.get_index(showing + 1).cloned();
        self.replace(newer.as_ref().unwrap_or(&draft));
        self.recalled = newer.map(|_| (showing + 1, draft));
    }

    /// The commands that the draft could become, best first.
    fn completions(&self) -> Vec<&Command> {
        let typed = self.draft.text().strip_prefix('/').filter(|_| !self.is_dismissed);
        let Some(typed) = typed.filter(|it| !it.contains(char::is_whitespace)) else {
            return Vec::new();
        };
        let typed = typed.to_lowercase();
        let mut found: Vec<_> = (self.commands.iter())
            .filter_map(|it| {
                Some((*it.name != typed, it.name.to_lowercase().find(&typed)? > 0, it))
            })
            .collect();
        found.sort_by_key(|&(is_longer, is_inside, _)| (is_longer, is_inside));
        found.into_iter().map(|(.., command)| command).collect()
    }

    fn key_for_completion(&mut self, code: KeyCode) -> bool {
        let completions = self.completions();
        let (count, Some(chosen)) = (completions.len(), completions.get(self.completion)) else {
            return false;
        };
        let whole = format!("/{}", chosen.name);
        match code {
            KeyCode::Up => self.completion = (self.completion + count - 1) % count,
            KeyCode::Down => self.completion = (self.completion + 1) % count,
            KeyCode::Esc => self.is_dismissed = true,
            KeyCode::Enter if whole == self.draft.text() => return false,
            KeyCode::Tab | KeyCode::Enter => self.replace(&format!("{whole} ")),
            _ => return false,
        }
        true
    }

    /// The command whose name has been typed in full, while its arguments are not.
    fn awaiting_arguments(&self) -> Option<&Command> {
        let name = self.draft.text().strip_prefix('/')?.strip_suffix(' ')?;
        self.commands.iter().find(|command| *command.name == *name)
    }

    fn listed(&self) -> Vec<&Command> {
        self.awaiting_arguments().map_or_else(|| self.completions(), |command| vec![command])
    }

    /// The rows that it needs on `screen`, of which the draft gets at most a third.
    pub(crate) fn height(&mut self, screen: Rect) -> u16 {
        let draft = self.draft.height(screen.width.saturating_sub(BOX_CELLS));
        (draft.min(usize::from(screen.height / 3).max(1))
            + 2
            + self.listed().len().min(MOST_COMPLETIONS)) as u16
    }

    pub(crate) fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        placeholder: &str,
        label: &str,
        is_focused: bool,
    ) {
        let list_rows =
            (self.listed().len().min(MOST_COMPLETIONS) as u16).min(area.height.saturating_sub(3));
        let draft = Rect { height: area.height - list_rows, ..area };
        self.draft.draw_boxed(canvas, draft, placeholder, label, is_focused);
        self.draw_list(canvas, indented(Rect { y: draft.bottom(), height: list_rows, ..area }, 3));
    }

    fn draw_list(&self, canvas: &mut Canvas, area: Rect) {
        let (theme, width) = (canvas.theme, usize::from(area.width));
        let listed = self.listed();
        let chosen = self.awaiting_arguments().is_none().then_some(self.completion);
        let usage =
            |it: &Command| text::one_line(format!(" /{} {}", it.name, it.argument_hint).trim_end());
        let column = listed
            .iter()
            .map(|it| text::width(&usage(it)) + 1)
            .max()
            .unwrap_or(0)
            .min(width / 2)
            .min(WIDEST_USAGE);
        let first = (chosen.unwrap_or(0) + 1).saturating_sub(area.height.into());
        for (index, command) in listed.iter().enumerate().skip(first).take(area.height.into()) {
            let is_chosen = chosen == Some(index);
            let mut name = text::truncate(&usage(command), column).into_owned();
            name.push_str(&" ".repeat(column.saturating_sub(text::width(&name))));
            let style = if is_chosen { theme.text } else { theme.muted };
            let line = Line::from(vec![
                Span::styled(name, if is_chosen { theme.selected } else { theme.accent }),
                " ".into(),
                fitted(&command.description, width.saturating_sub(column + 2), style),
            ]);
            let drawn = canvas.line(area, index - first, &line);
            canvas.on_click(drawn, Target::Draft(format!("/{} ", command.name)));
        }
    }
}
