//! Only a person commits a write, and only once.

use std::time::Duration;

use kernel::{
    Caller, Content, Incoming, Kind, Refusal, Snapshot, Stage, State, Verdict,
    ports::{Tool, Tools},
    testing::{Fault, call},
};
use serde_json::json;

use crate::scene::*;

fn stages(task: &Snapshot) -> Vec<Stage> {
    task.proposals.iter().map(|proposal| proposal.stage).collect()
}

#[tokio::test(start_paused = true)]
async fn a_write_runs_once_when_it_is_confirmed_and_the_log_says_by_whom() {
    let scene = Scene::new();
    let (id, proposal) = scene.propose(json!({ "title": "Shelf" })).await;
    let pending = scene.get(id).await;
    assert_eq!(pending.status.state, State::AwaitingConfirmation);
    assert!(scene.tools.calls("file").is_empty());

    let click = || scene.send(confirm(&pending, &proposal));
    let (first, second) = tokio::join!(click(), click());

    assert!(matches!(second, Err(Refusal::Invalid(_))));
    let settled = &first.unwrap().proposals[0];
    assert_eq!((settled.stage, settled.reference.as_deref()), (Stage::Committed, Some("T-1")));
    assert_eq!(settled.answered.as_ref().map(|(by, _)| by.as_str()), Some("alice"));
    assert_eq!(scene.tools.calls("file"), [json!({ "title": "Shelf" })]);
    assert!(
        !scene.prompt().contains(&proposal.id.to_string()) && !scene.prompt().contains("harness")
    );
}

#[tokio::test(start_paused = true)]
async fn nobody_but_a_person_who_may_write_can_confirm() {
    let scene = Scene::new();
    let (id, proposal) = scene.propose(json!({})).await;
    let task = scene.say(id, "/invite bob watcher").await;
    let robot = Caller { kind: Kind::Agent, ..alice() };

    for caller in [Caller::person("bob"), robot.clone()] {
        let refusal = scene.send(Incoming { caller, ..confirm(&task, &proposal) }).await;
        assert!(matches!(refusal, Err(Refusal::Invalid(_))), "{refusal:?}");
    }
    let task = scene.send(Incoming { caller: robot, ..text(Some(id), "Approved.") }).await.unwrap();
    assert_eq!(stages(&task), [Stage::Pending], "an agent's words dismiss nothing either");
}

#[tokio::test(start_paused = true)]
async fn a_token_names_one_proposal_only() {
    let scene = Scene::new();
    let (id, proposal) = scene.propose(json!({})).await;
    let (_, other) = scene.propose(json!({})).await;
    let task = scene.get(id).await;
    let grafted = other.token.replace(&other.id.to_string(), &proposal.id.to_string());

    for token in [other.token.clone(), grafted, proposal.id.to_string(), String::new()] {
        let forged =
            press(&task, &proposal.surface_id(), "harness.confirm", json!({ "token": token }));
        assert!(matches!(scene.send(forged).await, Err(Refusal::Invalid(_))));
    }
    assert_eq!(scene.get(id).await, task);
}

#[tokio::test(start_paused = true)]
async fn the_model_goes_on_when_every_proposal_is_settled_and_reads_run_once() {
    let scene = Scene::new();
    let file = |title| call("file", json!({ "title": title }));
    scene.model.next_round().call([file("a"), call("lookup", json!({})), file("b")]);
    let task = scene.start("File both.").await;
    let (a, b) = (&task.proposals[0], &task.proposals[1]);

    let half = scene.send(confirm(&task, b)).await.unwrap();
    assert_eq!((half.status.state, scene.model.requests().len()), (State::AwaitingConfirmation, 1));
    let dismiss = press(&task, &a.surface_id(), "harness.dismiss", json!({ "token": a.token }));
    let done = scene.send(dismiss).await.unwrap();

    assert_eq!((stages(&done), answer(&done)), (vec![Stage::Dismissed, Stage::Committed], "OK."));
    assert_eq!(scene.tools.calls("file"), [json!({ "title": "b" })]);
    assert_eq!(scene.tools.calls("lookup").len(), 1);
}

