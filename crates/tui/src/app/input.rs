//! Routes keys and pasted text to whatever has the keyboard.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind};
use tui_cards::{Edge, Input, text};

use super::{App, Focus, Mode};
use crate::keys::Action;
use crate::network::Request;
use crate::view::composer::Typed;

impl App {
    /// Takes one event from the terminal, and tells whether the screen may have changed.
    pub fn input(&mut self, event: Event) -> bool {
        self.check_focus();
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                (self.notice, self.selection) = (None, None);
                self.key(key);
            }
            Event::Paste(pasted) => self.paste(&text::pasted(&pasted)),
            Event::Mouse(mouse) => return self.mouse(mouse),
            Event::Resize(..) => self.selection = None,
            _ => return false,
        }
        true
    }

    fn key(&mut self, key: KeyEvent) {
        let action = Action::of(key);
        if matches!(self.mode, Mode::Conversation) {
            // A card may page its table or move within its text, but cannot hold any other action.
            let scrolls = matches!(
                action,
                Some(Action::PageUp | Action::PageDown | Action::Top | Action::Bottom)
            );
            if (action.is_none() || scrolls) && self.key_for_card(key) {
                return;
            }
            return match action {
                Some(action) => self.act(action),
                None => self.key_for_focus(key),
            };
        }
        match action {
            // Here ctrl+c is reached for to get out, which must not cost the task.
            _ if key.code == KeyCode::Esc => self.mode = Mode::Conversation,
            Some(Action::Cancel) => self.mode = Mode::Conversation,
            Some(action @ (Action::Quit | Action::Repaint | Action::NewTask)) => self.act(action),
            _ => self.key_for_mode(key),
        }
    }

    fn key_for_mode(&mut self, key: KeyEvent) {
        let down = match key.code {
            KeyCode::Up => -1,
            KeyCode::Down => 1,
            KeyCode::PageUp => -10,
            KeyCode::PageDown => 10,
            _ => 0,
        };
        let (transcript, viewport) = (&mut self.conversation.transcript, &mut self.viewport);
        match &mut self.mode {
            Mode::Help { offset } if down != 0 => *offset = offset.saturating_add_signed(down),
            Mode::Help { .. } | Mode::Conversation => self.mode = Mode::Conversation,
            Mode::Search(search) if down != 0 => search.step(-down, transcript, viewport),
            Mode::Search(search)
                if key.code == KeyCode::Enter || Action::of(key) == Some(Action::Search) =>
            {
                search.step(1, transcript, viewport);
            }
            Mode::Search(search) => {
                search.query.editor.key(key);
                search.run(transcript, viewport);
            }
            Mode::Tasks(list) if down != 0 => list.step(down),
            Mode::Tasks(list) if key.code == KeyCode::Enter => {
                let choice = list.choice();
                self.choose(choice);
            }
            Mode::Tasks(list) => {
                list.filter.editor.key(key);
                list.filter_changed();
            }
        }
        self.list_more();
    }

    /// Whether the focused card, if there is one, used the key.
    fn key_for_card(&mut self, key: KeyEvent) -> bool {
        let Some(index) = self.focused_index() else { return false };
        let Some(card) = self.conversation.transcript[index].card() else { return false };
        match card.key(key) {
            Input::Ignored => return false,
            Input::Used => self.reveal_focus(),
            Input::Left(Edge::Last) => self.focus_next(),
            Input::Left(Edge::First) => self.focus_previous(),
        }
        self.serve_card(index);
        true
    }

    fn key_for_focus(&mut self, key: KeyEvent) {
        use KeyCode::{BackTab, Char, Down, Enter, Esc, Left, Right, Tab, Up};

        let sub_tasks = &self.conversation.details.sub_tasks;
        match (self.focus.clone(), key.code) {
            (Focus::Composer, _) => self.key_for_composer(key),
            (_, Esc) => self.set_focus(Focus::Composer),
            (_, Tab) => self.focus_next(),
            (_, BackTab) => self.focus_previous(),
            (Focus::Citation(..), Down | Right) => _ = self.step_citation(1),
            (Focus::Citation(..), Up | Left) => _ = self.step_citation(-1),
            (Focus::Citation(key, n), Enter | Char(' ')) => self.toggle_citation(&key, n),
            (Focus::SubTasks, Up) => self.side.row = self.side.row.saturating_sub(1),
            (Focus::SubTasks, Down) => self.side.row = (self.side.row + 1).min(sub_tasks.len() - 1),
            (Focus::SubTasks, Enter) => self.open(Some(sub_tasks[self.side.row].task_id.clone())),
            (Focus::Card(_), Up) => self.scroll(-1),
            (Focus::Card(_), Down) => self.scroll(1),
            // Typing that nothing else wants is the start of a message.
            (_, Char(_)) => {
                self.set_focus(Focus::Composer);
                self.key_for_composer(key);
            }
            _ => {}
        }
    }

    fn key_for_composer(&mut self, key: KeyEvent) {
        if key.code == KeyCode::Char('/') && self.composer.draft.text().is_empty() {
            self.request(Request::Commands);
        }
        match (self.composer.key(key), key.code) {
            (Typed::Send, _) => self.submit(),
            (Typed::Ignored, KeyCode::Tab) if self.is_welcoming() => {
                self.composer.suggest(&self.agent.suggestions)
            }
            (Typed::Ignored, KeyCode::Tab) => self.focus_next(),
            (Typed::Ignored, KeyCode::BackTab) => self.focus_previous(),
            (Typed::Ignored, KeyCode::Esc) => self.viewport.follow(),
            _ => {}
        }
    }

    fn paste(&mut self, pasted: &str) {
        let one_line = || pasted.trim().replace('\n', " ");
        match &mut self.mode {
            Mode::Search(search) => {
                search.query.editor.insert(&one_line());
                search.run(&mut self.conversation.transcript, &mut self.viewport);
            }
            Mode::Tasks(list) => {
                list.filter.editor.insert(&one_line());
                list.filter_changed();
                self.list_more();
            }
            Mode::Help { .. } => {}
            Mode::Conversation => match self.focused_card() {
                Some(card) => _ = card.paste(pasted),
                None => {
                    self.set_focus(Focus::Composer);
                    self.composer.insert(pasted);
                }
            },
        }
    }
}
