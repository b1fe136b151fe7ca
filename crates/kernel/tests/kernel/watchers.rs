//! Streams: what they start with, and what happens to a reader who lags.

use kernel::{Content, Entry, Incoming, Refusal, Update, ports::ModelEvent};

use crate::scene::*;

/// The reply that a watcher ends up with, who starts with `text`.
fn reply(mut text: String, updates: &[Update]) -> String {
    for update in updates {
        if let Update::Reply { text: chunk, append, .. } = update {
            text.truncate(if *append { text.len() } else { 0 });
            text.push_str(chunk);
        }
    }
    text
}

#[tokio::test(start_paused = true)]
async fn a_late_watcher_starts_with_the_text_so_far_and_then_sees_what_the_others_see() {
    let scene = Scene::new();
    let round = scene.model.next_round();
    let id = scene.post(text(None, "When?")).await;
    let (_, early) = scene.harness.subscribe(&alice().id, id).await.unwrap();
    round.write("On Mon");
    settle().await;
    let (snapshot, late) = scene.harness.subscribe(&alice().id, id).await.unwrap();
    round.say("day.");
    settle().await;
    scene.send(Incoming::new(alice(), Some(id), Content::Complete)).await.unwrap();

    assert_eq!(snapshot.entries.last(), Some(&Entry::Reply { number: 1, text: "On Mon".into() }));
    let (early, late) = (updates(early).await.unwrap(), updates(late).await.unwrap());
    assert_eq!(early[1..], late);
    assert_eq!(reply("On Mon".into(), &late), "On Monday.");
}

#[tokio::test(start_paused = true)]
async fn a_round_that_starts_again_takes_its_text_back() {
    let scene = Scene::new();
    let round = scene.model.next_round();
    let (task, watch) = scene.harness.stream(text(None, "When?")).await.unwrap();
    round.write("On Mon");
    round.emit(ModelEvent::Restarted);
    round.say("On Tuesday.");

    assert_eq!(reply(String::new(), &updates(watch).await.unwrap()), "On Tuesday.");
    assert_eq!(answer(&scene.get(task.id).await), "On Tuesday.");
}

#[tokio::test(start_paused = true)]
async fn a_burst_costs_a_reader_nothing_and_one_who_has_stopped_is_told_so() {
    let scene = Scene::new();
    let round = scene.model.next_round();
    let (task, reader) = scene.harness.stream(text(None, "Count.")).await.unwrap();
    let (_, stalled) = scene.harness.subscribe(&alice().id, task.id).await.unwrap();
    (0..50_000).for_each(|_| round.write("x"));
    settle().await;
    let reading = tokio::spawn(updates(reader));
    pass(30).await;
    round.say("x");

    assert_eq!(reply(String::new(), &reading.await.unwrap().unwrap()).len(), 50_001);
    assert_eq!(updates(stalled).await, Err(Refusal::FellBehind));
}
