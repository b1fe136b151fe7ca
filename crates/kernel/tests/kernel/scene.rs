//! The usual cast of a test: an agent with a read and a write, a scripted model, and alice.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use kernel::{
    Body, Caller, Content, Entry, FailureCode, Harness, Incoming, Ports, Proposal, Refusal,
    Settings, Snapshot, TaskId, Update, Wait, Watch,
    ports::{Effect, Item, ModelRequest},
    testing::{MemoryStore, ScriptedModel, ScriptedTools, call, fault_in, tokio_clock},
};
use serde_json::{Value, json};

pub(crate) struct Scene {
    pub harness: Harness,
    pub store: Arc<MemoryStore>,
    pub model: Arc<ScriptedModel>,
    pub tools: Arc<ScriptedTools>,
}

pub(crate) fn alice() -> Caller {
    Caller::person("alice")
}

pub(crate) fn text(task: Option<TaskId>, text: &str) -> Incoming {
    Incoming::new(alice(), task, Content::Text(text.into()))
}

impl Scene {
    pub(crate) fn new() -> Self {
        Self::with(|_, _| {})
    }

    /// `lookup` and `file` take as many seconds as their argument `seconds` says.
    pub(crate) fn with(adjust: impl FnOnce(&mut Settings, &mut Ports)) -> Self {
        let (store, model) = (Arc::new(MemoryStore::default()), Arc::new(ScriptedModel::default()));
        let tools = Arc::new(ScriptedTools::default());
        let schema = json!({
            "type": "object",
            "properties": { "title": { "type": "string" }, "seconds": { "type": "integer" } },
            "additionalProperties": false,
        });
        for (name, effect) in [("lookup", Effect::Read), ("file", Effect::Write)] {
            tools.add(name, effect, schema.clone(), async |arguments| {
                pass(arguments.get("seconds").and_then(Value::as_u64).unwrap_or(0)).await;
                json!({ "reference": "T-1", "title": arguments.get("title") })
            });
        }
        let mut settings = Settings::default();
        let mut ports = Ports::new(store.clone(), model.clone());
        ports.tools = Some(tools.clone());
        ports.clock = tokio_clock();
        adjust(&mut settings, &mut ports);
        Self { harness: Harness::start(settings, ports), store, model, tools }
    }

    /// Ends the process as `kill -9` does, and starts another on the same store.
    pub(crate) async fn crash(&mut self) {
        self.store = Arc::new(self.store.restarted());
        self.harness.shut_down(Duration::ZERO).await;
        let (store, ports) = (self.store.clone(), self.harness.ports().clone());
        let ports = Ports { store: store.clone(), allowances: store, ..ports };
        self.harness = Harness::start(self.harness.settings().clone(), ports);
    }

    pub(crate) async fn send(&self, incoming: Incoming) -> Result<Snapshot, Refusal> {
        self.harness.send(incoming, Wait::AtRest).await
    }

    pub(crate) async fn start(&self, first: &str) -> Snapshot {
        self.send(text(None, first)).await.expect("a first message is accepted")
    }

    pub(crate) async fn say(&self, task: TaskId, words: &str) -> Snapshot {
        self.send(text(Some(task), words)).await.expect("the message is accepted")
    }

    /// Sends a message, and lets the task get as far as it can without time passing.
    pub(crate) async fn post(&self, incoming: Incoming) -> TaskId {
        let task =
            self.harness.send(incoming, Wait::Stored).await.expect("the message is accepted");
        settle().await;
        task.id
    }

    pub(crate) async fn get(&self, task: TaskId) -> Snapshot {
        settle().await;
        self.harness.get(None, task).await.expect("the task exists")
    }

    pub(crate) fn will_say(&self, words: &str) {
        self.model.next_round().say(words);
    }

    pub(crate) fn will_call(&self, name: &str, arguments: Value) {
        self.model.next_round().call([call(name, arguments)]);
    }

    /// A new task that is waiting for the confirmation of one write.
    pub(crate) async fn propose(&self, arguments: Value) -> (TaskId, Arc<Proposal>) {
        self.will_call("file", arguments);
        let task = self.start("File it.").await;
        (task.id, task.proposals[0].clone())
    }

