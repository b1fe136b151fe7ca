//! A snapshot as an A2A Task.

use a2ui::size_of_json;
use kernel::{Entry, Snapshot, ports::Listing};
use protocol::{
    Artifact, Message, StreamResponse, Task, TaskStatus,
    extensions::{self, EntryRef, TaskMetadata},
};

use super::wire::{self, EVENT_BYTES, Ids};
use crate::sse::write_json;

/// The JS SDK dies at 4 MiB.
const SNAPSHOT_BYTES: usize = (3 << 20) - (16 << 10);

/// Every entry of the snapshot, and of its messages the newest `history`.
pub(super) fn whole(snapshot: &Snapshot, history: Option<usize>) -> Task {
    let ids = Ids::of(snapshot);
    let (mut messages, mut artifacts, mut order) =
        (Vec::<Message>::new(), Vec::<Artifact>::new(), Vec::new());
    for entry in &snapshot.entries {
        let artifact = match entry {
            Entry::Message(message) => {
                let message = ids.message(message);
                order.push(EntryRef::Message(message.message_id.clone()));
                messages.push(message);
                continue;
            }
            Entry::Reply { number, text } => wire::reply(*number, text.clone()),
            Entry::Card(card) => wire::card(card.id(), &card.to_messages()),
        };
        order.push(EntryRef::Artifact(artifact.artifact_id.clone()));
        artifacts.push(artifact);
    }
    messages.drain(..messages.len().saturating_sub(history.unwrap_or(usize::MAX)));
    let trace = snapshot.trace.iter().map(|trace| wire::trace(trace, true)).collect();
    Task {
        status: ids.status(&snapshot.status),
        id: ids.task,
        context_id: ids.context,
        artifacts,
        history: messages,
        metadata: TaskMetadata {
            task: Some(wire::details(&snapshot.details)),
            status: Some(wire::sub_state(snapshot.status.state)),
            activity: Some(extensions::Snapshot {
                order,
                earlier: snapshot.earlier as usize,
                trace,
            }),
            ..TaskMetadata::default()
        },
    }
}

/// Writes the event that starts a stream. If it is too large, the largest entries are only named in
/// the order.
pub(super) fn write_first_event(task: Task, out: &mut Vec<u8>) {
    let (start, mut event) = (out.len(), StreamResponse::Task(task));
    write_json(out, &event);
    if let Some(excess) = (out.len() - start).checked_sub(SNAPSHOT_BYTES)
        && let StreamResponse::Task(task) = &mut event
    {
        shed(task, excess);
        out.truncate(start);
        write_json(out, &event);
    }
}

fn shed(task: &mut Task, mut excess: usize) {
    if let Some(message) = &mut task.status.message {
        let before = size_of_json(message);
        wire::fit(message, EVENT_BYTES / 4);
        excess = excess.saturating_sub(before - size_of_json(message));
    }
    let messages =
        task.history.iter().map(|it| (size_of_json(it), EntryRef::Message(it.message_id.clone())));
    let artifacts = task
        .artifacts
        .iter()
        .map(|it| (size_of_json(it), EntryRef::Artifact(it.artifact_id.clone())));
    let mut bodies: Vec<_> = messages.chain(artifacts).collect();
    // Confirmations are the last to go.
    bodies.sort_by_key(|(size, entry)| (!wire::is_confirmation(entry.id()), *size));
    while excess > 0
        && let Some((size, entry)) = bodies.pop()
    {
        excess = excess.saturating_sub(size);
        match &entry {
            EntryRef::Message(id) => task.history.retain(|message| message.message_id != *id),
            EntryRef::Artifact(id) => task.artifacts.retain(|artifact| artifact.artifact_id != *id),
        }
    }
}

pub(super) fn listed(listing: &Listing) -> Task {
    Task {
        id: listing.task.to_string().into(),
        context_id: listing.context.as_str().into(),
        status: TaskStatus {
            state: wire::state(listing.state),
            message: None,
            timestamp: Some(listing.updated.into()),
        },
        metadata: TaskMetadata {
            task: Some(wire::details(&listing.details)),
            status: Some(wire::sub_state(listing.state)),
            ..TaskMetadata::default()
        },
        ..Task::default()
    }
}
