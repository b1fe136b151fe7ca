//! A task's surfaces as activities, each of which carries its whole card.

use a2ui::{Surface, cards::is_confirmation};
use indexmap::IndexMap;
use kernel::{Entry, Proposal, Snapshot, TaskId};

use super::events::{Activity, Event, Out};

/// A card of up to this many bytes is sent again at each change. A larger one waits until its
/// changes come to a quarter of it, so that drawing it piece by piece stays linear.
const SMALL_BYTES: usize = 16 << 10;

pub(super) struct Cards {
    task: TaskId,
    cards: IndexMap<String, Card>,
}

#[derive(Default)]
struct Card {
    /// `None` once it is deleted.
    surface: Option<Surface>,
    sent_bytes: usize,
    unsent_bytes: usize,
}

impl Cards {
    pub(super) fn new(task: TaskId) -> Self {
        Self { task, cards: IndexMap::new() }
    }

    /// Takes it that the client holds the cards of `snapshot`.
    pub(super) fn assume(&mut self, snapshot: &Snapshot) {
        for entry in &snapshot.entries {
            if let Entry::Card(surface) = entry
                && let Some(surface) = shown(surface, snapshot)
            {
                let id = surface.id().to_owned();
                self.cards.insert(id, Card { surface: Some(surface), ..Card::default() });
            }
        }
    }

    /// Sends a card of `snapshot`, unless the client holds it as it is.
    pub(super) fn show(&mut self, surface: &Surface, snapshot: &Snapshot, out: &mut Out) {
        let Some(surface) = shown(surface, snapshot) else { return };
        let id = surface.id().to_owned();
        let card = self.cards.entry(id.clone()).or_default();
        if card.surface.as_ref() != Some(&surface) {
            card.surface = Some(surface);
            card.send(self.task, &id, out);
        }
    }

    pub(super) fn update(&mut self, id: &str, messages: &[a2ui::Message], out: &mut Out) {
        let card = self.cards.entry(id.into()).or_default();
        messages.iter().for_each(|message| Surface::follow(&mut card.surface, message));
        card.unsent_bytes += a2ui::size_of_json(&messages);
        if card.sent_bytes <= SMALL_BYTES.max(4 * card.unsent_bytes) {
            card.send(self.task, id, out);
        }
    }

    /// Sends the changes that were held back.
    pub(super) fn flush(&mut self, out: &mut Out) {
        for (id, card) in self.cards.iter_mut().filter(|(_, card)| card.unsent_bytes > 0) {
            card.send(self.task, id, out);
        }
    }
}

impl Card {
    fn send(&mut self, task: TaskId, id: &str, out: &mut Out) {
        let deletion = || vec![a2ui::Message::delete(id)];
        let operations = self.surface.as_ref().map_or_else(deletion, Surface::to_messages);
        let before = out.0.len();
        out.send(Event::ActivitySnapshot {
            message_id: &format!("ui-{task}-{id}"),
            activity_type: "a2ui-surface",
            content: Activity::Surface { a2ui_operations: &operations },
        });
        (self.sent_bytes, self.unsent_bytes) = (out.0.len() - before, 0);
    }
}

/// A stored confirmation holds its token, so the client gets a card built from the proposal.
fn shown(surface: &Surface, snapshot: &Snapshot) -> Option<Surface> {
    if !is_confirmation(surface.id()) {
        return Some(surface.clone());
    }
    let proposal: &Proposal =
        snapshot.proposals.iter().find(|it| it.surface_id() == surface.id())?;
    let mut card = None;
    proposal.card(false).iter().for_each(|message| Surface::follow(&mut card, message));
    card
}
