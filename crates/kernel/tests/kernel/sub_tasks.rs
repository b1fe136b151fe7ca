//! Sub-tasks, here and on other agents.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use kernel::{
    Caller, Content, FailureCode, Incoming, Refusal, Stage, State, TaskId,
    ports::{Agent, Agents, Completion, Delegation, Item, RemoteReport, RemoteState, Usage},
    testing::{Feeder, call},
};
use parking_lot::Mutex;
use serde_json::json;

use crate::scene::*;

/// A parent that hands over "Count" and repeats what it last heard, and `child` for each round of
/// the sub-task, by its number. Returns both tasks.
pub(crate) async fn family(
    scene: &Scene,
    mut child: impl FnMut(usize, Feeder) + Send + 'static,
) -> (TaskId, TaskId) {
    let mut rounds = 0;
    scene.model.otherwise(move |request, round| {
        match (&request.history[0], request.history.last()) {
            (Item::User(goal), _) if &**goal == "Count" => {
                child(rounds, round);
                rounds += 1;
            }
            (_, Some(Item::User(news))) => round.say(news.lines().last().unwrap_or_default()),
            _ => round.say("Asking."),
        }
    });
    scene.will_call("spawn_subtask", json!({ "name": "Stock", "goal": "Count" }));
    let parent = scene.post(text(None, "How many?")).await;
    (parent, scene.get(parent).await.details.sub_tasks[0].0)
}

#[tokio::test(start_paused = true)]
async fn a_sub_tasks_answer_wakes_its_parent() {
    let scene = Scene::new();
    let (parent, child) = family(&scene, |_, round| round.say("Seventeen.")).await;

    let parent = scene.get(parent).await;
    assert_eq!(
        (answer(&parent), &*parent.details.sub_tasks),
        ("Seventeen.", &[(child, State::Completed)][..])
    );
    assert_eq!(scene.get(child).await.details.participants, parent.details.participants);
}

