//! The part of a round that watchers have seen and the disk has not, and how commits supersede it.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use a2ui::{Draft, Surface};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Activity, Update};
use crate::{
    Entry, State, Status,
    task::{Change, Task},
};

#[derive(Default)]
pub(crate) struct Live {
    pub text: String,
    /// The number of the reply that has been opened for `text`.
    reply: Option<u32>,
    /// The `emit_ui` calls that are being written, by their index in the round.
    drafts: HashMap<usize, Draft>,
    /// The cards that have begun to appear, and the draft that draws each.
    shown: IndexMap<String, usize>,
    /// The round's deltas, one to a line. It is kept only where another node may ask for it.
    pub journal: Option<String>,
}

#[derive(Serialize, Deserialize)]
enum Delta<'a> {
    Text(Cow<'a, str>),
    Draw(usize, Cow<'a, str>),
    Restart,
}

impl Live {
    pub(crate) fn write(&mut self, number: u32, text: String) -> Update {
        self.record(&Delta::Text(text.as_str().into()));
        self.text.push_str(&text);
        let append = self.reply.replace(number) == Some(number);
        Update::Reply { number, text, append, last: false }
    }

    /// Takes the next piece of an `emit_ui` call, and shows what it completes.
    pub(crate) fn draw(
        &mut self,
        task: &Task,
        index: usize,
        delta: &str,
        updates: &mut Vec<Update>,
    ) {
        self.record(&Delta::Draw(index, delta.into()));
        let draft = self.drafts.entry(index).or_default();
        for message in task.with_canvas(|canvas| draft.push(delta, canvas)) {
            let id = message.surface_id().to_owned();
            if *self.shown.entry(id.clone()).or_insert(index) != index {
                continue;
            }
            match updates.last_mut() {
                Some(Update::Card { id: last, messages, .. })
                    if *last == id && !message.is_create() =>
                {
                    messages.push(message);
                }
                _ => updates.push(Update::Card {
                    id,
                    append: !message.is_create(),
                    messages: vec![message],
                }),
            }
        }
    }

    /// Takes back all that the round has shown, as it is starting again.
    pub(crate) fn restart(&mut self, updates: &mut Vec<Update>) {
        self.record(&Delta::Restart);
        self.text.clear();
        if let Some(number) = self.reply {
            updates.push(Update::Reply { number, text: String::new(), append: false, last: false });
        }
        self.withdraw_drafts(updates);
    }

    /// Shows whole lines of another node's journal.
    pub(crate) fn replay(
        &mut self,
        task: &Task,
        round: u32,
        lines: &str,
        updates: &mut Vec<Update>,
    ) {
        for delta in lines.lines().flat_map(serde_json::from_str) {
            match delta {
                Delta::Text(text) => updates.push(self.write(round, text.into_owned())),
                Delta::Draw(index, delta) => self.draw(task, index, &delta, updates),
                Delta::Restart => self.restart(updates),
            }
        }
    }

    /// The entries that a snapshot has beyond those in the log.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        let reply =
            self.reply.map(|number| Entry::Reply { number, text: self.text.as_str().into() });
        let cards = self.shown.keys().filter_map(|id| self.draft_of(id));
        reply.into_iter().chain(cards.map(|card| Entry::Card(Arc::new(card.clone()))))
    }

    /// The updates for a batch that took the task from the status `before` to where it is.
    pub(crate) fn project(
        &mut self,
        task: &Task,
        before: &Status,
        changes: Vec<Change>,
    ) -> Vec<Update> {
        let after = &task.status;
        let mut details =
            changes.iter().any(|it| matches!(it, Change::Details)).then(|| task.details.clone());
        let mut is_status_due = changes.iter().any(|change| matches!(change, Change::Status));
        // A stream may end at a status of rest, so such a one must come last.
        let is_working = after.state == State::Working;
        let mut activity = |activity| {
            is_status_due &= !is_working;
            let status = if is_working { after } else { before }.clone();
            Update::Status {
                status,
                details: details.take_if(|_| is_working),
                activity: Some(activity),
            }
        };

        let mut updates = Vec::with_capacity(changes.len());
        let mut has_round_ended = false;
        for change in changes {
            match change {
                Change::Message(message) if after.message.as_ref() == Some(&message) => {}
                Change::Message(message) => updates.push(activity(Activity::Message(message))),
                Change::Trace(trace) => updates.push(activity(Activity::Trace(trace))),
                Change::Reply { number, text } => {
                    has_round_ended = true;
                    updates.extend(self.finish_reply(number, &text));
                }
                Change::Card(card) => updates.extend(self.finish_card(&card)),
                Change::CardUpdated(messages) => {
                    let id =
                        messages.first().map(|it| it.surface_id().to_owned()).unwrap_or_default();
                    updates.push(Update::Card { id, messages, append: true });
                }
                Change::CardDeleted { id, is_known } => updates.push(deletion(id, is_known)),
                Change::Details | Change::Status => {}
            }
        }
        if has_round_ended {
            self.withdraw_drafts(&mut updates);
        }
        if is_status_due || details.is_some() {
            updates.push(Update::Status { status: after.clone(), details, activity: None });
        }
        updates
    }

    fn record(&mut self, delta: &Delta) {
        if let Some(journal) = &mut self.journal
            && let Ok(line) = serde_json::to_string(delta)
        {
            journal.push_str(&line);
            journal.push('\n');
        }
    }

    fn finish_reply(&mut self, number: u32, text: &str) -> Option<Update> {
        let seen = std::mem::take(&mut self.text);
        let is_open = self.reply.take() == Some(number);
        let rest = text.strip_prefix(&seen).filter(|_| is_open);
        (is_open || !text.is_empty()).then(|| Update::Reply {
            number,
            text: rest.unwrap_or(text).to_owned(),
            append: rest.is_some(),
            last: true,
        })
    }

    fn finish_card(&mut self, card: &Surface) -> Option<Update> {
        let id = card.id().to_owned();
        let rest = self.draft_of(&id).map(|draft| draft.diff(card));
        self.shown.shift_remove(&id);
        let append = rest.is_some();
        let messages = rest.unwrap_or_else(|| card.to_messages());
        (!messages.is_empty()).then_some(Update::Card { id, messages, append })
    }

    fn withdraw_drafts(&mut self, updates: &mut Vec<Update>) {
        let shown = self.shown.keys().filter(|id| self.draft_of(id).is_some());
        updates.extend(shown.map(|id| deletion(id.clone(), true)));
        self.shown.clear();
        self.drafts.clear();
    }

    fn draft_of(&self, id: &str) -> Option<&Surface> {
        self.drafts.get(self.shown.get(id)?)?.surfaces().find(|surface| surface.id() == id)
    }
}

fn deletion(id: String, append: bool) -> Update {
    Update::Card { messages: vec![a2ui::Message::delete(&id)], id, append }
}