    pub(crate) fn last_request(&self) -> ModelRequest {
        self.model.requests().pop().expect("the model has been called")
    }

    /// The newest results that the model has been given.
    pub(crate) fn results(&self) -> Vec<String> {
        let results = self.last_request().items().rev().find_map(|item| match item {
            Item::Results(results) => Some(results.clone()),
            _ => None,
        });
        results.unwrap_or_default().iter().map(|result| result.content.to_string()).collect()
    }

    /// All that the model was last given.
    pub(crate) fn prompt(&self) -> String {
        format!("{:?}", self.last_request().items().collect::<Vec<_>>())
    }
}

/// Whatever else a test is about, no request in it may be one that a provider would refuse.
impl Drop for Scene {
    fn drop(&mut self) {
        for request in self.model.requests().iter().filter(|_| !std::thread::panicking()) {
            assert_eq!(fault_in(request), None, "{:#?}", request.history);
        }
    }
}

/// The paused clock moves only when nothing else can, so this returns once all is quiet.
pub(crate) async fn settle() {
    tokio::time::sleep(Duration::from_millis(1)).await;
}

pub(crate) async fn pass(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}

/// A press on the button of `surface` that declares the event `name`.
pub(crate) fn press(task: &Snapshot, surface: &str, name: &str, context: Value) -> Incoming {
    let card = card(task, surface);
    let components =
        card.iter().filter_map(|message| message["updateComponents"]["components"].as_array());
    let button =
        components.flatten().find(|component| component["action"]["event"]["name"] == name);
    let source = button.map_or("gone", |button| button["id"].as_str().unwrap_or_default());
    let action = json!({ "version": "v0.9", "action": {
        "name": name, "surfaceId": surface, "sourceComponentId": source,
        "timestamp": "2027-01-01T00:00:00Z", "context": context,
    } });
    let Ok(Some(a2ui::ClientMessage::Action(action))) =
        a2ui::ClientMessage::parse_all(&action).map(|mut all| all.pop())
    else {
        panic!("{action} is no action")
    };
    Incoming::new(alice(), Some(task.id), Content::Action(action.into(), None))
}

pub(crate) fn confirm(task: &Snapshot, proposal: &Proposal) -> Incoming {
    press(task, &proposal.surface_id(), "harness.confirm", json!({ "token": proposal.token }))
}

/// The messages that draw a card as it stands; none if there is no such card.
pub(crate) fn card(task: &Snapshot, id: &str) -> Vec<Value> {
    let cards = task.entries.iter().filter_map(|entry| match entry {
        Entry::Card(card) if card.id() == id => Some(card.to_messages()),
        _ => None,
    });
    cards.flatten().map(|message| json!(message)).collect()
}

/// A line for each entry, without the closing messages that repeat a reply.
pub(crate) fn transcript(task: &Snapshot) -> Vec<String> {
    let lines = task.entries.iter().filter_map(|entry| match entry {
        Entry::Reply { text, .. } => Some(format!("agent: {text}")),
        Entry::Card(card) => Some(format!("card: {}", card.id().split('-').next()?)),
        Entry::Message(message) => match &message.body {
            Body::Text { from, text } => Some(format!("{from}: {text}")),
            Body::Action { from, action, .. } => Some(format!("{from} pressed {}", action.name)),
            Body::Notice { text, .. } => Some(format!("notice: {text}")),
            Body::Answer { .. } => None,
        },
    });
    lines.collect()
}

pub(crate) fn answer(task: &Snapshot) -> &str {
    task.status.message.as_ref().and_then(|message| message.text()).map_or("", |text| text)
}

pub(crate) fn failure(task: &Snapshot) -> Option<FailureCode> {
    match task.status.message.as_ref()?.body {
        Body::Notice { error, .. } => error,
        _ => None,
    }
}

/// Reads a watch to its end.
pub(crate) async fn updates(mut watch: Watch) -> Result<Vec<Update>, Refusal> {
    let mut updates = Vec::new();
    while let Some(burst) = watch.next().await {
        updates.extend(burst?.updates.iter().cloned());
    }
    Ok(updates)
}
