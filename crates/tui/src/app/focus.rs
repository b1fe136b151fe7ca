//! Where the keyboard is, and how Tab moves it: composer, cards and sources, sub-tasks, and round.

use tui_cards::{Card, Edge};

use super::App;
use crate::conversation::{Entry, Key};
use crate::view::entry;
use crate::view::side::Tab;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Focus {
    Composer,
    Card(Key),
    Citation(Key, u32),
    SubTasks,
}

impl App {
    pub(super) fn focused_index(&self) -> Option<usize> {
        match &self.focus {
            Focus::Card(key) | Focus::Citation(key, _) => {
                self.conversation.transcript.get_index_of(key)
            }
            Focus::Composer | Focus::SubTasks => None,
        }
    }

    pub(super) fn focused_card(&mut self) -> Option<&mut Card> {
        let index = self.focused_index()?;
        self.conversation.transcript[index].card()
    }

    pub(super) fn set_focus(&mut self, focus: Focus) {
        if self.focus != focus {
            if let Some(card) = self.focused_card() {
                card.blur();
            }
            self.focus = focus;
        }
    }

    /// Returns the keyboard to the composer if what had it is gone.
    pub(super) fn check_focus(&mut self) {
        let is_there = match self.focus {
            Focus::Composer => true,
            Focus::Card(_) => self.focused_card().is_some_and(|card| card.is_focused()),
            Focus::Citation(..) => self.focused_index().is_some(),
            Focus::SubTasks => self.side.row < self.conversation.details.sub_tasks.len(),
        };
        if !is_there {
            self.set_focus(Focus::Composer);
        }
    }

    /// From the composer, Tab goes to the first control of the latest turn, or else to the nearest
    /// one before it.
    pub(super) fn focus_next(&mut self) {
        if self.step_citation(1) {
            return;
        }
        let transcript = &self.conversation.transcript;
        let end = transcript.len();
        let moved = match (self.focused_index(), &self.focus) {
            (Some(index), _) => {
                self.enter_first(index + 1..end, Edge::First) || self.enter_sub_tasks()
            }
            (None, Focus::Composer) => {
                let turn = transcript
                    .values()
                    .rposition(|it| matches!(it, Entry::User { .. } | Entry::Action { .. }))
                    .unwrap_or(0);
                self.enter_first((turn..end).chain((0..turn).rev()), Edge::First)
                    || self.enter_sub_tasks()
            }
            (None, _) => false,
        };
        if !moved {
            self.set_focus(Focus::Composer);
        }
    }

    pub(super) fn focus_previous(&mut self) {
        if self.step_citation(-1) || (self.focus == Focus::Composer && self.enter_sub_tasks()) {
            return;
        }
        let end = self.focused_index().unwrap_or(self.conversation.transcript.len());
        if !self.enter_first((0..end).rev(), Edge::Last) {
            self.set_focus(Focus::Composer);
        }
    }

    /// Gives the focus to the first of `indexes` that takes it.
    fn enter_first(&mut self, mut indexes: impl Iterator<Item = usize>, edge: Edge) -> bool {
        let transcript = &mut self.conversation.transcript;
        let taker = indexes.find_map(|index| match transcript.get_index_mut(index)? {
            (key, Entry::Card(card)) => card.focus(edge).then(|| Focus::Card(key.clone())),
            (key, Entry::Agent(answer)) => {
                let cited = if edge == Edge::First {
                    answer.citations.first()
                } else {
                    answer.citations.last()
                };
                cited.map(|citation| Focus::Citation(key.clone(), citation.n))
            }
            _ => None,
        });
        let Some(focus) = taker else { return false };
        self.set_focus(focus);
        // A card says at its top what it is for, which should be read before it is answered.
        if let (Focus::Card(_), Edge::First, Some(index)) =
            (&self.focus, edge, self.focused_index())
        {
            self.viewport.reveal(&mut self.conversation.transcript, index, 0..1);
        }
        self.reveal_focus();
        true
    }

    fn enter_sub_tasks(&mut self) -> bool {
        let count = self.conversation.details.sub_tasks.len();
        if count > 0 {
            self.show_tab(Tab::Task);
            self.side.row = self.side.row.min(count - 1);
            self.set_focus(Focus::SubTasks);
        }
        count > 0
    }

    /// Moves to the answer's next or previous source, if it has one.
    pub(super) fn step_citation(&mut self, by: isize) -> bool {
        let Focus::Citation(key, n) = &mut self.focus else { return false };
        let answer = self.conversation.transcript.get_mut(key).and_then(Entry::answer);
        let neighbour = answer.and_then(|answer| {
            let place = answer.citations.iter().position(|citation| citation.n == *n)?;
            Some(answer.citations.get(place.checked_add_signed(by)?)?.n)
        });
        *n = neighbour.unwrap_or(*n);
        self.reveal_focus();
        neighbour.is_some()
    }

    pub(super) fn toggle_citation(&mut self, key: &Key, n: u32) {
        let transcript = &mut self.conversation.transcript;
        let Some((index, _, entry)) = transcript.get_full_mut(key) else { return };
        if let Some(answer) = entry.answer() {
            answer.open = Some(n).filter(|_| answer.open != Some(n));
        }
        if let Some(rows) = entry::citation_rows(entry, &self.viewport.look, n) {
            self.viewport.reveal(transcript, index, rows);
        }
    }

    pub(super) fn reveal_focus(&mut self) {
        let Some(index) = self.focused_index() else { return };
        let (transcript, look) = (&mut self.conversation.transcript, &self.viewport.look);
        let rows = match (&mut transcript[index], &self.focus) {
            (Entry::Card(card), _) => card.focused_rows(look.card_width()),
            (entry, Focus::Citation(_, n)) => entry::citation_rows(entry, look, *n),
            _ => None,
        };
        if let Some(rows) = rows {
            self.viewport.reveal(transcript, index, rows);
        }
    }
}
