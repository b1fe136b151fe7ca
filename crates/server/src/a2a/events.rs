//! A task's updates as A2A stream events, each written once for all of its watchers.

use std::task::Poll;

use axum::response::Response;
use futures::{StreamExt, stream};
use kernel::{Burst, Refusal, Snapshot, Update, Watch};
use protocol::{
    Artifact, StreamResponse, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent,
    extensions::{Activity, UpdateMetadata},
    jsonrpc::{self, Id},
};

use super::wire::{self, EVENT_BYTES, Ids};
use crate::{
    error::Failure,
    sse::{self, WRITE_BYTES, write_json},
};

/// JSON writes a control character in six bytes.
const CHUNK_BYTES: usize = EVENT_BYTES / 6;

pub(super) enum Envelope {
    JsonRpc(Id),
    Bare,
}

/// The stream that starts with `task` and goes on with what `watch` yields.
pub(super) fn respond(task: Task, mut watch: Option<Watch>, envelope: Envelope) -> Response {
    let ids = Ids { task: task.id.clone(), context: task.context_id.clone() };
    let (prefix, suffix) = match &envelope {
        Envelope::JsonRpc(id) => (format!("data: {}", jsonrpc::success_prefix(id)), "}\n\n"),
        Envelope::Bare => ("data: ".into(), "\n\n"),
    };
    let mut out = prefix.clone().into_bytes();
    write_json(&mut out, &StreamResponse::Task(task));
    out.extend_from_slice(suffix.as_bytes());
    let frames = Frames { ids, envelope, prefix, suffix };
    sse::respond(stream::poll_fn(move |context| {
        while out.len() < WRITE_BYTES
            && let Some(Poll::Ready(next)) = watch.as_mut().map(|it| it.poll_next_unpin(context))
        {
            match next {
                Some(Ok(burst)) => frames.updates(&burst, &mut out),
                Some(Err(refusal)) => frames.failure(refusal, &mut out),
                None => watch = None,
            }
        }
        match (out.is_empty(), &watch) {
            (false, _) => Poll::Ready(Some(std::mem::take(&mut out))),
            (true, Some(_)) => Poll::Pending,
            (true, None) => Poll::Ready(None),
        }
    }))
}

pub(crate) fn events_of(task: &Snapshot, updates: &[Update]) -> Vec<StreamResponse> {
    let (ids, mut events) = (Ids::of(task), Vec::new());
    updates.iter().for_each(|update| each_event(&ids, update, |event| events.push(event)));
    events
}

struct Frames {
    ids: Ids,
    envelope: Envelope,
    prefix: String,
    suffix: &'static str,
}

impl Frames {
    fn updates(&self, burst: &Burst, out: &mut Vec<u8>) {
        let lines = burst.encoded(|updates| {
            let mut lines = Vec::with_capacity(256 * updates.len());
            for update in updates {
                each_event(&self.ids, update, |event| {
                    write_json(&mut lines, &event);
                    lines.push(b'\n');
                });
            }
            lines
        });
        out.reserve(lines.len() + burst.updates.len() * (self.prefix.len() + self.suffix.len()));
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', lines) {
            for piece in [self.prefix.as_bytes(), &lines[start..end], self.suffix.as_bytes()] {
                out.extend_from_slice(piece);
            }
            start = end + 1;
        }
    }

    fn failure(&self, refusal: Refusal, out: &mut Vec<u8>) {
        let Failure { error, .. } = refusal.into();
        let (field, body) = match &self.envelope {
            Envelope::JsonRpc(id) => ("data: ", jsonrpc::failure(id, &error)),
            Envelope::Bare => ("event: error\ndata: ", error.to_http_json()),
        };
        out.extend_from_slice(format!("{field}{body}\n\n").as_bytes());
    }
}

/// The events of one update: one, unless its data is too large for that.
fn each_event(ids: &Ids, update: &Update, mut emit: impl FnMut(StreamResponse)) {
    let artifact_update = |artifact: Artifact, append, last_chunk| {
        StreamResponse::ArtifactUpdate(TaskArtifactUpdateEvent {
            task_id: ids.task.clone(),
            context_id: ids.context.clone(),
            artifact,
            append,
            last_chunk,
            metadata: Default::default(),
        })
    };
    match update {
        Update::Reply { number, text, append, last } => {
            let (mut rest, mut append) = (text.as_str(), *append);
            loop {
                let chunk;
                (chunk, rest) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
                emit(artifact_update(
                    wire::reply(*number, chunk.into()),
                    append,
                    *last && rest.is_empty(),
                ));
                append = true;
                if rest.is_empty() {
                    break;
                }
            }
        }
        Update::Card { id, messages, append } => {
            for (at, messages) in a2ui::split(messages.clone(), EVENT_BYTES).iter().enumerate() {
                emit(artifact_update(wire::card(id, messages), *append || at > 0, false));
            }
        }
        Update::Status { status, details, activity } => {
            let room = if activity.is_some() { EVENT_BYTES / 2 } else { EVENT_BYTES };
            let activity = activity.as_ref().map(|activity| match activity {
                kernel::Activity::Trace(trace) => wire::trace(trace, false),
                kernel::Activity::Message(message) => {
                    let mut message = Box::new(ids.message(message));
                    wire::fit(&mut message, room);
                    Activity::Message { message }
                }
            });
            let metadata = UpdateMetadata {
                task: details.as_ref().map(wire::details),
                status: Some(wire::sub_state(status.state)),
                activity,
                ..UpdateMetadata::default()
            };
            let mut status = ids.status(status);
            status.message.iter_mut().for_each(|message| wire::fit(message, room));
            let (task_id, context_id) = (ids.task.clone(), ids.context.clone());
            emit(StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
                task_id,
                context_id,
                status,
                metadata,
            }));
        }
    }
}
