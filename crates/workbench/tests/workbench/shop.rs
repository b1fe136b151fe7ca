//! An agent with a read, a write and one document, and ways to run it.

use std::{num::NonZero, sync::Arc};

use async_trait::async_trait;
use kernel::{
    Caller, Content, Display, Harness, Incoming, ParticipantId, Ports, Settings, Snapshot, State,
    TaskId, Wait,
    ports::{Collection, Effect, Knowledge, KnowledgeError, Passage},
    testing::{MemoryStore, ScriptedModel, ScriptedTools, call, tokio_clock},
};
use serde_json::{Value, json};
use workbench::{Options, Profile, ProfileResult, Recording, SuiteFile, evaluate};

pub(crate) struct Shop {
    pub model: Arc<ScriptedModel>,
    pub tools: Arc<ScriptedTools>,
    pub profile: Profile,
}

impl Shop {
    pub(crate) fn new() -> Self {
        let (model, tools) =
            (Arc::new(ScriptedModel::default()), Arc::new(ScriptedTools::default()));
        let takes = |key: &str| json!({ "type": "object", "properties": { key: { "type": "string" } }, "required": [key] });
        tools.add("shop__orders", Effect::Read, takes("city"), |arguments| async move {
            json!([{ "order": 7, "city": arguments["city"], "note": null }])
        });
        tools.add("shop__refund", Effect::Write, takes("reason"), |_| async {
            json!({ "id": "R-1" })
        });
        let instructions = "Be brief.\n\nPrices are in euros.".into();
        let settings = Settings { instructions, ..Settings::default() };
        let mut profile = Profile::new("shop", settings, model.clone());
        profile.tools = Some(tools.clone());
        profile.knowledge = Some(Arc::new(Terms));
        Self { model, tools, profile }
    }

    pub(crate) fn will_call(&self, tool: &str, arguments: Value) -> &Self {
        self.model.next_round().call([call(tool, arguments)]);
        self
    }

    pub(crate) fn will_say(&self, text: &str) -> &Self {
        self.model.next_round().say(text);
        self
    }

    pub(crate) async fn run(&self, suite: &str, live: bool) -> ProfileResult {
        let suite: SuiteFile<()> = toml::from_str(suite).unwrap();
        let options = Options { live, jobs: NonZero::new(4).unwrap() };
        evaluate(&self.profile, &suite.cases, options, |_| {}).await
    }

    /// What is wrong with a case of these turns.
    pub(crate) async fn faults(&self, turns: &str) -> Vec<String> {
        let result =
            self.run(&format!("[[case]]\nname = 'A'\n[[case.turn]]\n{turns}"), false).await;
        result.cases[0].faults().collect()
    }

    /// The shop in production, where writes run.
    pub(crate) fn open(&self) -> Visit {
        Visit { harness: Harness::start(self.profile.settings.clone(), self.ports()), task: None }
    }

    pub(crate) fn ports(&self) -> Ports {
        Ports {
            tools: self.profile.tools.clone(),
            knowledge: self.profile.knowledge.clone(),
            clock: tokio_clock(),
            ..Ports::new(Arc::new(MemoryStore::default()), self.model.clone())
        }
    }
}

pub(crate) struct Visit {
    pub harness: Harness,
    pub task: Option<TaskId>,
}

impl Visit {
    pub(crate) async fn send(&mut self, content: Content, wait: Wait) -> Snapshot {
        let incoming = Incoming::new(Caller::person("buyer"), self.task, content);
        let incoming = Incoming { display: Display::Rich, ..incoming };
        let task = self.harness.send(incoming, wait).await.unwrap();
        self.task = Some(task.id);
        task
    }

    pub(crate) async fn say(&mut self, text: &str) -> Snapshot {
        self.send(Content::Text(text.into()), Wait::AtRest).await
    }

