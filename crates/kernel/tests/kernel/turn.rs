//! The bounds on a turn, and what becomes of each call.

use std::{sync::Arc, time::Duration};

use kernel::{
    ClientResult, Content, Display, FailureCode, Incoming, Period, State, StepState,
    ports::{
        Completion, Model, ModelErrorKind, ModelEvent, ModelIdentity, ModelRequest, ModelStream,
        Tool, ToolCall, ToolSpec, Tools, Usage,
    },
    testing::call,
};
use serde_json::json;
use tokio::time::Instant;

use crate::scene::*;

fn costly(tokens: u64) -> Completion {
    let usage = Usage { input: tokens, ..Usage::default() };
    Completion { calls: vec![call("lookup", json!({}))], usage, ..Completion::default() }
}

#[tokio::test(start_paused = true)]
async fn reads_run_together_and_their_results_keep_the_order_of_the_calls() {
    let scene = Scene::new();
    let lookup = |title, seconds| call("lookup", json!({ "title": title, "seconds": seconds }));
    scene.model.next_round().call([lookup("slow", 3), lookup("hung", 99), lookup("quick", 1)]);
    let start = Instant::now();
    scene.start("Look.").await;

    assert_eq!(start.elapsed().as_secs(), 8);
    let results = scene.results();
    assert!(results[0].contains("slow") && results[0].contains("r1"), "{results:?}");
    assert_eq!(results[1], "Error: it timed out after 8s");
    assert!(results[2].contains("quick") && results[2].contains("r3"), "{results:?}");
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_cut_short_invalid_or_unknown_is_not_run() {
    let scene = Scene::new();
    let written =
        |arguments: &str| ToolCall { arguments: arguments.into(), ..call("lookup", json!({})) };
    let calls = [
        written(r#"{"title": "a"#),
        written(r#"{"seconds": "soon"}"#),
        call("launch", json!({})),
        written(""),
    ];
    scene.model.next_round().call(calls);
    scene.start("Look.").await;

    let results = scene.results();
    assert!(results[0].starts_with("Error: the arguments are incomplete"), "{results:?}");
    assert!(results[1].starts_with("Error: invalid arguments for lookup: seconds"), "{results:?}");
    assert_eq!(results[2], r#"Error: there is no tool named "launch""#);
    assert_eq!(scene.tools.calls("lookup"), [json!({})], "empty arguments mean {{}}");
}

#[tokio::test(start_paused = true)]
async fn no_tool_runs_from_the_ninth_round_and_the_tenth_is_the_last() {
    let scene = Scene::new();
    scene.model.otherwise(|_, round| round.call([call("lookup", json!({}))]));
    let task = scene.start("Read everything.").await;

    let allowed: Vec<_> =
        scene.model.requests().iter().map(|request| request.allow_calls).collect();
    assert_eq!(allowed, [&[true; 8][..], &[false; 2]].concat());
    assert_eq!(scene.tools.calls("lookup").len(), 8);
    assert_eq!(failure(&task), Some(FailureCode::RoundLimit));

    scene.will_say("Still here.");
    assert_eq!(answer(&scene.say(task.id, "Hello?").await), "Still here.");
}

#[tokio::test(start_paused = true)]
async fn a_quota_counts_calls_across_the_rounds_of_one_turn() {
    let scene = Scene::new();
    scene.tools.offer(Tool { calls_per_turn: Some(2), ..scene.tools.list()[0].clone() });
    scene.will_call("lookup", json!({}));
    scene.model.next_round().call([call("lookup", json!({})), call("lookup", json!({}))]);
    let task = scene.start("Look.").await;
    assert_eq!(scene.results()[1], "Error: lookup may be called 2 times in a turn");

    scene.will_call("lookup", json!({}));
    scene.say(task.id, "Again.").await;
    assert_eq!(scene.tools.calls("lookup").len(), 3);
}

#[tokio::test(start_paused = true)]
async fn the_deadline_ends_a_turn_and_time_spent_parked_does_not_count() {
    let scene = Scene::with(|settings, _| settings.limits.turn_deadline = Period::seconds(5));
    let (id, proposal) = scene.propose(json!({})).await;
    pass(3_600).await;
    let endless = scene.model.next_round();
    endless.write("Let me think");
    let start = Instant::now();

    let task = scene.send(confirm(&scene.get(id).await, &proposal)).await.unwrap();

    assert_eq!((start.elapsed().as_secs(), failure(&task)), (5, Some(FailureCode::Deadline)));
    assert!(transcript(&task).contains(&"agent: Let me think".to_owned()));
}

/// On the real clock, since a paused one stands still while there is work.
#[tokio::test]
async fn the_deadline_ends_a_model_that_never_pauses() {
    struct Torrent(ModelIdentity);
    impl Model for Torrent {
        fn identity(&self) -> &ModelIdentity {
            &self.0
        }
        fn stream(&self, _: ModelRequest) -> ModelStream {
            Box::pin(futures::stream::repeat(Ok(ModelEvent::Text(".".into()))))
        }
    }
    let scene = Scene::with(|settings, ports| {
        settings.limits.turn_deadline = Period(Duration::from_millis(1));
        ports.model = Arc::new(Torrent(ports.model.identity().clone()));
    });
    assert_eq!(failure(&scene.start("Go.").await), Some(FailureCode::Deadline));
}

#[tokio::test(start_paused = true)]
async fn a_turn_stops_when_its_tokens_are_spent_and_the_next_message_has_its_own() {
    let scene = Scene::with(|settings, _| settings.limits.turn_tokens = 1_000);
    scene.model.otherwise(|_, round| round.finish(costly(600)));
    let task = scene.start("Go.").await;
    assert_eq!((scene.model.requests().len(), failure(&task)), (2, Some(FailureCode::TokenLimit)));

    scene.say(task.id, "Go on.").await;
    assert_eq!(scene.model.requests().len(), 4);
}

#[tokio::test(start_paused = true)]
async fn the_daily_allowance_survives_a_restart_and_returns_the_next_day() {
    let mut scene = Scene::with(|settings, _| settings.limits.daily_tokens = Some(500));
    scene.model.next_round().finish(costly(600));
    assert_eq!(failure(&scene.start("Go.").await), Some(FailureCode::DailyLimit));
    scene.crash().await;
    assert_eq!(failure(&scene.start("Again.").await), Some(FailureCode::DailyLimit));
    assert_eq!(scene.model.requests().len(), 1);

    pass(24 * 3_600).await;
    assert_eq!(answer(&scene.start("Again.").await), "OK.");
}

#[tokio::test(start_paused = true)]
async fn each_prompt_of_a_task_starts_with_the_one_before() {
    let scene = Scene::new();
    scene.will_call("lookup", json!({}));
    let task = scene.start("Look.").await;
    scene.say(task.id, "Thanks.").await;

    for pair in scene.model.requests().windows(2) {
        assert_eq!((&pair[0].system, &pair[0].tools), (&pair[1].system, &pair[1].tools));
        assert!(pair[1].history.starts_with(&pair[0].history));
    }
}

#[tokio::test(start_paused = true)]
async fn a_plan_moves_on_as_its_steps_are_completed_in_order() {
    let scene = Scene::new();
    let steps = json!([{ "name": "Quote", "depends_on": ["Measure"] }, { "name": "Measure" }]);
    let complete = |step| call("complete_step", json!({ "step": step, "output": "2 m" }));
    let cycle = json!([{ "name": "Wait", "depends_on": ["Wait"] }]);
    scene.model.next_round().call([
        call("create_plan", json!({ "steps": cycle })),
        call("create_plan", json!({ "steps": steps })),
        complete("Quote"),
        complete("Measure"),
    ]);
    let task = scene.start("Plan it.").await;

    let states: Vec<_> =
        task.details.plan.iter().flat_map(|plan| &plan.steps).map(|it| it.state).collect();
    assert_eq!(states, [StepState::Active, StepState::Done]);
    let results = scene.results();
    assert!(
        results[0].contains("cycle") && results[2].contains("which is not done"),
        "{results:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_question_parks_the_task_and_takes_one_of_its_options_once() {
    let scene = Scene::new();
    scene.will_call(
        "ask_participant",
        json!({ "question": "Which wood?", "options": ["Oak", "Ash"] }),
    );
    let asked = scene.start("A shelf.").await;
    assert_eq!((asked.status.state, answer(&asked)), (State::AwaitingAnswer, "Which wood?"));

    let choose =
        |wood| press(&asked, &asked.questions[0].id, "harness.answer", json!({ "answer": wood }));
    assert!(scene.send(choose("Teak")).await.is_err());
    assert_eq!(scene.send(choose("Ash")).await.unwrap().status.state, State::AwaitingMessage);
    assert!(scene.prompt().ends_with(r#"User("Ash")]"#), "{}", scene.prompt());
    assert!(scene.send(choose("Oak")).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_clients_tool_parks_the_task_until_its_result_or_another_message_comes() {
    let scene = Scene::new();
    let tool =
        ToolSpec { name: "scroll".into(), description: String::new(), parameters: json!({}) };
    let offering = |incoming| Incoming { client_tools: vec![tool.clone()], ..incoming };
    scene.will_call("scroll", json!({}));
    scene.will_call("scroll", json!({}));
    let task = scene.send(offering(text(None, "Down."))).await.unwrap();
    assert_eq!(task.status.state, State::AwaitingAnswer);

    let call_id = task.client_calls[0].id.clone();
    let client_results =
        vec![ClientResult { call_id, content: "at the end".into(), is_error: false }];
    let results = Incoming::new(alice(), Some(task.id), Content::Verdicts(Vec::new()));
    scene.send(offering(Incoming { client_results, ..results })).await.unwrap();
    assert!(scene.results()[0].ends_with("at the end"));

    assert_eq!(scene.say(task.id, "Never mind.").await.status.state, State::AwaitingMessage);
    assert!(scene.last_request().tools.iter().all(|tool| tool.name != "scroll"));
}

#[tokio::test(start_paused = true)]
async fn a_turn_whose_last_round_is_empty_closes_with_what_it_has_said_or_done() {
    let scene = Scene::new();
    let round = scene.model.next_round();
    round.write("It is in stock.");
    round.call([call("lookup", json!({}))]);
    scene.model.next_round().finish(Completion::default());
    assert_eq!(answer(&scene.start("Is it?").await), "It is in stock.");

    let (id, proposal) = scene.propose(json!({})).await;
    scene.model.next_round().finish(Completion::default());
    let task = scene.send(confirm(&scene.get(id).await, &proposal)).await.unwrap();
    assert_eq!((answer(&task), failure(&task)), ("file: done, reference T-1.", None));
}

#[tokio::test(start_paused = true)]
async fn a_queued_message_gets_a_turn_with_its_own_catalog_and_status_and_the_cut_text() {
    let scene = Scene::new();
    let failing = scene.model.next_round();
    let id = scene.post(Incoming { display: Display::Rich, ..text(None, "One.") }).await;
    scene.post(Incoming { display: Display::Text, ..text(Some(id), "Two.") }).await;
    scene.will_call("file", json!({}));
    failing.write("Half an ans");
    failing.fail(ModelErrorKind::Unavailable, "It broke off.");

    let task = scene.get(id).await;
    assert_eq!((answer(&task), failure(&task)), ("Waiting for confirmation: file.", None));
    assert!(scene.prompt().contains("Half an ans"));
    assert!(scene.last_request().tools.iter().all(|tool| tool.name != "emit_ui"));
}
