//! What the people on a task see: messages, replies and cards, in order.

use std::{collections::VecDeque, sync::Arc};

use a2ui::Surface;
use serde::{Deserialize, Serialize};

use super::{Change, Message, Shelf};
use crate::MessageId;

/// How many of the newest entries a snapshot holds.
pub(crate) const RECENT: usize = 50;

#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    Message(Arc<Message>),
    Reply { number: u32, text: Arc<str> },
    Card(Arc<Surface>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryId {
    Message(MessageId),
    Reply(u32),
    Card(String),
}

#[derive(Debug, Serialize, Deserialize)]
enum Slot {
    Message(Arc<Message>),
    Reply(u32, Arc<str>),
    Card(String),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Transcript {
    /// Each slot with its place among all that were ever added.
    slots: VecDeque<(u64, Slot)>,
    added: u64,
    /// How many entries are only in the log.
    archived: u64,
    pub cards: Shelf<String, Surface>,
}

impl Transcript {
    pub(crate) fn added(&self) -> u64 {
        self.added
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.archived == 0
    }

    pub(crate) fn last_id(&self) -> Option<EntryId> {
        self.slots.back().map(|(_, slot)| match slot {
            Slot::Message(message) => EntryId::Message(message.id.clone()),
            Slot::Reply(number, _) => EntryId::Reply(*number),
            Slot::Card(id) => EntryId::Card(id.clone()),
        })
    }

    pub(crate) fn last_reply(&self) -> Option<(u32, &Arc<str>)> {
        self.slots.iter().rev().find_map(|(_, slot)| match slot {
            Slot::Reply(number, text) => Some((*number, text)),
            _ => None,
        })
    }

    pub(crate) fn messages(&self) -> impl DoubleEndedIterator<Item = &Arc<Message>> {
        self.slots.iter().filter_map(|(_, slot)| match slot {
            Slot::Message(message) => Some(message),
            _ => None,
        })
    }

    pub(crate) fn say(&mut self, message: Arc<Message>, changes: &mut Vec<Change>) {
        self.push(Slot::Message(message.clone()));
        changes.push(Change::Message(message));
    }

    pub(crate) fn reply(&mut self, number: u32, text: &Arc<str>, changes: &mut Vec<Change>) {
        if !text.is_empty() {
            self.push(Slot::Reply(number, text.clone()));
        }
        changes.push(Change::Reply { number, text: text.clone() });
    }

    /// Applies messages that have been validated against these cards.
    pub(crate) fn draw(&mut self, messages: &[a2ui::Message], changes: &mut Vec<Change>) {
        let together = |a: &a2ui::Message, b: &a2ui::Message| {
            a.surface_id() == b.surface_id() && !a.is_delete() && !b.is_create()
        };
        for run in messages.chunk_by(together) {
            self.draw_one(run, changes);
        }
    }

    /// Puts `card` in place of the one with its id, as a change to that one if there is one.
    pub(crate) fn redraw(&mut self, card: &[a2ui::Message], changes: &mut Vec<Change>) {
        let current = card.first().and_then(|first| self.cards.get(first.surface_id()));
        match current.zip(fold(None, card)) {
            Some((current, next)) => self.draw(&current.diff(&next), changes),
            None => self.draw(card, changes),
        }
    }

    fn draw_one(&mut self, run: &[a2ui::Message], changes: &mut Vec<Change>) {
        let Some(first) = run.first() else { return };
        let id = first.surface_id();
        let before = self.cards.take(id);
        let place = before.as_ref().and_then(|_| {
            self.slots.iter().rposition(|(_, slot)| matches!(slot, Slot::Card(card) if card == id))
        });
        // A watcher's snapshot may lack an older card, so a change to it is not enough.
        let is_known = place.is_some_and(|at| self.slots[at].0 + RECENT as u64 >= self.added);
        let after = fold(before.map(Arc::unwrap_or_clone), run).map(Arc::new);
        let in_place = is_known && !first.is_create();

        if let Some(at) = place.filter(|_| !in_place || after.is_none()) {
            self.slots.remove(at);
        }
        match after {
            Some(card) => {
                self.cards.insert(id.to_owned(), card.clone());
                if in_place {
                    changes.push(Change::CardUpdated(run.to_vec()));
                } else {
                    self.push(Slot::Card(id.to_owned()));
                    changes.push(Change::Card(card));
                }
            }
            None if place.is_some() => {
                changes.push(Change::CardDeleted { id: id.to_owned(), is_known });
            }
            None => {}
        }
    }

    /// The newest `count` entries and the older cards that are `pinned`, and how many are left out.
    pub(crate) fn entries(&self, count: usize, pinned: impl Fn(&str) -> bool) -> (Vec<Entry>, u64) {
        let first = self.slots.len().saturating_sub(count);
        let entry = |(at, (_, slot)): (usize, &(u64, Slot))| match slot {
            Slot::Card(id) if at >= first || pinned(id) => {
                self.cards.get(id).cloned().map(Entry::Card)
            }
            Slot::Message(message) if at >= first => Some(Entry::Message(message.clone())),
            Slot::Reply(number, text) if at >= first => {
                Some(Entry::Reply { number: *number, text: text.clone() })
            }
            _ => None,
        };
        let entries: Vec<_> = self.slots.iter().enumerate().filter_map(entry).collect();
        let earlier = self.archived + (self.slots.len() - entries.len()) as u64;
        (entries, earlier)
    }

    /// Leaves all but the recent entries and the `pinned` cards to the log.
    pub(crate) fn archive(&mut self, pinned: impl Fn(&str) -> bool) {
        // Twice what a snapshot holds, so that deleting cards does not leave it short.
        let Some(first) = self.slots.len().checked_sub(2 * RECENT) else { return };
        let (oldest_kept, before) = (self.slots[first].0, self.slots.len());
        self.slots.retain(|(place, slot)| {
            *place >= oldest_kept || matches!(slot, Slot::Card(id) if pinned(id))
        });
        self.archived += (before - self.slots.len()) as u64;
        let slots = &self.slots;
        self.cards.archive(|id, _| {
            slots.iter().any(|(_, slot)| matches!(slot, Slot::Card(card) if card == id))
        });
    }

    fn push(&mut self, slot: Slot) {
        self.slots.push_back((self.added, slot));
        self.added += 1;
    }
}

/// One surface after `messages`, if it exists then.
fn fold(mut surface: Option<Surface>, messages: &[a2ui::Message]) -> Option<Surface> {
    messages.iter().for_each(|message| Surface::follow(&mut surface, message));
    surface
}
