//! What the model draws, and what watchers see of it.

use kernel::{
    Display, Incoming, Refusal, Update,
    ports::{ModelEvent, ToolCall},
    testing::call,
};
use serde_json::{Value, json};

use crate::scene::*;

pub(crate) fn offer(id: &str, footer: Value) -> Value {
    json!({ "messages": [
        { "version": "v0.9", "createSurface": { "surfaceId": id, "catalogId": a2ui::BASIC_CATALOG } },
        { "version": "v0.9", "updateComponents": { "surfaceId": id, "components": [
            { "id": "root", "component": "Column", "children": ["go", "footer"] },
            { "id": "label", "component": "Text", "text": "Accept" },
            { "id": "go", "component": "Button", "child": "label", "action": { "event": { "name": "accept" } } },
            footer,
        ] } },
    ] })
}

pub(crate) fn footer() -> Value {
    json!({ "id": "footer", "component": "Text", "text": "Until May" })
}

/// The surface that a watcher ends up with when the arguments stream in pieces of `size`.
async fn watched(arguments: &Value, size: usize) -> Option<a2ui::Surface> {
    let scene = Scene::new();
    let round = scene.model.next_round();
    let (_, watch) = scene.harness.stream(text(None, "Any offers?")).await.unwrap();
    let written = arguments.to_string();
    for piece in written.as_bytes().chunks(size) {
        let delta = String::from_utf8_lossy(piece).into_owned();
        round.emit(ModelEvent::Arguments { index: 0, name: "emit_ui".into(), delta });
    }
    round.call([ToolCall { arguments: written, ..call("emit_ui", json!({})) }]);

    let mut surface = None::<a2ui::Surface>;
    for update in updates(watch).await.unwrap() {
        let Update::Card { messages, append, .. } = update else { continue };
        assert_eq!(append, surface.is_some(), "only a surface's creation does not append");
        for message in &messages {
            match &mut surface {
                Some(surface) if !message.is_delete() => drop(surface.apply(message)),
                _ => surface = a2ui::Surface::create(message),
            }
        }
    }
    surface
}

#[tokio::test(start_paused = true)]
async fn a_card_ends_the_same_wherever_its_stream_was_cut() {
    let arguments = offer("offer", footer());
    let whole = watched(&arguments, usize::MAX).await;
    assert!(whole.is_some());
    for size in [1, 7, 17, 100] {
        assert_eq!(watched(&arguments, size).await, whole);
    }
}

#[tokio::test(start_paused = true)]
async fn a_card_that_ends_invalid_is_withdrawn() {
    assert_eq!(
        watched(&offer("offer", json!({ "id": "footer", "component": "Blink" })), 7).await,
        None
    );
}

#[tokio::test(start_paused = true)]
async fn only_a_declared_action_reaches_the_model() {
    let scene = Scene::new();
    scene.will_call("emit_ui", offer("offer", footer()));
    let task = scene.start("Any offers?").await;

    for forged in
        [press(&task, "offer", "refund", json!({})), press(&task, "till", "accept", json!({}))]
    {
        assert!(matches!(scene.send(forged).await, Err(Refusal::Invalid(_))));
    }
    assert_eq!(scene.get(task.id).await, task);

    scene.send(press(&task, "offer", "accept", json!({ "size": 2 }))).await.unwrap();
    assert!(
        scene.prompt().contains(r#"[A2UI action] accept on surface offer from go\n{\"size\":2}"#)
    );
}

#[tokio::test(start_paused = true)]
async fn show_fills_a_view_from_a_handle_and_explains_a_wrong_one() {
    let scene = Scene::new();
    scene.will_call("lookup", json!({ "title": "fn main() {}" }));
    let show = |source| call("show", json!({ "view": "code", "source": source }));
    scene.model.next_round().call([show("r7"), show("r1#/rows"), show("r1#/title")]);
    let task = scene.start("Show it.").await;

    let results = scene.results();
    assert!(
        results[0].contains("no result has the handle") && results[1].contains("title"),
        "{results:?}"
    );
    assert!(json!(card(&task, "view-1")).to_string().contains("fn main() {}"));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_draws_no_cards_is_sent_none() {
    let scene = Scene::new();
    scene.send(Incoming { display: Display::Text, ..text(None, "Hello.") }).await.unwrap();
    assert!(
        scene.last_request().tools.iter().all(|tool| !["emit_ui", "show"].contains(&&*tool.name))
    );
}
