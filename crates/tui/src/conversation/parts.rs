//! Turns the parts of messages and artifacts into entries.

use protocol::extensions::{EntryRef, MessageActivity};
use protocol::{Artifact, Message, Part, Role, TaskArtifactUpdateEvent, Text};
use tui_cards::Card;

use super::{Answer, Conversation, Entry, Key, Origin, Prose};
use crate::renderer::{self, Shown};

/// Where a message or an artifact comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Live,
    /// A snapshot, which has the current state of entries that we may hold.
    Snapshot,
    /// GetTask beside a running stream. The stream is the one to change entries that we hold.
    Backfill,
}

/// Who sent some parts, and under which id.
struct Source {
    id: EntryRef,
    role: Role,
    author: Option<Text>,
}

impl Conversation {
    /// Returns the keys of the message's entries.
    pub(super) fn add_message(&mut self, message: &Message, mode: Mode) -> Vec<Key> {
        let id = EntryRef::Message(message.message_id.clone());
        if !self.seen.insert(id.clone()) {
            return vec![self.key(Origin::Text(id.clone())), self.key(Origin::Part(id, 0))];
        }
        let activity = message.metadata.activity.as_deref().filter(|_| message.role != Role::User);
        if let Some(MessageActivity { artifact_id: Some(reply), error: None, citations, .. }) =
            activity
        {
            let key = self.key(Origin::Text(EntryRef::Artifact(reply.clone())));
            let answer = self.answer_at(key.clone());
            // We may have joined after the reply began, or never have been sent it.
            let whole = message.text();
            if whole.ends_with(answer.prose.as_str()) {
                answer.prose.set(&whole);
            }
            answer.citations.clone_from(citations);
            return vec![key];
        }
        if message.role != Role::User && mode == Mode::Live && self.repeats_last_artifact(message) {
            return Vec::new();
        }
        let author = message.metadata.participant_id.clone();
        let source = Source { id: id.clone(), role: message.role, author };
        let keys = self.add_parts(&source, &message.parts, false, mode);
        if let Some(activity) =
            activity.filter(|its| its.error.is_some() || !its.citations.is_empty())
        {
            let answer = self.answer_at(self.key(Origin::Text(id)));
            answer.citations.clone_from(&activity.citations);
            answer.error.clone_from(&activity.error);
        }
        keys
    }

    /// Other agents often close with the text that they have just streamed, and do not say so.
    fn repeats_last_artifact(&self, message: &Message) -> bool {
        let last = self.transcript.iter().rev().find_map(|(key, entry)| Some((key, entry.said()?)));
        !self.is_harness
            && message.parts.iter().all(|part| part.as_text().is_some())
            && last.is_some_and(|(key, said)| {
                matches!(key.origin, Origin::Text(EntryRef::Artifact(_))) && said == message.text()
            })
    }

    pub(super) fn update_artifact(&mut self, update: &TaskArtifactUpdateEvent) {
        self.merged.remove(&update.artifact.artifact_id);
        self.add_artifact(&update.artifact, update.append, Mode::Live);
        if update.last_chunk {
            let id = EntryRef::Artifact(update.artifact.artifact_id.clone());
            let key = self.key(Origin::Text(id));
            match self.transcript.get_mut(&key).and_then(Entry::answer) {
                Some(void) if void.prose.as_str().is_empty() => {
                    _ = self.transcript.shift_remove(&key)
                }
                Some(answer) => answer.prose.finish(),
                None => {}
            }
        }
    }

    /// Returns the keys of the artifact's entries.
    pub(super) fn add_artifact(
        &mut self,
        artifact: &Artifact,
        append: bool,
        mode: Mode,
    ) -> Vec<Key> {
        let id = EntryRef::Artifact(artifact.artifact_id.clone());
        self.seen.insert(id.clone());
        self.add_parts(
            &Source { id, role: Role::Agent, author: None },
            &artifact.parts,
            append,
            mode,
        )
    }

    fn add_parts(&mut self, source: &Source, parts: &[Part], append: bool, mode: Mode) -> Vec<Key> {
        let mut text: Option<String> = None;
        let mut surfaces = Vec::new();
        let mut others = Vec::new();
        for part in parts {
            match renderer::show(part, source.role) {
                Shown::Text(more) => text.get_or_insert_default().push_str(more),
                Shown::Surfaces(messages) => surfaces.extend(messages),
                Shown::Actions(names) => others.extend(
                    names
                        .into_iter()
                        .map(|name| Entry::Action { author: source.author.clone(), name }),
                ),
                Shown::Placeholder { kind, detail } => {
                    others.push(Entry::Placeholder { kind, detail })
                }
            }
        }

        let mut keys = Vec::from_iter(text.map(|text| self.add_text(source, &text, append, mode)));
        for run in surfaces.chunk_by(|a, b| a.surface_id == b.surface_id) {
            keys.push(self.update_surface(&run[0].surface_id, run, mode));
        }
        let mut numbers = 0..;
        for entry in others {
            let mut free = numbers.by_ref().map(|n| self.key(Origin::Part(source.id.clone(), n)));
            if let Some(key) = free.find(|key| !append || !self.transcript.contains_key(key)) {
                self.transcript.insert(key.clone(), entry);
                keys.push(key);
            }
        }
        keys
    }

    fn add_text(&mut self, source: &Source, text: &str, append: bool, mode: Mode) -> Key {
        let key = self.key(Origin::Text(source.id.clone()));
        if mode == Mode::Backfill && self.transcript.contains_key(&key) {
            return key;
        }
        if source.role == Role::User {
            let mut prose = Prose::default();
            prose.set(text);
            self.transcript
                .insert(key.clone(), Entry::User { author: source.author.clone(), prose });
        } else if append {
            self.answer_at(key.clone()).prose.push(text);
        } else {
            self.answer_at(key.clone()).prose.set(text);
        }
        key
    }

    fn answer_at(&mut self, key: Key) -> &mut Answer {
        let entry = self.transcript.entry(key).or_insert(Entry::NewTask);
        if !matches!(entry, Entry::Agent(_)) {
            *entry = Entry::Agent(Answer::default());
        }
        entry.answer().expect("the entry was just made an answer")
    }

    fn update_surface(&mut self, id: &str, messages: &[a2ui::Message], mode: Mode) -> Key {
        let creates = messages.iter().any(a2ui::Message::is_create);
        let mut key = self.key(Origin::Surface(id.to_owned()));
        // Another agent may go on with a surface from an earlier task of the conversation.
        if !self.is_harness && !creates {
            let earlier = self.transcript.keys().rfind(|earlier| earlier.origin == key.origin);
            key = earlier.cloned().unwrap_or(key);
        }
        let is_held = self.transcript.contains_key(&key);
        if (is_held && mode == Mode::Backfill) || (!is_held && !creates) {
            return key;
        }
        let new_card = || Entry::Card(Box::new(Card::new(self.host.clone())));
        if let Entry::Card(card) = self.transcript.entry(key.clone()).or_insert_with(new_card) {
            card.apply(messages);
            if self.is_harness && self.state.is_terminal() {
                card.set_read_only(true);
            }
            if card.is_deleted() {
                self.transcript.shift_remove(&key);
            }
        }
        key
    }
}
