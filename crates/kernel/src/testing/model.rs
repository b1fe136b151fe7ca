//! A model that says what it is told to, and remembers what it was asked.

use std::{
    collections::{HashSet, VecDeque},
    sync::atomic::{AtomicU64, Ordering},
};

use futures::{StreamExt, channel::mpsc};
use parking_lot::Mutex;
use serde_json::Value;

use crate::ports::{
    Completion, Item, Model, ModelError, ModelErrorKind, ModelEvent, ModelIdentity, ModelRequest,
    ModelStream, ToolCall,
};

type Script = Box<dyn FnMut(&ModelRequest, Feeder) + Send>;

/// Each round is played from the queue, or by the fallback when that is empty.
pub struct ScriptedModel {
    identity: ModelIdentity,
    queue: Mutex<VecDeque<ModelStream>>,
    fallback: Mutex<Script>,
    requests: Mutex<Vec<ModelRequest>>,
}

/// The writing end of one round. Dropping it unfinished breaks the round off.
pub struct Feeder(mpsc::UnboundedSender<Result<ModelEvent, ModelError>>);

impl Default for ScriptedModel {
    fn default() -> Self {
        Self {
            identity: ModelIdentity { provider: "scripted".into(), name: "scripted".into() },
            queue: Mutex::default(),
            fallback: Mutex::new(Box::new(|_, round| round.say("OK."))),
            requests: Mutex::default(),
        }
    }
}

impl ScriptedModel {
    /// Queues a round, to be written now or while it runs.
    pub fn next_round(&self) -> Feeder {
        let (sender, events) = mpsc::unbounded();
        self.queue.lock().push_back(events.boxed());
        Feeder(sender)
    }

    pub fn otherwise(&self, script: impl FnMut(&ModelRequest, Feeder) + Send + 'static) {
        *self.fallback.lock() = Box::new(script);
    }

    pub fn requests(&self) -> Vec<ModelRequest> {
        self.requests.lock().clone()
    }
}

impl Model for ScriptedModel {
    fn identity(&self) -> &ModelIdentity {
        &self.identity
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        let queued = self.queue.lock().pop_front();
        let events = queued.unwrap_or_else(|| {
            let (sender, events) = mpsc::unbounded();
            self.fallback.lock()(&request, Feeder(sender));
            events.boxed()
        });
        self.requests.lock().push(request);
        events
    }
}

impl Feeder {
    pub fn emit(&self, event: ModelEvent) {
        let _ = self.0.unbounded_send(Ok(event));
    }

    pub fn write(&self, text: &str) {
        self.emit(ModelEvent::Text(text.into()));
    }

    pub fn say(self, text: &str) {
        self.write(text);
        self.finish(Completion::default());
    }

    pub fn call(self, calls: impl IntoIterator<Item = ToolCall>) {
        self.finish(Completion { calls: calls.into_iter().collect(), ..Completion::default() });
    }

    pub fn finish(self, completion: Completion) {
        self.emit(ModelEvent::Finished(completion));
    }

    pub fn fail(self, kind: ModelErrorKind, message: &str) {
        let _ = self.0.unbounded_send(Err(ModelError { kind, message: message.into() }));
    }
}

/// A call with an id that no other has.
pub fn call(name: &str, arguments: Value) -> ToolCall {
    static CALLS: AtomicU64 = AtomicU64::new(1);
    let id = format!("call-{}", CALLS.fetch_add(1, Ordering::Relaxed));
    ToolCall { id, name: name.into(), arguments: arguments.to_string() }
}

/// The promise of [`ModelRequest`] that `request` breaks, for which a provider would refuse it.
pub fn fault_in(request: &ModelRequest) -> Option<&'static str> {
    let items: Vec<_> = request.items().collect();
    if !matches!(items.first(), Some(Item::User(_))) {
        return Some("it does not start with a user's item");
    }
    let mut ids = HashSet::new();
    let mut open: &[ToolCall] = &[];
    for item in &items {
        let answered: Vec<_> = match item {
            Item::Results(results) if results.is_empty() => return Some("there are no results"),
            Item::Results(results) => results.iter().map(|result| &result.call_id).collect(),
            Item::User(_) | Item::Assistant(_) => Vec::new(),
        };
        if !open.iter().map(|call| &call.id).eq(answered) {
            return Some("results do not match the calls before them");
        }
        open = &[];
        if let Item::Assistant(output) = item {
            if output.text.trim().is_empty() && output.calls.is_empty() {
                return Some("an assistant's item is empty");
            }
            if !output.calls.iter().all(|call| ids.insert(&call.id)) {
                return Some("two calls share an id");
            }
            open = &output.calls;
        }
    }
    matches!(items.last(), Some(Item::Assistant(_))).then_some("it ends with the assistant's item")
}
