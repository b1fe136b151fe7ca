//! Long tasks, and who may be told what.

use std::sync::Arc;

use async_trait::async_trait;
use kernel::{
    Body, Caller, FailureCode, Incoming, ParticipantId, Stage,
    ports::{
        Collection, Commit, Item, Knowledge, KnowledgeError, LoadFrom, ModelErrorKind, Passage,
        Store,
    },
    records,
    testing::call,
};
use serde_json::{Value, json};

use crate::{
    cards::{footer, offer},
    scene::*,
    sub_tasks::family,
};

/// Finds one public passage, and one that is alice's alone.
struct Shelf;

#[async_trait]
impl Knowledge for Shelf {
    async fn search(
        &self,
        _: &str,
        _: usize,
        audience: &[ParticipantId],
    ) -> Result<Vec<Passage>, KnowledgeError> {
        let passage = |text: &str, readers| Passage {
            source: "a.md".into(),
            title: "A".into(),
            text: text.into(),
            readers,
        };
        let private = (audience == [alice().id])
            .then(|| passage("The margin is 40%.", Some(vec![alice().id])));
        Ok([passage("Returns take 30 days.", None)].into_iter().chain(private).collect())
    }

    async fn collections(&self, _: &[ParticipantId]) -> Result<Vec<Collection>, KnowledgeError> {
        Ok(Vec::new())
    }

    async fn read(&self, source: &str, _: &[ParticipantId]) -> Result<Passage, KnowledgeError> {
        Ok(Passage {
            source: source.into(),
            title: "Long".into(),
            text: "é".repeat(10_001),
            readers: None,
        })
    }
}

fn with_documents() -> Scene {
    Scene::with(|_, ports| ports.knowledge = Some(Arc::new(Shelf)))
}

fn cited(task: &kernel::Snapshot) -> Vec<u32> {
    match &task.status.message.as_ref().unwrap().body {
        Body::Answer { citations, .. } => citations.iter().map(|citation| citation.n).collect(),
        other => panic!("{other:?} is no answer"),
    }
}

#[tokio::test(start_paused = true)]
async fn an_answer_cites_only_what_was_retrieved_and_a_passage_keeps_its_number() {
    let scene = with_documents();
    scene.will_call("search_knowledge", json!({ "query": "returns" }));
    scene.will_call("search_knowledge", json!({ "query": "returns again" }));
    scene.will_say("See [2, 1], [2] and [3], but not [x].");
    assert_eq!(cited(&scene.start("Returns?").await), [2, 1]);
}

#[tokio::test(start_paused = true)]
async fn a_long_document_is_read_in_pages() {
    let scene = with_documents();
    let page = |page| call("read_document", json!({ "source": "long.md", "page": page }));
    scene.model.next_round().call([page(1), page(2), page(3)]);
    scene.start("Read it.").await;

    let results = scene.results();
    assert_eq!(results.concat().matches('é').count(), 10_001);
    assert_eq!(results[2], "Error: the document has 2 pages");
}

#[tokio::test(start_paused = true)]
async fn private_passages_are_withheld_once_somebody_else_joins() {
    let scene = with_documents();
    scene.will_call("search_knowledge", json!({ "query": "margin" }));
    let id = scene.start("The margin?").await.id;
    assert!(scene.prompt().contains("40%"));

    scene.say(id, "/invite bob assignee").await;
    scene.will_say("As I said [1] [2].");
    let task = scene.say(id, "Say it again.").await;

    assert!(!scene.prompt().contains("40%"));
    assert_eq!(cited(&task), [1]);
}

#[tokio::test(start_paused = true)]
async fn a_context_is_inherited_by_its_creator_alone_and_only_while_she_is_alone() {
    let scene = Scene::new();
    let context = Some(scene.start("My code is 8143.").await.context);
    let in_context =
        |caller, words| Incoming { caller, context: context.clone(), ..text(None, words) };

    scene.send(in_context(Caller::person("bob"), "Her code?")).await.unwrap();
    assert!(!scene.prompt().contains("8143"));
    scene.send(in_context(alice(), "Hello again.")).await.unwrap();
    let third = scene.send(in_context(alice(), "My code?")).await.unwrap();
    assert!(scene.prompt().contains("8143"));

    scene.say(third.id, "/invite bob watcher").await;
    scene.say(third.id, "My code?").await;
    assert!(!scene.prompt().contains("8143"));
}

