//! Playing stored tasks again.

use std::time::Duration;

use kernel::{
    Caller, Content, Period, State, Wait,
    ports::{Effect, ModelErrorKind, Tools},
};
use serde_json::json;
use workbench::{Recording, Replay, replay};

use crate::shop::{Shop, Visit, delegated_visit, long_visit};

async fn again(recording: &Recording, shop: &Shop) -> Replay {
    let replay = replay(recording, &shop.profile, true, &[]).await;
    assert!(shop.model.requests().is_empty(), "the model was called");
    assert!(
        shop.tools.calls("shop__orders").is_empty() && shop.tools.calls("shop__refund").is_empty()
    );
    replay
}

async fn assert_repeats(visit: &Visit, step: &str) {
    let replay = again(&visit.recording().await, &Shop::new()).await;
    assert!(replay.same && replay.steps.len() == replay.recorded, "{replay}");
    assert!(replay.steps.iter().any(|(_, line)| line.what == step), "{replay}");
}

#[tokio::test(start_paused = true)]
async fn an_unchanged_agent_repeats_every_step_and_calls_nothing() {
    assert_repeats(&long_visit(&Shop::new()).await, "shop__refund is committed").await;
}

#[tokio::test(start_paused = true)]
async fn sub_tasks_are_replayed_with_their_parent() {
    assert_repeats(&delegated_visit(&Shop::new()).await, "the model is told").await;
}

#[tokio::test(start_paused = true)]
async fn interruptions_come_where_they_came() {
    let shop = Shop::new();
    let mut visit = shop.open();
    shop.model.next_round().fail(ModelErrorKind::RateLimited, "Too many requests.");
    visit.say("Hello").await;

    let round = shop.model.next_round();
    visit.send(Content::Text("One".into()), Wait::Stored).await;
    visit.send(Content::Text("and two".into()), Wait::Stored).await;
    round.say("One.");
    visit.until(State::AwaitingMessage).await;

    let round = shop.model.next_round();
    round.write("Thinking");
    visit.say("This one meets the deadline").await;

    shop.will_call("list_knowledge", json!({}))
        .will_call("read_document", json!({ "source": "long", "page": 2 }))
        .will_call("shop__refund", json!({ "reason": "Dent [1]" }));
    visit.say("Refund it").await;
    tokio::time::sleep(Duration::from_secs(25 * 60 * 60)).await;

    let _unfinished = shop.model.next_round();
    visit.send(Content::Text("Never mind".into()), Wait::Stored).await;
    visit.harness.cancel(&Caller::person("buyer"), visit.task.unwrap()).await.unwrap();
    assert_repeats(&visit, "shop__refund expires").await;
}

#[tokio::test(start_paused = true)]
async fn a_changed_prompt_is_quoted_with_the_first_round_that_it_reaches() {
    let recording = long_visit(&Shop::new()).await.recording().await;
    let mut shop = Shop::new();
    shop.profile.settings.instructions = "Be brief.\n\nPrices are in kroner.".into();
    shop.profile.settings.options.temperature = Some(0.5);
    shop.tools.add("shop__stock", Effect::Read, json!({}), |_| async { json!(1) });

    let replay = again(&recording, &shop).await;
    let changes: Vec<_> = replay.changes.iter().map(|it| (&*it.at, &*it.what)).collect();
    let at = "turn 1, round 1";
    assert_eq!(
        changes,
        [
            (at, "temperature was the default, and is 0.5"),
            (at, "paragraph 3 of the prompt has changed:\nPrices are in kroner."),
            (at, "the tool shop__stock is new"),
        ]
    );
    assert!(!replay.same && replay.divergence.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_changed_configuration_diverges_at_the_first_step_that_it_touches() {
    type Change = fn(&mut Shop);
    let rows: [(Change, &str, &str, &str); 3] = [
        (
            |shop| {
                let read = shop.tools.list()[0].clone();
                shop.tools.offer(kernel::ports::Tool { effect: Effect::Write, ..read });
            },
            "turn 2, round 2",
            "shop__orders runs",
            "shop__orders is proposed",
        ),
        (
            |shop| shop.profile.settings.limits.rounds = 4.try_into().unwrap(),
            "turn 2, round 3",
            "a card is drawn",
            "show fails",
        ),
        (
            |shop| shop.profile.settings.limits.confirmation_ttl = Period(Duration::from_micros(1)),
            "after turn 3",
            "shop__refund is confirmed",
            "shop__refund expires",
        ),
    ];
    let recording = long_visit(&Shop::new()).await.recording().await;
    for (change, at, recorded, now) in rows {
        let mut shop = Shop::new();
        change(&mut shop);
        let found = again(&recording, &shop).await.divergence.unwrap();
        assert_eq!((&*found.at, &*found.recorded.what, &*found.replayed.what), (at, recorded, now));
    }
}

#[tokio::test(start_paused = true)]
async fn the_tools_of_an_absent_server_are_taken_from_the_log() {
    let recording = long_visit(&Shop::new()).await.recording().await;
    let mut profile = Shop::new().profile;
    profile.tools = None;

    let absent = replay(&recording, &profile, true, &["shop__".into()]).await;
    assert!(absent.same, "{absent}");
    let removed = replay(&recording, &profile, true, &[]).await;
    assert!(removed.to_string().contains("the tool shop__orders is gone"), "{removed}");
    assert!(removed.divergence.is_some());
}
