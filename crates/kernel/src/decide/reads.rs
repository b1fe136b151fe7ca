//! Calls that change nothing, and how any tool's output reaches the model: framed, bounded, citable.

use std::sync::Arc;

use serde_json::Value;

use super::{Decision, calls::result};
use crate::{
    Event, FailureCode, ParticipantId, Read,
    ports::{Arguments, Citation, Passage, ToolOutput},
    prompt,
    task::narrowed,
    text::clip,
    toolbox::Builtin,
};

const MAX_SOURCES: usize = 20;
const SOURCE_BYTES: usize = 2_000;

/// What a read came back with.
#[derive(Debug)]
pub(crate) enum Found {
    Output(Arc<ToolOutput>),
    /// Passages to number, and a line to follow them.
    Passages(Vec<Passage>, String),
    /// Text, and who may read it.
    Text(String, Option<Vec<ParticipantId>>),
}

impl Decision<'_> {
    pub(super) fn start_read(&mut self, call_id: &str, tool: &str, arguments: Arguments) {
        let handle = Builtin::named(tool).is_none().then_some(self.task.handles + 1);
        let read = Read { call_id: call_id.into(), tool: tool.into(), arguments, handle };
        self.emit(Event::ReadStarted(read.into()));
    }

    pub(super) fn read_ended(&mut self, call_id: &str, found: &Result<Found, String>) {
        let Some(read) = self.task.reads.iter().find(|it| it.call_id == call_id).cloned() else {
            return;
        };
        let is_direct = !self.task.memory.awaits(call_id);
        let tool = &read.tool;
        match found {
            Ok(Found::Output(output)) => {
                let handle = read.handle.unwrap_or(self.task.handles + 1);
                self.finish_with_output(call_id, tool, handle, "", output);
                if is_direct {
                    self.present(tool, output);
                }
            }
            Ok(Found::Passages(passages, more)) => self.finish_with_passages(&read, passages, more),
            // Somebody may have joined while the read ran.
            Ok(Found::Text(_, readers)) if !self.task.details.may_read(readers.as_deref()) => {
                self.refuse_call(call_id, tool, "the participants changed; call it again");
            }
            Ok(Found::Text(text, readers)) => {
                let result = result(call_id, tool, text.clone(), false);
                self.deliver(Event::CallFinished { result, kept: None, readers: readers.clone() });
            }
            Err(reason) => {
                self.refuse_call(call_id, tool, reason);
                if is_direct {
                    self.complain(FailureCode::ToolFailed, format!("{tool} failed: {reason}"));
                }
            }
        }
    }

    /// Keeps the whole output under `handle`, and gives the model as much as it may read.
    pub(super) fn finish_with_output(
        &mut self,
        call_id: &str,
        tool: &str,
        handle: u32,
        lead: &str,
        output: &Arc<ToolOutput>,
    ) {
        let (body, is_whole) = body(output, self.setup.limits().result_bytes);
        let what = match (output.is_error, is_whole) {
            (true, _) => "Error from",
            (false, true) => "Result of",
            (false, false) => "Preview of the large result of",
        };
        let mut content = prompt::framed(&format!("{lead}{what} {tool}, handle r{handle}."), &body);
        let sources = output.sources.iter().take(MAX_SOURCES).map(|source| Passage {
            text: clip(&source.text, SOURCE_BYTES).into_owned(),
            ..source.clone()
        });
        let citations = self.number(sources);
        for Citation { n, passage } in &citations {
            content.push_str(&format!("\nSource [{n}]: {} ({})", passage.title, passage.source));
        }
        let mut result = result(call_id, tool, content, output.is_error);
        result.citations = citations;
        self.deliver(Event::CallFinished {
            result,
            kept: Some((handle, output.clone())),
            readers: None,
        });
    }

    fn finish_with_passages(&mut self, read: &Read, passages: &[Passage], more: &str) {
        let details = self.task.details.clone();
        let readable = passages.iter().filter(|it| details.may_read(it.readers.as_deref()));
        let citations = self.number(readable.cloned());
        let private = citations.iter().filter_map(|citation| citation.passage.readers.as_deref());
        let readers = private.fold(None, |so_far: Option<Vec<_>>, allowed| {
            Some(narrowed(so_far.as_deref(), allowed))
        });
        let content = match citations.is_empty() {
            true => "No passage matches.".into(),
            false => {
                prompt::framed("Passages.", &format!("\n{}{more}", prompt::passages(&citations)))
            }
        };
        let mut result = result(&read.call_id, &read.tool, content, false);
        result.citations = citations;
        self.deliver(Event::CallFinished { result, kept: None, readers });
    }
}

/// An output in about `limit` bytes, and whether that is all of it.
fn body(output: &ToolOutput, limit: usize) -> (String, bool) {
    let text = output.text.trim();
    let Some(data) = &output.structured else {
        let shown = if text.is_empty() { "(empty)".into() } else { clip(text, limit) };
        return (shown.into_owned(), text.len() <= limit);
    };
    // The text is the tool's own spelling of its numbers, so it wins when both say the same.
    if text.len() <= limit && serde_json::from_str::<Value>(text).is_ok_and(|it| it == *data) {
        return (text.to_owned(), true);
    }
    if a2ui::room_after_json(data, limit.saturating_sub(text.len())).is_some() {
        return (format!("{text}\n{data}").trim_start().to_owned(), true);
    }
    let preview = format!("{}\n{}", clip(text, limit / 4), a2ui::preview(data, limit / 4));
    (preview.trim_start().to_owned(), false)
}
