//! A task's updates as A2A stream events, each written once for all of its watchers.

use std::{ops::Range, task::Poll};

use axum::response::Response;
use futures::{StreamExt, stream};
use kernel::{Burst, Refusal, Snapshot, Update, Watch};
use protocol::{
    Artifact, StreamResponse, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent,
    extensions::{Activity, UpdateMetadata},
    jsonrpc::{self, Id},
};

use super::{
    ANSWER_BYTES, tasks,
    wire::{self, EVENT_BYTES, Ids},
};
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
    let mut out = Vec::with_capacity(ANSWER_BYTES);
    out.extend_from_slice(prefix.as_bytes());
    tasks::write_first_event(task, &mut out);
    out.extend_from_slice(suffix.as_bytes());
    let mut frames = Frames { ids, envelope, prefix, suffix, mould: None };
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
    mould: Option<Mould>,
}

/// The event for the next token of a reply, around the place of its text.
struct Mould {
    reply: u32,
    json: Vec<u8>,
    text: Range<usize>,
}

impl Mould {
    fn new(ids: &Ids, reply: u32) -> Option<Self> {
        const BLANK: &[u8] = br#""\u0000""#;
        let mut json = Vec::new();
        let token = Update::Reply { number: reply, text: "\0".into(), append: true, last: false };
        each_event(ids, &token, |event| write_json(&mut json, &event));
        let at = memchr::memmem::rfind(&json, BLANK)?;
        Some(Self { reply, json, text: at..at + BLANK.len() })
    }

    fn write(&self, text: &str, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.json[..self.text.start]);
        write_json(out, &text);
        out.extend_from_slice(&self.json[self.text.end..]);
    }
}

impl Frames {
    /// A line of JSON for each event.
    fn lines(&mut self, updates: &[Update]) -> Vec<u8> {
        let mut lines = Vec::with_capacity(320 * updates.len());
        for update in updates {
            if let Update::Reply { number, text, append: true, last: false } = update
                && text.len() <= CHUNK_BYTES
                && let Some(mould) = self.mould(*number)
            {
                mould.write(text, &mut lines);
                lines.push(b'\n');
                continue;
            }
            each_event(&self.ids, update, |event| {
                write_json(&mut lines, &event);
                lines.push(b'\n');
            });
        }
        lines
    }

    fn mould(&mut self, reply: u32) -> Option<&Mould> {
        if self.mould.as_ref().is_none_or(|mould| mould.reply != reply) {
            self.mould = Mould::new(&self.ids, reply);
        }
        self.mould.as_ref()
    }

    fn updates(&mut self, burst: &Burst, out: &mut Vec<u8>) {
        let lines = burst.encoded(|updates| self.lines(updates));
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

#[test]
fn a_moulded_token_is_the_event_that_it_stands_for() {
    let ids = Ids { task: "t".into(), context: r#""\u0000""#.into() };
    for text in ["plain", "\"quoted\"\n\0 計画"] {
        let token = Update::Reply { number: 7, text: text.into(), append: true, last: false };
        let (mut moulded, mut built) = (Vec::new(), Vec::new());
        Mould::new(&ids, 7).unwrap().write(text, &mut moulded);
        each_event(&ids, &token, |event| write_json(&mut built, &event));
        assert_eq!(moulded, built);
    }
}
