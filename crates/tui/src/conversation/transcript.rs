//! The entries of a conversation, in order and by key.

use std::collections::HashMap;

use indexmap::IndexMap;
use protocol::Text;
use protocol::extensions::{Citation, EntryRef, ToolSpan};
use tui_cards::Card;

use super::Prose;

pub(crate) type Transcript = IndexMap<Key, Entry>;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// A conversation can run over several tasks, and ids are unique only within one.
    pub task: Text,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The text of a message or an artifact.
    Text(EntryRef),
    /// Its other parts, counted from zero.
    Part(EntryRef, usize),
    Surface(String),
    Tool(Text),
    Start,
}

pub(crate) enum Entry {
    User {
        author: Option<Text>,
        prose: Prose,
    },
    Agent(Answer),
    Action {
        author: Option<Text>,
        name: String,
    },
    Tool(ToolSpan),
    Card(Box<Card>),
    Placeholder {
        kind: String,
        detail: String,
    },
    /// Where one task of the conversation gave way to the next.
    NewTask,
}

#[derive(Default)]
pub(crate) struct Answer {
    pub prose: Prose,
    pub citations: Vec<Citation>,
    /// The citation whose passage is showing.
    pub open: Option<u32>,
    /// The code of what failed the turn.
    pub error: Option<Text>,
}

impl Entry {
    pub(crate) fn card(&mut self) -> Option<&mut Card> {
        match self {
            Self::Card(card) => Some(card),
            _ => None,
        }
    }

    pub(crate) fn answer(&mut self) -> Option<&mut Answer> {
        match self {
            Self::Agent(answer) => Some(answer),
            _ => None,
        }
    }

    /// What was said, if this is something that someone said.
    pub(crate) fn said(&self) -> Option<&str> {
        match self {
            Self::User { prose, .. } | Self::Agent(Answer { prose, .. }) => Some(prose.as_str()),
            _ => None,
        }
    }
}

/// Moves each entry from `first_new` on to just before the next older entry in `order`. So what a
/// snapshot brings lands where it happened, and no entry that was showing changes its place.
pub(super) fn arrange(transcript: &mut Transcript, order: &[Key], first_new: usize) {
    let mut before = first_new;
    let mut targets = HashMap::new();
    for key in order.iter().rev() {
        match transcript.get_index_of(key) {
            Some(index) if index < first_new => before = index,
            Some(_) if before < first_new => _ = targets.insert(key, before),
            _ => {}
        }
    }
    if !targets.is_empty() {
        let mut indexes = 0..;
        transcript.sort_by_cached_key(|key, _| {
            let index = indexes.next().unwrap_or_default();
            targets.get(key).map_or((index, true), |&target| (target, false))
        });
    }
}
