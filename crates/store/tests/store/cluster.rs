//! Two kernels on one database, as the nodes of one agent.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::StreamExt;
use kernel::{
    Caller, Content, Entry, Harness, Incoming, Ports, Refusal, Settings, Snapshot, State, TaskId,
    Update, Verdict, Wait, Watch,
    ports::{Effect, ModelEvent, Signal},
    testing::{Feeder, ScriptedModel, ScriptedTools, call},
};
use serde_json::json;
use tokio::sync::Semaphore;

use crate::scene::{Database, Handle, join, replies, soon, until};

struct Node {
    harness: Harness,
    model: Arc<ScriptedModel>,
    tools: Arc<ScriptedTools>,
    /// A call of the write `file` takes a permit to finish.
    writes: Arc<Semaphore>,
}

impl Node {
    fn on(store: Handle) -> Self {
        let (model, tools) =
            (Arc::new(ScriptedModel::default()), Arc::new(ScriptedTools::default()));
        let (writes, mut ports) = (Arc::new(Semaphore::new(0)), Ports::on(store, model.clone()));
        let permits = writes.clone();
        tools.add("file", Effect::Write, json!({ "type": "object" }), move |_| {
            let permit = permits.clone().acquire_owned();
            async { json!(permit.await.is_ok()) }
        });
        ports.tools = Some(tools.clone());
        Self { harness: Harness::start(Settings::default(), ports), model, tools, writes }
    }

    async fn send(
        &self,
        task: Option<TaskId>,
        content: Content,
        wait: Wait,
    ) -> Result<Snapshot, Refusal> {
        soon(self.harness.send(Incoming::new(alice(), task, content), wait)).await
    }

    /// A new task whose first round runs here, and has written `text`.
    async fn begin(&self, text: &str) -> (TaskId, Feeder) {
        let round = self.model.next_round();
        round.write(text);
        let task = self.send(None, words("Hello."), Wait::Stored).await.unwrap().id;
        until(async || replies(&self.get(task).await) == [text]).await;
        (task, round)
    }

    async fn get(&self, task: TaskId) -> Snapshot {
        self.harness.get(None, task).await.unwrap()
    }

    async fn watch(&self, task: TaskId) -> Watcher {
        let (snapshot, watch) = self.harness.subscribe(&alice().id, task).await.unwrap();
        let replies = snapshot.entries.iter().filter_map(|entry| match entry {
            Entry::Reply { number, text } => Some((*number, text.to_string())),
            _ => None,
        });
        Watcher {
            watch,
            replies: replies.collect(),
            cards: Vec::new(),
            state: snapshot.status.state,
        }
    }
}

struct Watcher {
    watch: Watch,
    replies: BTreeMap<u32, String>,
    cards: Vec<a2ui::Message>,
    state: State,
}

impl Watcher {
    async fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            for update in &soon(self.watch.next()).await.unwrap().unwrap().updates {
                match update {
                    Update::Status { status, .. } => self.state = status.state,
                    Update::Card { messages, .. } => self.cards.extend(messages.iter().cloned()),
                    Update::Reply { number, text, append, .. } => {
                        let reply = self.replies.entry(*number).or_default();
                        reply.replace_range(if *append { reply.len() } else { 0 }.., text);
                    }
                }
            }
        }
    }

    async fn sees(&mut self, state: State, replies: &[&str]) {
        self.until(|it| it.state == state && it.replies.values().eq(replies)).await;
    }
}

fn alice() -> Caller {
    Caller::person("alice")
}

fn words(text: &str) -> Content {
    Content::Text(text.into())
}

async fn two_nodes() -> (Database, Node, Node) {
    let database = Database::new();
    let (a, b) = tokio::join!(database.join(), database.join());
    (database, Node::on(a), Node::on(b))
}

#[tokio::test]
async fn a_far_watcher_gets_a_long_prefix_then_tokens_and_restarts() {
    let (_database, a, b) = two_nodes().await;
    let prefix = "計画 \"👩‍🔬\"\0\n".repeat(3_000);
    let (task, round) = a.begin(&prefix).await;

    let mut watcher = b.watch(task).await;
    watcher.sees(State::Working, &[&prefix]).await;
    assert_eq!(replies(&b.get(task).await), [&prefix]);
    round.write("!");
    watcher.sees(State::Working, &[&format!("{prefix}!")]).await;
    round.emit(ModelEvent::Restarted);
    round.write("Ag");
    watcher.sees(State::Working, &["Ag"]).await;
    round.say("ain.");
    watcher.sees(State::AwaitingMessage, &["Again."]).await;
}

