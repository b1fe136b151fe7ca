//! Showing a card while the model is still writing it.
//!
//! Now and then the draft looks at all that has arrived, passes it through the same gate as a
//! finished call, and sends the difference from what it showed before. Past a small size it looks
//! only when the text has grown by a fixed share, so the total cost is linear.

use indexmap::IndexMap;
use serde_json::Value;

use super::reader::{Open, Reader};
use super::{check_id, repair};
use crate::layout::bound;
use crate::validate::tree::Progress;
use crate::{Canvas, Change, Message, Surface};

/// Up to this size, every finished component is shown at once.
const EAGER_BYTES: usize = 8 << 10;
/// Beyond it, a look waits until the text has grown by one part in this many.
const GROWTH: usize = 16;
/// A shorter string waits until it is whole.
const LONG_STRING_BYTES: usize = 64;
/// Where a component's unfinished text is kept, so that it can grow by data updates.
const GROWING_TEXT: &str = "/harnessDraft";

/// The streamed arguments of one `emit_ui` call.
#[derive(Debug, Default)]
pub struct Draft {
    reader: Reader,
    is_broken: bool,
    shown: IndexMap<String, Surface>,
    looked_at: Mark,
}

#[derive(Debug, Default)]
struct Mark {
    length: usize,
    closed: usize,
    string_length: usize,
}

impl Draft {
    /// Takes the next piece of the arguments, and returns the messages to show now. They are valid,
    /// and concern only surfaces that the task does not have yet and whose root has arrived.
    pub fn push(&mut self, delta: &str, canvas: &Canvas<'_>) -> Vec<Message> {
        self.is_broken = self.is_broken || self.reader.push(delta).is_err();
        if self.is_broken || !self.is_worth_a_look() {
            return Vec::new();
        }
        let Reader { length, closed, .. } = self.reader;
        self.looked_at = Mark { length, closed, string_length: self.reader.string_length() };
        let Some(surfaces) = self.look(canvas) else { return Vec::new() };

        let gone = self.shown.keys().filter(|id| !surfaces.contains_key(*id));
        let mut messages: Vec<_> = gone.map(|id| Message::delete(id)).collect();
        for (id, surface) in &surfaces {
            messages.extend(
                self.shown.get(id).map_or_else(|| surface.to_messages(), |old| old.diff(surface)),
            );
        }
        self.shown = surfaces;
        messages
    }

    /// The surfaces as they were last shown.
    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.shown.values()
    }

    fn is_worth_a_look(&self) -> bool {
        let (reader, last) = (&self.reader, &self.looked_at);
        let arrived = reader.length - last.length;
        let string = reader.string_length();
        let is_same_string = string > arrived;
        let has_grown = string >= LONG_STRING_BYTES
            && (!is_same_string || string * 10 >= last.string_length * 11);
        (reader.closed > last.closed || has_grown)
            && (reader.length <= EAGER_BYTES || arrived * GROWTH >= last.length)
    }

    fn look(&self, canvas: &Canvas<'_>) -> Option<IndexMap<String, Surface>> {
        let mut messages = self.messages()?;
        messages.retain(|message| (canvas.surface)(message.surface_id()).is_none());
        messages.iter().try_for_each(check_id).ok()?;
        let surfaces = canvas.admit(messages, Progress::Partial).ok()?.surfaces.into_iter();
        Some(
            surfaces
                .filter_map(|(id, surface)| Some((id, surface.filter(|new| new.root().is_some())?)))
                .collect(),
        )
    }

    /// The finished messages, and the usable part of the one being written.
    fn messages(&self) -> Option<Vec<Message>> {
        let open = self.reader.open();
        let keys: Vec<_> = open.iter().map(Open::key).collect();
        // The outermost object that waits for anything but "messages" is the unfinished message.
        let start = keys
            .iter()
            .position(|key| key.is_some_and(|key| key != "messages"))
            .unwrap_or(open.len());
        // Half a URL would be fetched.
        let text = (self.reader.string())
            .filter(|text| text.len() >= LONG_STRING_BYTES && !text.starts_with("http"));

        let mut growing = None;
        let (depth, last) = match (&keys[start..], open.last()) {
            (
                [Some("updateComponents"), Some("components"), None, Some("text" | "code")],
                Some(Open::Object(so_far, _)),
            ) if text.is_some()
                && so_far.contains_key("id")
                && so_far.contains_key("component") =>
            {
                growing = text;
                (open.len(), Some(bound(GROWING_TEXT)))
            }
            ([Some("updateComponents"), Some("components"), None, ..], _) => (start + 3, None),
            ([Some("updateDataModel"), Some("value"), ..], _) => {
                (open.len(), text.map(Value::from))
            }
            ([Some("updateComponents" | "updateDataModel"), ..], _) => {
                (open.len().min(start + 2), None)
            }
            _ => (open.len().min(start + 1), None),
        };

        let written = repair::messages(self.reader.so_far(depth, last)).ok()?;
        let mut decoded: Vec<_> = written.into_iter().map(Message::try_from).collect();
        if !open.is_empty() {
            decoded.pop_if(|last| last.as_ref().map_or(true, lacks_its_end));
        }
        let mut messages = decoded.into_iter().collect::<Result<Vec<_>, _>>().ok()?;
        if let (Some(text), Some(last)) = (growing, messages.last()) {
            messages.push(Message::data(last.surface_id(), GROWING_TEXT, text.into()));
        }
        Some(messages)
    }
}

/// Whether a data update still waits for its value, or for the path that its value needs.
fn lacks_its_end(message: &Message) -> bool {
    matches!(&message.change, Change::Data { path, value }
        if value.as_ref().is_none_or(|value| path == "/" && !value.is_object()))
}
