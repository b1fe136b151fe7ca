//! The messages that the client holds, and the events that keep them true to the task.

use std::collections::HashMap;

use serde_json::Value;

use super::{
    events::{Event, Out},
    input::Message,
};

pub(super) struct Thread {
    messages: Vec<Message>,
    /// The message whose text is being streamed.
    writing: Option<usize>,
}

impl Thread {
    pub(super) fn new(messages: Vec<Message>) -> Self {
        Self { messages, writing: None }
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.position(id).is_some()
    }

    /// Adds a message of which the client is told by other events.
    pub(super) fn note(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// Gives the client the `stored` messages that it lacks or holds in part, as after a dropped
    /// stream or a turn on another screen, and says whether there were any. What it holds besides
    /// stays.
    pub(super) fn recall(&mut self, stored: Vec<Message>, out: &mut Out) -> bool {
        let places: HashMap<_, _> =
            self.messages.iter().enumerate().map(|(at, it)| (it.id.as_str(), at)).collect();
        let places: Vec<_> = stored.iter().map(|it| places.get(it.id.as_str()).copied()).collect();
        // What the person has just typed comes after all that is stored.
        let newest_held = places.iter().flatten().max().map_or(0, |at| at + 1);
        let typed = self.messages[newest_held..].iter().rev().take_while(|it| it.role == "user");
        let mut next = self.messages.len() - typed.count();

        let (mut missing, mut has_changed) = (Vec::new(), false);
        for (message, place) in stored.into_iter().zip(places).rev() {
            let Some(at) = place else {
                missing.push((next, message));
                continue;
            };
            next = at;
            if message.role == "assistant" && self.messages[at].content != message.content {
                self.messages[at].content = message.content;
                has_changed = true;
            }
        }
        if missing.is_empty() && !has_changed {
            return false;
        }
        self.end_text(out);
        missing.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
        for (at, message) in missing {
            self.messages.insert(at, message);
        }
        out.send(Event::MessagesSnapshot { messages: &self.messages });
        true
    }

    /// Adds a participant's message. The run's text events are the agent's alone.
    pub(super) fn hear(&mut self, message: Message, out: &mut Out) {
        if !self.has(&message.id) {
            self.end_text(out);
            self.messages.push(message);
            out.send(Event::MessagesSnapshot { messages: &self.messages });
        }
    }

    /// Makes `text` the whole text of one of the agent's messages.
    pub(super) fn write(&mut self, id: &str, text: &str, out: &mut Out) {
        let Some(at) = self.position(id) else { return self.append(id, text, out) };
        let rest = text.strip_prefix(self.messages[at].content.as_str().unwrap_or_default());
        if rest.is_none() {
            // No event takes text back, but a snapshot without the message does.
            self.end_text(out);
            self.messages.remove(at);
            out.send(Event::MessagesSnapshot { messages: &self.messages });
        }
        self.append(id, rest.unwrap_or(text), out);
    }

    pub(super) fn append(&mut self, message_id: &str, delta: &str, out: &mut Out) {
        if delta.is_empty() {
            return;
        }
        let at =
            self.writing.filter(|at| self.messages[*at].id == message_id).unwrap_or_else(|| {
                self.end_text(out);
                out.send(Event::TextMessageStart { message_id, role: "assistant" });
                self.position(message_id).unwrap_or_else(|| {
                    self.messages.push(Message::new(message_id, "assistant", ""));
                    self.messages.len() - 1
                })
            });
        self.writing = Some(at);
        match &mut self.messages[at].content {
            Value::String(text) => text.push_str(delta),
            other => *other = delta.into(),
        }
        out.send(Event::TextMessageContent { message_id, delta });
    }

    pub(super) fn end_text(&mut self, out: &mut Out) {
        if let Some(at) = self.writing.take() {
            out.send(Event::TextMessageEnd { message_id: &self.messages[at].id });
        }
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.messages.iter().rposition(|message| message.id == id)
    }
}