#[tokio::test]
async fn a_far_watcher_sees_a_card_while_it_is_written() {
    let (_database, a, b) = two_nodes().await;
    let (task, round) = a.begin("Look.").await;
    let (mut near, mut far) = (a.watch(task).await, b.watch(task).await);

    let delta = r#"{"messages":[{"version":"v0.9","createSurface":{"surfaceId":"note"}},
        {"version":"v0.9","updateComponents":{"surfaceId":"note","components":[
        {"id":"root","component":"Text","text":"Early"},"#;
    round.emit(ModelEvent::Arguments { index: 0, name: "emit_ui".into(), delta: delta.into() });

    near.until(|it| json!(it.cards).to_string().contains("Early")).await;
    far.until(|it| it.cards == near.cards).await;
}

#[tokio::test]
async fn tokens_stay_on_their_node_while_no_other_watches() {
    let (database, a, _b) = two_nodes().await;
    let listener = database.join().await;
    let (task, round) = a.begin("Only ").await;
    let mut watcher = a.watch(task).await;

    round.write("here.");
    watcher.sees(State::Working, &["Only here."]).await;
    a.harness.ports().store.cluster().unwrap().whisper(task, "the end".into());

    let mut signal = Signal::Moved(task);
    while signal == Signal::Moved(task) {
        signal = soon(listener.cluster().unwrap().signal()).await;
    }
    assert_eq!(signal, Signal::Whisper(task, "the end".into()));
}

#[tokio::test]
async fn a_message_to_another_node_is_answered_by_the_owner() {
    let (_database, a, b) = two_nodes().await;
    let (task, round) = a.begin("One").await;
    a.model.next_round().say("Two.");

    let version = a.get(task).await.version;
    let (answered, ()) = tokio::join!(b.send(Some(task), words("And?"), Wait::AtRest), async {
        until(async || a.get(task).await.version > version).await;
        round.say(".");
    });

    assert_eq!(replies(&answered.unwrap()), ["One.", "Two."]);
    assert_eq!(b.model.requests().len(), 0);
}

#[tokio::test]
async fn a_cancel_on_another_node_stops_the_round_and_keeps_its_text() {
    let (_database, a, b) = two_nodes().await;
    let (task, _round) = a.begin("Half a").await;

    let canceled = soon(b.harness.cancel(&alice(), task)).await.unwrap();

    assert_eq!((canceled.status.state, replies(&canceled)), (State::Canceled, vec!["Half a"]));
}

#[tokio::test]
async fn a_node_that_stops_hands_its_turn_over_and_watchers_start_the_reply_again() {
    let (_database, a, b) = two_nodes().await;
    let (task, _round) = a.begin("On Mon").await;
    let mut watcher = b.watch(task).await;
    watcher.sees(State::Working, &["On Mon"]).await;
    let round = b.model.next_round();
    round.write("On Tue");

    a.harness.shut_down(Duration::from_secs(60)).await;

    watcher.sees(State::Working, &["On Tue"]).await;
    round.say("sday.");
    watcher.sees(State::AwaitingMessage, &["On Tuesday."]).await;
}

#[tokio::test]
async fn a_write_whose_node_loses_its_lease_is_unknown_and_never_runs_again() {
    let (database, a, b) = two_nodes().await;
    for node in [&a, &b] {
        node.model.otherwise(|_, round| round.say("Noted."));
    }
    b.model.next_round().call([call("file", json!({}))]);
    let proposed = b.send(None, words("File it."), Wait::AtRest).await.unwrap();
    let verdict = Verdict { proposal: proposed.proposals[0].id, approved: true, edits: None };
    a.send(Some(proposed.id), Content::Verdicts(vec![verdict]), Wait::Stored).await.unwrap();
    until(async || a.tools.calls("file").len() == 1).await;

    database.sql(&format!("DELETE FROM nodes WHERE id = '{}'", a.harness.ports().store.node()));

    until(async || b.get(proposed.id).await.status.state == State::AwaitingMessage).await;
    a.writes.add_permits(1);
    let task = a.send(Some(proposed.id), words("Well?"), Wait::AtRest).await.unwrap();
    assert_eq!(task.proposals[0].stage, kernel::Stage::Unknown);
    assert_eq!((a.tools.calls("file").len(), b.tools.calls("file").len()), (1, 0));
}

#[tokio::test]
async fn a_lone_node_that_loses_its_lease_runs_its_round_again() {
    let database = Database::new();
    let node = Node::on(database.join().await);
    let (task, round) = node.begin("First").await;
    let mut watcher = node.watch(task).await;
    node.model.next_round().say("Second.");

    database.sql("DELETE FROM nodes");
    round.say(" try.");

    watcher.sees(State::AwaitingMessage, &["Second."]).await;
}

#[tokio::test]
async fn a_node_that_was_cut_off_catches_up_on_commits_and_tokens() {
    let database = Database::new();
    let (a, url, role) =
        (Node::on(database.join().await), database.url_of_new_role(), database.name());
    database.sql(&format!("ALTER ROLE {role} SUPERUSER"));
    let b = Node::on(join(&url).await);
    let (task, round) = a.begin("One").await;
    let mut watcher = b.watch(task).await;
    watcher.sees(State::Working, &["One"]).await;

    database.sql(&format!("ALTER ROLE {role} NOLOGIN"));
    database.sql(&format!(
        "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE usename = '{role}'"
    ));
    round.say(".");
    until(async || a.get(task).await.status.state == State::AwaitingMessage).await;
    let round = a.model.next_round();
    round.write("Tw");
    a.send(Some(task), words("And?"), Wait::Stored).await.unwrap();
    assert!(matches!(b.harness.get(None, task).await, Err(Refusal::Store(_))));
    database.sql(&format!("ALTER ROLE {role} LOGIN"));

    watcher.sees(State::Working, &["One.", "Tw"]).await;
    round.say("o.");
    watcher.sees(State::AwaitingMessage, &["One.", "Two."]).await;
}

#[tokio::test]
async fn reads_and_refusals_never_rest_on_an_old_state() {
    let (database, a, b) = two_nodes().await;
    let (task, round) = a.begin("Hi").await;
    round.say(".");
    let mut watcher = b.watch(task).await;
    watcher.sees(State::AwaitingMessage, &["Hi."]).await;
    // From here on b keeps the task in memory for its watcher, and hears nothing of it.
    database.sql("CREATE OR REPLACE FUNCTION announce(origin uuid, moved uuid[]) RETURNS void LANGUAGE sql AS ''");

    a.model.next_round().call([call("file", json!({}))]);
    let proposal =
        a.send(Some(task), words("File it."), Wait::AtRest).await.unwrap().proposals[0].id;
    b.model.next_round().say("Dropped.");
    let verdict = Verdict { proposal, approved: false, edits: None };
    b.send(Some(task), Content::Verdicts(vec![verdict]), Wait::AtRest).await.unwrap();

    a.model.otherwise(|_, round| round.say("Bye."));
    let latest = a.send(Some(task), words("Thanks."), Wait::AtRest).await.unwrap();
    assert_eq!(b.get(task).await.version, latest.version);
}

#[tokio::test]
async fn a_purge_by_the_operator_ends_a_watch() {
    let (database, a, b) = two_nodes().await;
    let (task, round) = a.begin("Hi").await;
    round.say(".");
    let mut watcher = b.watch(task).await;
    watcher.sees(State::AwaitingMessage, &["Hi."]).await;

    kernel::records::purge(&*database.join().await, task).await.unwrap();

    assert!(matches!(soon(watcher.watch.next()).await, Some(Err(Refusal::NotFound))));
}

#[tokio::test]
async fn on_sqlite_too_a_purged_task_cannot_be_read_while_it_is_watched() {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("sqlite:{}/harness.db", folder.path().display());
    let node = Node::on(join(&url).await);
    let (task, round) = node.begin("Hi").await;
    round.say(".");
    let mut watcher = node.watch(task).await;
    watcher.sees(State::AwaitingMessage, &["Hi."]).await;

    kernel::records::purge(&*join(&url).await, task).await.unwrap();

    assert_eq!(node.harness.get(None, task).await, Err(Refusal::NotFound));
    assert!(matches!(soon(watcher.watch.next()).await, Some(Err(Refusal::NotFound))));
}