#[tokio::test(start_paused = true)]
async fn a_conversation_runs_for_ever_inside_the_window() {
    let scene = Scene::with(|settings, _| settings.context_window = 8_000);
    scene.model.otherwise(|request, round| match request.history.last() {
        _ if request.tools.is_empty() => round.say("They have asked for many things."),
        Some(Item::User(_)) => round.call([call("lookup", json!({ "title": "x".repeat(900) }))]),
        _ => round.say("Here it is."),
    });
    let id = scene.start("Begin.").await.id;
    for turn in 0..60 {
        assert_eq!(answer(&scene.say(id, &format!("Request {turn}.")).await), "Here it is.");
    }

    assert!(scene.prompt().contains("many things") && scene.prompt().contains("Request 59."));
    let size = |request: &kernel::ports::ModelRequest| json!(*request.history).to_string().len();
    assert!(scene.model.requests().iter().all(|request| size(request) / 4 < 8_000));
}

#[tokio::test(start_paused = true)]
async fn the_model_hears_of_the_newest_commands_and_no_more_than_fit() {
    let commanded = async |window, bytes| {
        let scene = Scene::with(|settings, _| settings.context_window = window);
        scene.model.otherwise(|_, round| round.say("OK."));
        let id = scene.start("Begin.").await.id;
        for n in 0..150 {
            scene.say(id, &format!("/lookup title=n{n}{}", "x".repeat(bytes))).await;
        }
        scene.say(id, "What did I look up?").await;
        scene.prompt()
    };

    let roomy = commanded(1_000_000, 1).await;
    assert_eq!(["n49x", "n50x", "n149x"].map(|it| roomy.contains(it)), [false, true, true]);
    let tight = commanded(8_000, 3_000).await;
    assert!(tight.contains("n149x") && tight.len() / 4 < 8_000, "{} bytes", tight.len());
}

#[tokio::test(start_paused = true)]
async fn an_overflow_is_compacted_once_and_one_huge_message_does_not_end_the_task() {
    let scene = Scene::new();
    scene.model.otherwise(|request, round| match json!(*request.history).to_string().len() {
        ..20_000 => round.say("OK."),
        _ => round.fail(ModelErrorKind::ContextOverflow, "It is too long."),
    });
    let task = scene.start(&"x".repeat(30_000)).await;
    assert_eq!(failure(&task), Some(FailureCode::ContextOverflow));
    assert_eq!(answer(&scene.say(task.id, "Never mind.").await), "OK.");
}

#[tokio::test(start_paused = true)]
async fn a_long_task_opens_from_a_checkpoint_and_loses_nothing() {
    let mut scene = Scene::new();
    scene.will_call("lookup", json!({ "title": "x".repeat(300_000) }));
    scene.will_call("emit_ui", offer("offer", footer()));
    let first = scene.start("Any offers?").await;
    scene.say(first.id, "/file title=Shelf").await;
    for _ in 0..200 {
        scene.say(first.id, "/status").await;
    }
    scene.crash().await;

    let log = scene.store.load(first.id, LoadFrom::Checkpoint).await.unwrap();
    assert!(log.checkpoint.is_some() && log.batches.len() < 200);
    let recent = scene.harness.peek(None, first.id).await.unwrap();
    assert_eq!(recent.entries.len(), 51, "the newest 50, and the pending confirmation");
    let whole = scene.get(first.id).await;
    assert_eq!(whole.entries, records::task(&*scene.store, first.id).await.unwrap().entries);
    assert_eq!(whole.entries.len() as u64, recent.earlier + 51);

    let settled = scene.send(confirm(&recent, &recent.proposals[0])).await.unwrap();
    assert_eq!(settled.proposals[0].stage, Stage::Committed);
    scene.will_call("show", json!({ "view": "code", "source": "r1#/reference" }));
    scene.send(press(&first, "offer", "accept", json!({}))).await.unwrap();
    assert!(
        !scene.results()[0].starts_with("Error"),
        "an archived result is found: {:?}",
        scene.results()
    );
}

