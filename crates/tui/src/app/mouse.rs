//! Routes clicks, drags and the wheel to what was drawn under the pointer.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::{App, Focus, Mode};
use crate::conversation::Key;
use crate::view::Target;
use crate::view::selection::Selection;

const WHEEL_ROWS: isize = 3;

impl App {
    /// Tells whether the screen may have changed.
    pub(super) fn mouse(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) -> bool {
        let at = Position::new(column, row);
        match kind {
            MouseEventKind::ScrollUp => self.wheel(at, -WHEEL_ROWS),
            MouseEventKind::ScrollDown => self.wheel(at, WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) => self.click(kind, at),
            MouseEventKind::Drag(MouseButton::Left) | MouseEventKind::Up(MouseButton::Left) => {
                self.drag(kind, at)
            }
            _ => return false,
        }
        true
    }

    pub(super) fn choose(&mut self, target: Target) {
        match target {
            Target::Action(action) => self.act(action),
            Target::Task(id) => self.open(Some(id)),
            Target::Tab(tab) => self.show_tab(tab),
            Target::Citation(key, n) => self.toggle_citation(&key, n),
            Target::Card { key, .. } => self.set_focus(Focus::Card(key)),
            Target::Composer => self.set_focus(Focus::Composer),
            Target::Draft(text) => {
                self.set_focus(Focus::Composer);
                self.composer.replace(&text);
            }
        }
    }

    fn wheel(&mut self, at: Position, down: isize) {
        self.selection = None;
        match &mut self.mode {
            Mode::Help { offset } => *offset = offset.saturating_add_signed(down),
            Mode::Tasks(list) => list.step(down.signum()),
            _ if self.side.area.contains(at) => self.side.scroll(down),
            _ => self.scroll(down),
        }
        self.list_more();
    }

    fn click(&mut self, kind: MouseEventKind, at: Position) {
        (self.notice, self.selection) = (None, None);
        let hit = self.targets.iter().rfind(|(area, _)| area.contains(at)).cloned();
        let is_dialog = matches!(self.mode, Mode::Help { .. } | Mode::Tasks(_));
        if is_dialog || hit.is_some() {
            self.mode = Mode::Conversation;
        }
        match hit {
            Some((area, Target::Card { key, skip })) => {
                self.set_focus(Focus::Card(key.clone()));
                self.point_at_card(&key, kind, (area, skip), at);
                // A click on a card's plain text may be the start of a selection.
                if !self.focused_card().is_some_and(|card| card.is_focused())
                    && self.sending.is_empty()
                {
                    self.selection = Some(Selection::at(at));
                }
            }
            Some((area, Target::Composer)) => {
                self.set_focus(Focus::Composer);
                self.composer.draft.point(at.x - area.x, at.y - area.y);
            }
            Some((_, target)) => self.choose(target),
            None if !is_dialog && self.viewport.area.contains(at) => {
                self.set_focus(Focus::Composer);
                self.selection = Some(Selection::at(at));
            }
            None => {}
        }
    }

    /// A drag belongs to where it began, so that a slider follows a pointer that strays.
    fn drag(&mut self, kind: MouseEventKind, at: Position) {
        if let Some(selection) = &mut self.selection {
            selection.end = at;
            selection.is_released = matches!(kind, MouseEventKind::Up(_));
        } else if let Focus::Card(focused) = self.focus.clone() {
            let drawn = self.targets.iter().find_map(|(area, target)| match target {
                Target::Card { key, skip } if *key == focused => Some((*area, *skip)),
                _ => None,
            });
            if let Some(drawn) = drawn {
                self.point_at_card(&focused, kind, drawn, at);
            }
        }
    }

    fn point_at_card(
        &mut self,
        key: &Key,
        kind: MouseEventKind,
        (area, skip): (Rect, usize),
        at: Position,
    ) {
        let Some((index, _, entry)) = self.conversation.transcript.get_full_mut(key) else {
            return;
        };
        if let Some(card) = entry.card() {
            card.mouse(
                kind,
                at.x.saturating_sub(area.x),
                skip + usize::from(at.y.saturating_sub(area.y)),
            );
        }
        self.serve_card(index);
    }
}
