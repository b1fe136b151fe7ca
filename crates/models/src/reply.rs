//! Gathers one streamed reply, and records the order of its parts so that they can be sent back.

use std::collections::{HashSet, VecDeque};

use kernel::ports::{Completion, Item, ModelEvent, ModelRequest, ToolCall, Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Fields that came with a part and must return with it, such as a signature.
pub(crate) type Extra = Map<String, Value>;

/// The shape of [`Completion::reasoning`]. It holds no copy of the text or the calls.
#[derive(Serialize, Deserialize)]
pub(crate) struct Layout {
    pub author: String,
    pub slots: Vec<Slot>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Slot {
    /// A part that only the provider reads.
    Opaque(Extra),
    /// The next so many bytes of the text.
    Text(usize, Extra),
    /// The next call.
    Call(Extra),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) enum Progress {
    #[default]
    Writing,
    /// The reply is whole, but its usage may follow.
    Stopped,
    Closed,
}

#[derive(Default)]
pub(crate) struct Reply {
    pub progress: Progress,
    pub usage: Usage,
    pub truncated: bool,
    pub calls: Vec<ToolCall>,
    pub slots: Vec<Slot>,
    events: VecDeque<ModelEvent>,
}

impl Reply {
    pub(crate) fn write(&mut self, text: String) {
        if text.is_empty() {
            return;
        }
        match self.slots.last_mut() {
            Some(Slot::Text(bytes, _)) => *bytes += text.len(),
            _ => self.slots.push(Slot::Text(text.len(), Extra::new())),
        }
        self.events.push_back(ModelEvent::Text(text));
    }

    /// Starts a new part of the text.
    pub(crate) fn open_text(&mut self, extra: Extra) {
        self.slots.push(Slot::Text(0, extra));
    }

    /// Starts a call, and returns its index.
    pub(crate) fn open_call(&mut self, id: Option<String>, name: String, extra: Extra) -> usize {
        self.slots.push(Slot::Call(extra));
        self.calls.push(ToolCall { id: id.unwrap_or_default(), name, arguments: String::new() });
        self.calls.len() - 1
    }

    pub(crate) fn extend_call(&mut self, index: usize, delta: String) {
        if let Some(call) = self.calls.get_mut(index).filter(|_| !delta.is_empty()) {
            call.arguments.push_str(&delta);
            self.events.push_back(ModelEvent::Arguments { index, name: call.name.clone(), delta });
        }
    }

    pub(crate) fn take_event(&mut self) -> Option<ModelEvent> {
        self.events.pop_front()
    }

    pub(crate) fn complete(mut self, request: &ModelRequest, author: &str) -> Completion {
        make_ids_unique(&mut self.calls, request);
        // Empty arguments mean `{}`, which a call that was cut off must not be taken to have said.
        if let Some(last) = self.calls.last_mut().filter(|_| self.truncated)
            && last.arguments.trim().is_empty()
        {
            last.arguments = "{".into();
        }
        let is_signed = self.slots.iter().any(|slot| match slot {
            Slot::Opaque(_) => true,
            Slot::Text(_, extra) | Slot::Call(extra) => !extra.is_empty(),
        });
        let layout = Layout { author: author.to_owned(), slots: self.slots };
        let reasoning = is_signed.then(|| json!(layout));
        Completion { calls: self.calls, reasoning, usage: self.usage, truncated: self.truncated }
    }
}

fn make_ids_unique(calls: &mut [ToolCall], request: &ModelRequest) {
    if calls.is_empty() {
        return;
    }
    let earlier = request.items().flat_map(|item| match item {
        Item::Assistant(output) => &output.calls[..],
        _ => &[],
    });
    let mut taken: HashSet<&str> = earlier.map(|call| call.id.as_str()).collect();
    // A short id may be a counter, and could repeat one that compaction has taken out of sight.
    let shortest = if request.preamble.is_empty() { 1 } else { 12 };
    for call in calls {
        if call.id.len() < shortest || taken.contains(call.id.as_str()) {
            // Nine letters and digits, which is the one form that Mistral takes.
            call.id = std::iter::repeat_with(fastrand::alphanumeric).take(9).collect();
        }
        taken.insert(&call.id);
    }
}