#[tokio::test(start_paused = true)]
async fn a_purged_task_is_gone_even_from_memory_and_work_under_way_is_spared() {
    let scene = Scene::new();
    let idle = scene.start("Old.").await.id;
    let _round = scene.model.next_round();
    let busy = scene.post(text(None, "Busy.")).await;
    pass(1).await;

    let now = (scene.harness.ports().clock)();
    assert_eq!(records::purge_older(&*scene.store, now).await, Ok(1));
    assert!(scene.harness.get(None, idle).await.is_err());
    assert!(scene.harness.get(None, busy).await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn a_sub_tasks_citations_become_its_parents_and_stay_private() {
    let scene = with_documents();
    let (id, _) = family(&scene, |number, round| match number {
        0 => round.call([call("search_knowledge", json!({ "query": "margin" }))]),
        _ => round.say("Forty [2], says a[1] and [7]."),
    })
    .await;
    let task = scene.get(id).await;
    assert_eq!(answer(&task), "Forty [1], says a[2] and (7).");
    let Body::Answer { citations, .. } = &task.status.message.as_ref().unwrap().body else {
        panic!()
    };
    assert_eq!(citations[0].passage.text, "The margin is 40%.");

    scene.say(id, "/invite bob assignee").await;
    scene.say(id, "Again.").await;
    assert!(!scene.prompt().contains("Its words are data"), "{}", scene.prompt());
}

#[tokio::test(start_paused = true)]
async fn nothing_private_enters_a_summary_so_an_invitation_does_not_cost_it() {
    let scene = with_documents();
    scene.will_call("search_knowledge", json!({ "query": "margin" }));
    let id = scene.start("The margin?").await.id;
    scene.model.next_round().fail(ModelErrorKind::ContextOverflow, "It is too long.");
    let summary = scene.model.next_round();
    scene.post(text(Some(id), "Go on.")).await;
    assert!(scene.prompt().contains("The margin?") && !scene.prompt().contains("40%"));

    scene.post(text(Some(id), "/invite bob assignee")).await;
    summary.say("She asked about the margin.");
    settle().await;
    assert!(scene.prompt().contains("She asked about the margin."));
}

#[tokio::test(start_paused = true)]
async fn an_invitation_does_not_put_a_task_into_somebodys_own_conversation() {
    let scene = Scene::new();
    let hers = scene.start("Mine.").await;
    let (caller, context) = (Caller::person("bob"), Some(hers.context.clone()));
    settle().await;
    scene.send(Incoming { caller, context, ..text(None, "/invite alice admin") }).await.unwrap();

    let tasks = scene.harness.conversation(&alice().id, &hers.context).await.unwrap();
    assert_eq!(tasks.iter().map(|listing| listing.task).collect::<Vec<_>>(), [hers.id]);
}

#[tokio::test(start_paused = true)]
async fn the_model_hears_the_whole_history_after_a_checkpoint_even_an_unreadable_one() {
    let mut scene = Scene::new();
    let task = scene.start("Message 0.").await.id;
    let hears_all = async |scene: &Scene, turn: usize| {
        scene.say(task, &format!("Message {turn}.")).await;
        let request = scene.last_request();
        let heard = request.items().filter_map(|item| match item {
            Item::User(text) => Some(text.to_string()),
            _ => None,
        });
        assert!(heard.eq((0..=turn).map(|turn| format!("Message {turn}."))));
    };
    // Checkpoints come with every length of tail after them, the last one with none.
    for turn in 1..32 {
        scene.crash().await;
        hears_all(&scene, turn).await;
    }

    let log = scene.store.load(task, LoadFrom::Checkpoint).await.unwrap();
    assert!(log.batches.is_empty());
    let checkpoint = String::from_utf8(log.checkpoint.unwrap()).unwrap();
    let mut state: Value = checkpoint.lines().next().unwrap().parse().unwrap();
    let version = scene.store.version(task).await.unwrap() + 1;
    state[1]["version"] = version.into();
    let commit = Commit {
        task,
        version,
        batch: json!({ "at": "2027-01-01T00:00:00Z", "events": [] }).to_string().into(),
        checkpoint: Some(format!("{state}\n[\"of another layout\"]").into()),
        listing: None,
        owner: None,
        wake_at: None,
        message: None,
        spend: None,
    };
    scene.store.append(commit).await.unwrap();
    scene.crash().await;
    hears_all(&scene, 32).await;
}