#[tokio::test(start_paused = true)]
async fn a_sub_tasks_proposal_is_answered_on_its_parent_also_after_a_restart() {
    let mut scene = Scene::new();
    let (parent, child) = family(&scene, |number, round| match number {
        0 => round.call([call("file", json!({ "title": "Stools" }))]),
        _ => round.say("Filed."),
    })
    .await;
    scene.crash().await;
    let pending = scene.get(parent).await;
    assert_eq!(pending.status.state, State::AwaitingConfirmation);

    scene.send(confirm(&pending, &pending.proposals[0])).await.unwrap();

    for task in [scene.get(parent).await, scene.get(child).await] {
        assert_eq!((task.proposals[0].stage, answer(&task)), (Stage::Committed, "Filed."));
    }
    assert!(scene.send(confirm(&pending, &pending.proposals[0])).await.is_err());
    assert_eq!(scene.tools.calls("file").len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_sub_tasks_question_is_answered_on_its_parent() {
    let scene = Scene::new();
    let (parent, child) = family(&scene, |number, round| match number {
        0 => round.call([call("ask_participant", json!({ "question": "Which shop?" }))]),
        _ => round.say("Three there."),
    })
    .await;
    let asked = scene.get(parent).await;
    assert_eq!((asked.status.state, answer(&asked)), (State::AwaitingAnswer, "Stock: Which shop?"));

    scene.say(parent, "The north one.").await;

    assert!(transcript(&scene.get(child).await).contains(&"alice: The north one.".to_owned()));
    let parent = scene.get(parent).await;
    assert_eq!((parent.status.state, answer(&parent)), (State::AwaitingMessage, "Three there."));
}

#[tokio::test(start_paused = true)]
async fn an_open_sub_task_blocks_complete_gains_participants_and_is_reached_by_cancel() {
    let scene = Scene::new();
    let mut held = Vec::new();
    let (parent, child) = family(&scene, move |_, round| held.push(round)).await;
    let complete = Incoming::new(alice(), Some(parent), Content::Complete);
    assert_eq!(scene.send(complete).await, Err(Refusal::SubTaskOpen));

    scene.post(text(Some(parent), "/invite bob watcher")).await;
    assert!(scene.harness.get(Some(&Caller::person("bob").id), child).await.is_ok());

    let canceled = scene.harness.cancel(&alice(), parent).await.unwrap();
    assert_eq!(
        (canceled.status.state, canceled.details.sub_tasks[0].1),
        (State::Canceled, State::Canceled)
    );
}

#[tokio::test(start_paused = true)]
async fn a_sub_task_spends_its_parents_allowance() {
    let scene = Scene::with(|settings, _| settings.limits.turn_tokens = 50_000);
    let usage = Usage { input: 60_000, ..Usage::default() };
    let (parent, child) = family(&scene, move |_, round| {
        round.finish(Completion {
            calls: vec![call("lookup", json!({}))],
            usage,
            ..Completion::default()
        });
    })
    .await;

    for task in [child, parent] {
        assert_eq!(failure(&scene.get(task).await), Some(FailureCode::TokenLimit));
    }
}

#[tokio::test(start_paused = true)]
async fn a_model_that_only_ever_spawns_is_stopped_by_depth_and_number() {
    let scene = Scene::with(|settings, _| {
        (settings.limits.sub_tasks, settings.limits.turn_tokens) = (2, u64::MAX)
    });
    scene.model.otherwise(|_, round| {
        round.call([call("spawn_subtask", json!({ "name": "More", "goal": "Spawn" }))])
    });
    scene.start("Spawn").await;
    settle().await;

    assert_eq!(scene.harness.list(&Default::default()).await.unwrap().total, 1 + 2 + 4);
}

/// Asks which invoice, then wants a confirmation, and records what it is told.
struct Billing {
    list: [Agent; 1],
    told: Mutex<Vec<String>>,
}

#[async_trait]
impl Agents for Billing {
    fn list(&self) -> &[Agent] {
        &self.list
    }

    fn delegate(&self, _: &str, delegation: Delegation) -> BoxStream<'static, RemoteReport> {
        let mut told = self.told.lock();
        told.extend(delegation.message.map(|(_, text)| text));
        let state = match told.len() {
            1 => RemoteState::Asking { question: "Which invoice?".into() },
            _ => RemoteState::AwaitingConfirmation { link: "https://billing.example/ui/".into() },
        };
        let report = RemoteReport { remote_task: Some("theirs".into()), state };
        futures::stream::iter([report]).chain(futures::stream::pending()).boxed()
    }

    async fn cancel(&self, _: &str, remote_task: &str) {
        self.told.lock().push(format!("cancel {remote_task}"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_remote_agent_is_told_each_thing_once_and_its_proposal_is_only_a_link() {
    let list = [Agent { name: "billing".into(), description: "Refunds".into() }];
    let billing = Arc::new(Billing { list, told: Mutex::default() });
    let mut scene = Scene::with(|_, ports| ports.agents = Some(billing.clone()));
    let id = scene.post(text(None, "/sub-task @billing Refund it")).await;
    scene.crash().await;
    assert_eq!(answer(&scene.get(id).await), "Refund it: Which invoice?");

    scene.say(id, "Number 7.").await;
    let task = scene.get(id).await;
    assert_eq!((task.status.state, task.proposals.len()), (State::AwaitingConfirmation, 0));
    assert!(
        json!(card(&task, &task.questions[0].id))
            .to_string()
            .contains("https://billing.example/ui/")
    );

    scene.harness.cancel(&alice(), id).await.unwrap();
    assert_eq!(*billing.told.lock(), ["Refund it", "Number 7.", "cancel theirs"]);
}

#[tokio::test(start_paused = true)]
async fn words_on_the_parent_dismiss_a_sub_tasks_proposal_and_are_heard() {
    let scene = Scene::new();
    let (parent, child) = family(&scene, |number, round| match number {
        0 => round.call([call("file", json!({}))]),
        _ => round.say("Left alone."),
    })
    .await;

    scene.say(parent, "No, do not.").await;

    for task in [parent, child] {
        assert_eq!(scene.get(task).await.proposals[0].stage, Stage::Dismissed);
    }
    assert!(
        scene
            .model
            .requests()
            .iter()
            .any(|it| it.history.contains(&Item::User("No, do not.".into())))
    );
}

#[tokio::test(start_paused = true)]
async fn neither_a_repeated_message_nor_a_command_reaches_a_sub_task_as_its_answer() {
    let scene = Scene::new();
    let asking = scene.model.next_round();
    let parent = scene.post(text(None, "/sub-task Count")).await;
    let status = text(Some(parent), "How is it going?");
    scene.post(status.clone()).await;
    let options = ["/invite bob admin"];
    asking.call([call("ask_participant", json!({ "question": "Which?", "options": options }))]);
    let asked = scene.get(parent).await;
    let child = asked.details.sub_tasks[0].0;

    scene.post(status).await;
    assert_eq!(scene.get(child).await.status.state, State::AwaitingAnswer);

    let option = json!({ "answer": options[0] });
    scene.post(press(&asked, &asked.questions[0].id, "harness.answer", option)).await;
    assert_eq!(scene.get(child).await.details.participants.len(), 1);
    let words = Item::User(options[0].into());
    assert!(scene.model.requests().iter().any(|request| request.history.contains(&words)));
}

#[tokio::test(start_paused = true)]
async fn a_sub_task_is_listed_only_once_it_exists_and_before_the_send_ends() {
    let scene = Scene::new();
    let _held = scene.model.next_round();
    let (stored, watch) = scene.harness.stream(text(None, "/sub-task Count")).await.unwrap();
    assert_eq!((stored.status.state, stored.details.sub_tasks.len()), (State::Working, 0));

    let rows = updates(watch).await.unwrap().into_iter().find_map(|update| match update {
        kernel::Update::Status { details, .. } => details?.sub_tasks.first().copied(),
        _ => None,
    });
    assert!(scene.harness.peek(Some(&alice().id), rows.unwrap().0).await.is_ok());
}
