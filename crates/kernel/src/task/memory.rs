//! What the model knows of a task. Whatever happens, it stays a history that providers accept.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Details, History};
use crate::{
    ParticipantId,
    ports::{Item, Output, ToolCall, ToolResult, Usage},
    text::tokens_in,
};

const WITHHELD: &str = "(Withheld, as not everybody may read it.)";
/// People can go on giving commands without ever calling the model. It hears of the newest.
const MAX_ASIDES: usize = 100;

/// Text that may be used only while everyone on the task is among its readers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guarded {
    pub text: Arc<str>,
    /// `None` is everyone.
    pub readers: Option<Vec<ParticipantId>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Input {
    pub text: Arc<str>,
    pub urgency: Urgency,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Urgency {
    /// It can wait until the model is called anyway.
    Aside,
    News,
    /// A participant is waiting for it to be read.
    Message,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Private {
    /// The result of the call with this id.
    Result(String),
    Input(Arc<str>),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    /// What stands in for everything before `history`: inherited text, or a summary.
    pub preamble: Option<Guarded>,
    /// A checkpoint holds it on a line of its own.
    #[serde(skip)]
    pub history: History,
    /// What has arrived since the model was last called.
    inbox: Vec<Input>,
    /// The last round's calls, until every one has its result.
    open: Vec<(ToolCall, Option<ToolResult>)>,
    /// The history ends with results that the model has not read.
    pub has_fresh_results: bool,
    /// What not everybody may read, and who may.
    private: Vec<(Private, Vec<ParticipantId>)>,
    bytes: usize,
    /// The provider's count for the last round, and `bytes` at that time.
    counted: (u64, usize),
}

impl Memory {
    pub(crate) fn hear(&mut self, text: Arc<str>, urgency: Urgency) {
        self.bytes += text.len();
        self.inbox.push(Input { text, urgency });
        let mut asides =
            self.inbox.iter().enumerate().filter(|(_, it)| it.urgency == Urgency::Aside);
        if let Some((oldest, _)) = asides.nth_back(MAX_ASIDES) {
            self.bytes -= self.inbox.remove(oldest).text.len();
        }
    }

    pub(crate) fn has_unread(&self, urgency: Urgency) -> bool {
        self.inbox.iter().any(|input| input.urgency >= urgency)
    }

    /// Whether the model has something to answer, and can be called.
    pub(crate) fn wants_model(&self) -> bool {
        self.open.is_empty() && (self.has_fresh_results || self.has_unread(Urgency::News))
    }

    pub(crate) fn has_open_calls(&self) -> bool {
        !self.open.is_empty()
    }

    /// The model's calls that have no result yet.
    pub(crate) fn unanswered(&self) -> impl Iterator<Item = &ToolCall> {
        self.open.iter().filter(|(_, result)| result.is_none()).map(|(call, _)| call)
    }

    /// Whether the model made this call, as opposed to a person with a command.
    pub(crate) fn awaits(&self, call_id: &str) -> bool {
        self.unanswered().any(|call| call.id == call_id)
    }

    pub(crate) fn read_inbox(&mut self) {
        for input in self.inbox.drain(..) {
            self.history.push(Item::User(input.text));
        }
    }

    /// The results so far need no answer.
    pub(crate) fn rest(&mut self) {
        self.has_fresh_results = false;
    }

    pub(crate) fn record_output(&mut self, output: &Arc<Output>, usage: Usage) {
        // Providers refuse an assistant message with nothing in it.
        if !output.text.trim().is_empty() || !output.calls.is_empty() {
            self.push(Item::Assistant(output.clone()));
        }
        self.open = output.calls.iter().map(|call| (call.clone(), None)).collect();
        self.counted = (usage.total(), self.bytes);
    }

    pub(crate) fn record_result(&mut self, result: &ToolResult, readers: Option<&[ParticipantId]>) {
        let is_its_call = |(call, given): &&mut (ToolCall, Option<_>)| {
            call.id == result.call_id && given.is_none()
        };
        let Some((_, slot)) = self.open.iter_mut().find(is_its_call) else { return };
        *slot = Some(result.clone());
        self.guard(Private::Result(result.call_id.clone()), readers);
        if self.unanswered().next().is_none() {
            let results = self.open.drain(..).filter_map(|(_, result)| result).collect();
            self.push(Item::Results(results));
            self.has_fresh_results = true;
        }
    }

    pub(crate) fn guard(&mut self, what: Private, readers: Option<&[ParticipantId]>) {
        self.private.extend(readers.map(|readers| (what, readers.to_vec())));
    }

    pub(crate) fn readers(&self) -> Option<Vec<ParticipantId>> {
        let inherited = self.preamble.as_ref().and_then(|preamble| preamble.readers.clone());
        self.private
            .iter()
            .fold(inherited, |so_far, (_, allowed)| Some(narrowed(so_far.as_deref(), allowed)))
    }

    /// The preamble and the oldest `items`, without what is private. A summary is made of these, so
    /// that it can stay whoever joins.
    pub(crate) fn public_part(&self, items: usize) -> (&str, Vec<Item>) {
        let preamble = self.preamble.as_ref().filter(|preamble| preamble.readers.is_none());
        let private: Vec<_> = self.private.iter().map(|(what, _)| what).collect();
        let mut items = self.history.items()[..items].to_vec();
        items.iter_mut().for_each(|item| blank_item(item, &private));
        (preamble.map_or("", |preamble| &preamble.text), items)
    }

    /// Replaces the preamble and the oldest `items` with their summary.
    pub(crate) fn compact(&mut self, items: usize, summary: Arc<str>) {
        self.preamble = Some(Guarded { text: summary, readers: None });
        let history = self.history.items_mut();
        history.drain(..items.min(history.len()));
        let unread: usize = self.inbox.iter().map(|input| input.text.len()).sum();
        self.bytes = unread + history.iter().map(size_of_item).sum::<usize>();
        self.counted = (0, 0);
    }

    /// Forgets whatever one of the task's participants may not read.
    pub(crate) fn withhold(&mut self, details: &Details) {
        self.preamble.take_if(|preamble| !details.may_read(preamble.readers.as_deref()));
        let barred = self.private.extract_if(.., |(_, readers)| !details.may_read(Some(readers)));
        let barred: Vec<_> = barred.collect();
        let barred: Vec<_> = barred.iter().map(|(what, _)| what).collect();
        self.inbox.iter_mut().for_each(|input| blank_input(&mut input.text, &barred));
        self.open
            .iter_mut()
            .flat_map(|(_, result)| result)
            .for_each(|it| blank_result(it, &barred));
        self.history.items_mut().iter_mut().for_each(|item| blank_item(item, &barred));
    }

    /// The size of the next prompt, given the size of the part that every prompt has.
    pub(crate) fn tokens(&self, fixed_bytes: usize) -> u64 {
        let preamble = self.preamble.as_ref().map_or(0, |preamble| preamble.text.len());
        let (counted, bytes_then) = self.counted;
        tokens_in(fixed_bytes + preamble + self.bytes)
            .max(counted + tokens_in(self.bytes.saturating_sub(bytes_then)))
    }

    /// How many old items must go for the rest to fit in `bytes`, or come as near as they can.
    /// The newest item stays, and no call is parted from its result.
    pub(crate) fn cut_to(&self, bytes: usize) -> usize {
        let (mut kept, mut cut) = (0, None);
        for (at, item) in self.history.items().iter().enumerate().rev() {
            kept += size_of_item(item);
            if kept > bytes && cut.is_some() {
                break;
            }
            if !matches!(item, Item::Results(_)) {
                cut = Some(at);
            }
        }
        cut.unwrap_or(0)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    fn push(&mut self, item: Item) {
        self.bytes += size_of_item(&item);
        self.history.push(item);
    }
}

fn blank_item(item: &mut Item, barred: &[&Private]) {
    match item {
        _ if barred.is_empty() => {}
        Item::User(text) => blank_input(text, barred),
        Item::Results(results) => {
            Arc::make_mut(results).iter_mut().for_each(|it| blank_result(it, barred))
        }
        Item::Assistant(_) => {}
    }
}

fn blank_input(text: &mut Arc<str>, barred: &[&Private]) {
    if barred.iter().any(|it| matches!(it, Private::Input(input) if input == text)) {
        *text = WITHHELD.into();
    }
}

fn blank_result(result: &mut ToolResult, barred: &[&Private]) {
    if barred.iter().any(|it| matches!(it, Private::Result(id) if *id == result.call_id)) {
        result.content = WITHHELD.into();
        result.citations.clear();
    }
}

/// Those of `allowed` who are also among `readers`, where `None` is everyone.
pub(crate) fn narrowed(
    readers: Option<&[ParticipantId]>,
    allowed: &[ParticipantId],
) -> Vec<ParticipantId> {
    let is_reader = |id: &&ParticipantId| readers.is_none_or(|readers| readers.contains(id));
    allowed.iter().filter(is_reader).cloned().collect()
}

pub(crate) fn size_of_item(item: &Item) -> usize {
    match item {
        Item::User(text) => text.len(),
        Item::Assistant(output) => {
            let calls = output.calls.iter().map(|call| call.name.len() + call.arguments.len());
            output.text.len() + calls.sum::<usize>()
        }
        Item::Results(results) => results.iter().map(|result| result.content.len()).sum(),
    }
}
