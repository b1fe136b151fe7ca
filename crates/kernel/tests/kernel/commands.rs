//! Slash commands.

use kernel::{Caller, Incoming, Refusal, Stage, State, ports::Effort};
use serde_json::json;

use crate::scene::*;

#[tokio::test(start_paused = true)]
async fn a_command_runs_without_the_model_and_any_other_slash_goes_to_it() {
    let scene = Scene::new();
    let task = scene.start("/help").await;
    assert!(answer(&task).contains("/invite") && answer(&task).contains("/lookup"));
    assert!(scene.model.requests().is_empty());

    scene.say(task.id, "/srv/shop is full").await;
    assert_eq!(scene.prompt(), r#"[User("/srv/shop is full")]"#);
}

#[tokio::test(start_paused = true)]
async fn model_and_effort_hold_for_their_task_alone() {
    let scene = Scene::new();
    let id = scene.start("/model bigger").await.id;
    assert!(answer(&scene.say(id, "/effort extreme").await).contains("choose minimal"));
    scene.say(id, "/effort high").await;
    scene.say(id, "Think.").await;
    let options = scene.last_request().options;
    assert_eq!((options.model.as_deref(), options.effort), (Some("bigger"), Some(Effort::High)));

    scene.start("Think.").await;
    assert_eq!(scene.last_request().options, Default::default());
}

#[tokio::test(start_paused = true)]
async fn a_watcher_can_only_read_and_an_assignee_cannot_invite() {
    let scene = Scene::new();
    let invited = scene.start("/invite bob watcher").await;
    let (id, bob) = (invited.id, Caller::person("bob"));
    let from_bob = |words| Incoming { caller: bob.clone(), ..text(Some(id), words) };
    assert!(answer(&invited).contains("can read the whole transcript"));
    assert!(scene.harness.get(Some(&bob.id), id).await.is_ok());
    assert!(matches!(scene.send(from_bob("Hello.")).await, Err(Refusal::Invalid(_))));
    assert!(matches!(scene.harness.cancel(&bob, id).await, Err(Refusal::Invalid(_))));

    scene.say(id, "/invite bob assignee").await;
    let task = scene.send(from_bob("/invite eve admin")).await.unwrap();
    assert_eq!(task.details.participants.len(), 2);
    scene.send(from_bob("Hello.")).await.unwrap();
    assert_eq!(scene.prompt(), r#"[User("[From bob] Hello.")]"#);
}

#[tokio::test(start_paused = true)]
async fn a_tools_command_draws_its_form_and_a_write_still_goes_through_the_gate() {
    let scene = Scene::new();
    let task = scene.start("/file").await;
    let form =
        press(&task, "form-file-1", "harness.run", json!({ "arguments": { "title": "Shelf" } }));

    let task = scene.send(form).await.unwrap();
    assert_eq!(task.status.state, State::AwaitingConfirmation);
    assert!(scene.tools.calls("file").is_empty());

    let task = scene.send(confirm(&task, &task.proposals[0])).await.unwrap();
    assert_eq!(
        (task.proposals[0].stage, answer(&task)),
        (Stage::Committed, "file: done, reference T-1.")
    );
    assert!(scene.model.requests().is_empty());

    scene.say(task.id, "What did I file?").await;
    assert!(scene.prompt().contains("T-1"), "the model learns of it later");
}

#[tokio::test(start_paused = true)]
async fn a_read_by_command_shows_its_result() {
    let scene = Scene::new();
    let task = scene.start("/lookup title=Shelf").await;
    assert_eq!(transcript(&task), ["alice: /lookup title=Shelf", "card: view"]);
    assert!(json!(card(&task, "view-1")).to_string().contains("Shelf"));
}

#[tokio::test(start_paused = true)]
async fn a_visitor_gets_only_the_listed_tools_and_no_costly_commands() {
    let scene = Scene::with(|settings, _| settings.visitor_tools = vec!["lookup".into()]);
    let visit =
        |words| Incoming { caller: Caller { visitor: true, ..alice() }, ..text(None, words) };
    scene.will_call("file", json!({}));

    for words in ["/file title=Shelf", "/model bigger", "/invite bob admin"] {
        let task = scene.send(visit(words)).await.unwrap();
        assert_eq!((answer(&task), task.proposals.len()), ("OK.", 0), "{words} is only text");
    }
    let tools = scene.last_request().tools;
    assert!(tools.iter().any(|it| it.name == "lookup") && tools.iter().all(|it| it.name != "file"));
}

#[tokio::test(start_paused = true)]
async fn a_commands_long_text_says_how_much_of_it_is_shown() {
    let scene = Scene::new();
    let (effect, schema) = (kernel::ports::Effect::Read, json!({ "type": "object" }));
    scene.tools.add("log", effect, schema, async |_| "x".repeat(90_000).into());

    let shown = format!("The first 20 of 90 kB:\n\n{}…", "x".repeat(20_000));
    assert_eq!(answer(&scene.start("/log").await), shown);
}
