//! Cutting messages into batches that each fit in one event.

use std::io;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Change, Message, pointer};

/// Groups messages into batches whose JSON arrays are at most `max_bytes` each, in order, and with
/// the same effect. A long component list or a large container becomes several updates.
///
/// A single component or string cannot be cut: one that is too large gets a batch of its own.
pub fn split(messages: Vec<Message>, max_bytes: usize) -> Vec<Vec<Message>> {
    let mut pieces = Vec::new();
    for message in messages {
        cut(message, max_bytes.saturating_sub("[]".len()), &mut pieces);
    }
    pack(pieces, max_bytes.saturating_sub(1))
}

/// The bytes of the largest part of a message that [`split`] cannot cut.
pub(crate) fn largest_piece(message: &Message) -> usize {
    fn largest(value: &Value) -> usize {
        let entry = |(key, value): (&String, _)| match pointer::is_addressable(key) {
            true => size(key) + largest(value),
            false => size(value),
        };
        match value {
            Value::Array(items) => items.iter().map(largest).max().unwrap_or(0),
            Value::Object(map) => map.iter().map(entry).max().unwrap_or(0),
            scalar => size(scalar),
        }
    }
    match &message.change {
        Change::Components(components) => components.iter().map(size).max().unwrap_or(0),
        Change::Data { path, value: Some(value) } => size(path) + largest(value),
        _ => size(message),
    }
}

/// The bytes of a value as JSON.
pub fn size(value: &impl Serialize) -> usize {
    room_after(value, usize::MAX).map_or(usize::MAX, |room| usize::MAX - room)
}

/// What is left of `room` bytes after a value as JSON. It reads no further than they reach.
pub fn room_after(value: &impl Serialize, room: usize) -> Option<usize> {
    struct Counter(usize);
    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(room);
    serde_json::to_writer(&mut counter, value).ok().map(|()| counter.0)
}

/// Groups items so that each group, with a separator after each item, fits in `room`.
fn pack<T: Serialize>(items: Vec<T>, room: usize) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut used = 0;
    for item in items {
        let needed = size(&item) + 1;
        match groups.last_mut() {
            Some(group) if used + needed <= room => group.push(item),
            _ => {
                groups.push(vec![item]);
                used = 0;
            }
        }
        used += needed;
    }
    groups
}

fn cut(message: Message, max_bytes: usize, pieces: &mut Vec<Message>) {
    if room_after(&message, max_bytes).is_some() {
        return pieces.push(message);
    }
    let id = &message.surface_id;
    match message.change {
        Change::Components(components) => {
            let envelope = size(&Message::new(id, Change::Components(Vec::new())));
            let groups = pack(components, max_bytes.saturating_sub(envelope));
            pieces.extend(groups.into_iter().map(|all| Message::new(id, Change::Components(all))));
        }
        Change::Data { path, value: Some(value) } => {
            let envelope = size(&Message::data(id, &path, Value::Null));
            let (head, rest) =
                behead(Arc::unwrap_or_clone(value), max_bytes.saturating_sub(envelope));
            pieces.push(Message::data(id, &path, head));
            for (key, value) in rest {
                cut(Message::data(id, &pointer::child(&path, &key), value), max_bytes, pieces);
            }
        }
        change => pieces.push(Message::new(id, change)),
    }
}

/// Parts a container into its first entries, which fit in `room`, and the others. A2UI has no way
/// to append, so each of those needs a message of its own.
fn behead(value: Value, room: usize) -> (Value, Vec<(String, Value)>) {
    let mut used = 0;
    let mut fits = |bytes: usize| {
        used += bytes + 1;
        used <= room
    };
    match value {
        Value::Array(mut items) => {
            let kept = items.iter().take_while(|item| fits(size(item))).count();
            let rest = (kept..).map(|at| at.to_string()).zip(items.split_off(kept)).collect();
            (items.into(), rest)
        }
        Value::Object(map) => {
            // A key that no path can name has to travel in the head, so it claims its room first.
            for entry in map.iter().filter(|(key, _)| !pointer::is_addressable(key)) {
                fits(size(&entry));
            }
            let (head, rest): (Vec<_>, _) = (map.into_iter())
                .partition(|entry| !pointer::is_addressable(&entry.0) || fits(size(entry)));
            (Map::from_iter(head).into(), rest)
        }
        scalar => (scalar, Vec::new()),
    }
}