    /// Presses Confirm on the newest proposal, as a renderer does.
    pub(crate) async fn confirm(&mut self, edits: Value) {
        let task = self.until(State::AwaitingConfirmation).await;
        let proposal = task.proposals.last().unwrap();
        let messages = proposal.card(true);
        let mut card = a2ui::Surface::create(&messages[0]).unwrap();
        messages.iter().for_each(|message| card.apply(message).unwrap());
        let confirms =
            |it: &&a2ui::Component| it.get("action")["event"]["name"] == "harness.confirm";
        let action = json!({
            "name": "harness.confirm",
            "surfaceId": card.id(),
            "sourceComponentId": card.components().find(confirms).unwrap().id,
            "timestamp": "2026-01-01T00:00:00Z",
            "context": { "token": proposal.token, "arguments": edits },
        });
        self.send(Content::Action(serde_json::from_value(action).unwrap(), None), Wait::AtRest)
            .await;
    }

    /// With a paused clock, a sleep ends only when all other work has.
    pub(crate) async fn until(&self, state: State) -> Snapshot {
        tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        let task = self.harness.peek(None, self.task.unwrap()).await.unwrap();
        assert_eq!(task.status.state, state);
        task
    }

    pub(crate) async fn recording(&self) -> Recording {
        Recording::load(&*self.harness.ports().store, self.task.unwrap()).await.unwrap()
    }
}

/// Search, a read, a card, a write with an edit, a command and a question.
pub(crate) async fn long_visit(shop: &Shop) -> Visit {
    let mut visit = shop.open();
    shop.will_call("search_knowledge", json!({ "query": "returns" })).will_say("30 days [1].");
    visit.say("How long can I \"return\" it?\nIt's new.").await;
    shop.will_call("shop__orders", json!({ "town": "Oslo" }))
        .will_call("shop__orders", json!({ "city": "Oslo", "since": null }))
        .will_call("show", json!({ "view": "table", "source": "r1" }))
        .will_say("One order.");
    visit.say("My orders?").await;
    shop.will_call("shop__refund", json!({ "reason": "Dent" })).will_say("Refunded as R-1.");
    visit.say("Refund it").await;
    visit.confirm(json!({ "reason": "Deep dent" })).await;
    visit.say("/shop__orders city=Ghent").await;
    shop.will_call("ask_participant", json!({ "question": "More?", "options": ["Yes", "No"] }));
    visit.say("Thanks").await;
    visit
}

/// A sub-task proposes a write, which is confirmed on its parent.
pub(crate) async fn delegated_visit(shop: &Shop) -> Visit {
    shop.model.otherwise(|request, round| {
        let is_child = format!("{:?}", request.history[0]).contains("Refund order 7");
        match (is_child, request.history.len()) {
            (false, 1) => round.call([call(
                "spawn_subtask",
                json!({ "name": "Refund", "goal": "Refund order 7" }),
            )]),
            (false, 3) => round.say("I have started it."),
            (false, _) => round.say("It is refunded."),
            (true, 1) => round.call([call("shop__refund", json!({ "reason": "Late" }))]),
            (true, _) => round.say("Done."),
        }
    });
    let mut visit = shop.open();
    visit.say("Sort it out").await;
    visit.confirm(json!({})).await;
    visit.until(State::AwaitingMessage).await;
    visit
}

struct Terms;

#[async_trait]
impl Knowledge for Terms {
    async fn search(
        &self,
        _: &str,
        _: usize,
        to: &[ParticipantId],
    ) -> Result<Vec<Passage>, KnowledgeError> {
        Ok(vec![self.read("help/returns.md", to).await?])
    }

    async fn collections(&self, _: &[ParticipantId]) -> Result<Vec<Collection>, KnowledgeError> {
        Ok(vec![Collection { name: "help".into(), documents: Vec::new(), readers: None }])
    }

    async fn read(&self, source: &str, _: &[ParticipantId]) -> Result<Passage, KnowledgeError> {
        let text = "You have 30 days. ".repeat(if source == "long" { 2_000 } else { 1 });
        Ok(Passage { source: source.into(), title: "Returns".into(), text, readers: None })
    }
}