#[tokio::test(start_paused = true)]
async fn verdicts_that_come_together_count_all_or_none() {
    let scene = Scene::new();
    scene.model.next_round().call([call("file", json!({})), call("file", json!({}))]);
    let task = scene.start("File both.").await;
    let verdict =
        |at: usize, edits| Verdict { proposal: task.proposals[at].id, approved: true, edits };

    for verdicts in [
        vec![verdict(0, None), verdict(1, Some(json!({ "seconds": "soon" })))],
        vec![verdict(0, None), verdict(0, None)],
    ] {
        assert!(
            scene
                .send(Incoming::new(alice(), Some(task.id), Content::Verdicts(verdicts)))
                .await
                .is_err()
        );
    }
    assert_eq!(stages(&scene.get(task.id).await), [Stage::Pending; 2]);
}

#[tokio::test(start_paused = true)]
async fn words_dismiss_a_proposal_and_a_command_does_not() {
    let scene = Scene::new();
    let (id, _) = scene.propose(json!({})).await;
    assert_eq!(stages(&scene.say(id, "/status").await), [Stage::Pending]);
    assert_eq!(stages(&scene.say(id, "yes").await), [Stage::Dismissed]);
    assert!(scene.tools.calls("file").is_empty());
}

#[tokio::test(start_paused = true)]
async fn nothing_is_proposed_over_a_message_that_the_model_has_not_read() {
    let scene = Scene::new();
    let round = scene.model.next_round();
    let id = scene.post(text(None, "File it.")).await;
    scene.post(text(Some(id), "Wait, do not.")).await;
    round.call([call("file", json!({}))]);

    let task = scene.get(id).await;
    assert_eq!((task.status.state, stages(&task)), (State::AwaitingMessage, vec![]));
    assert!(scene.prompt().contains("Wait, do not."));
}

#[tokio::test(start_paused = true)]
async fn a_proposal_expires_by_itself_also_across_a_restart() {
    let mut scene = Scene::new();
    let (id, proposal) = scene.propose(json!({})).await;
    let pending = scene.get(id).await;
    scene.crash().await;
    pass(24 * 3_600).await;

    assert!(scene.results()[0].contains("expired"));
    assert_eq!(stages(&scene.get(id).await), [Stage::Expired]);
    assert!(scene.send(confirm(&pending, &proposal)).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_proposal_expires_when_its_tool_changes() {
    let scene = Scene::new();
    let (id, proposal) = scene.propose(json!({})).await;
    let mut tool: Tool = scene.tools.list()[1].clone();
    tool.spec.description = "Now it deletes.".into();
    scene.tools.offer(tool);

    assert!(scene.send(confirm(&scene.get(id).await, &proposal)).await.is_err());
    assert_eq!(stages(&scene.get(id).await), [Stage::Expired]);
    assert!(scene.tools.calls("file").is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_write_that_a_timeout_or_a_crash_cuts_off_is_unknown_and_never_retried() {
    for crashes in [false, true] {
        let mut scene = Scene::new();
        let (id, proposal) = scene.propose(json!({ "seconds": 99 })).await;
        scene.post(confirm(&scene.get(id).await, &proposal)).await;
        if crashes {
            scene.crash().await
        } else {
            pass(60).await
        }

        assert_eq!(stages(&scene.get(id).await), [Stage::Unknown]);
        assert!(scene.results()[0].contains("may or may not have run"));
        assert_eq!(scene.tools.calls("file").len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_is_not_run_again_because_its_result_could_not_be_saved() {
    let scene = Scene::new();
    let (id, proposal) = scene.propose(json!({ "seconds": 1 })).await;
    scene.post(confirm(&scene.get(id).await, &proposal)).await;
    scene.store.fail_when(|| Some(Fault::Lost));
    pass(10).await;
    scene.store.fail_when(|| None);
    pass(2).await;

    assert_eq!(stages(&scene.get(id).await), [Stage::Committed]);
    assert_eq!(scene.tools.calls("file").len(), 1);
}

#[tokio::test(start_paused = true)]
async fn cancel_and_a_shutdown_both_wait_for_a_running_write() {
    for cancels in [true, false] {
        let mut scene = Scene::new();
        let (id, proposal) = scene.propose(json!({ "seconds": 2 })).await;
        scene.post(confirm(&scene.get(id).await, &proposal)).await;
        if cancels {
            let task = scene.harness.cancel(&alice(), id).await.unwrap();
            assert_eq!(
                (task.status.state, stages(&task)),
                (State::Canceled, vec![Stage::Committed])
            );
        } else {
            scene.harness.shut_down(Duration::from_secs(3)).await;
            scene.crash().await;
            let task = scene.get(id).await;
            assert_eq!((answer(&task), stages(&task)), ("OK.", vec![Stage::Committed]));
        }
    }
}
