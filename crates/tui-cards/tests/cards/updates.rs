//! What becomes of a person's entries when the server speaks again.

use a2ui::Message;
use crossterm::event::KeyCode;
use serde_json::{Value, json};
use tui_cards::{Effect, Theme};

use crate::harness::{Screen, host, message, surface};

fn snapshot(data: Value) -> Vec<Message> {
    let components = json!([
        {"id": "root", "component": "Column", "children": ["name", "note", "late", "send"]},
        {"id": "name", "component": "TextField", "label": "Name", "value": {"path": "/name"}},
        {"id": "note", "component": "Text", "text": {"path": "/note"}},
        {"id": "send", "component": "Button", "child": "note", "action": {"event": {"name": "send"}}},
    ]);
    surface("s", components, data)
}

fn typed() -> Screen {
    let mut screen =
        Screen::new(host(Theme::PLAIN), &snapshot(json!({"name": "A", "note": "old"})));
    screen.click("Name");
    screen.type_text("da");
    screen.press(&[KeyCode::Left]);
    screen
}

fn write(path: &str, value: Value) -> Message {
    message("updateDataModel", json!({"surfaceId": "s", "path": path, "value": value}))
}

#[test]
fn text_caret_and_focus_survive_a_snapshot_and_other_updates() {
    let mut screen = typed();
    screen.card.apply(&snapshot(json!({"name": "A", "note": "new"})));
    screen.card.apply(&[write("/more", json!(1))]);
    screen.type_text("-");
    assert_eq!(screen.get("/"), json!({"name": "Ad-a", "note": "new", "more": 1}));
}

#[test]
fn the_server_can_change_what_was_typed() {
    let mut live = typed();
    live.card.apply(&[write("/name", json!("A"))]);
    assert_eq!(live.get("/name"), "A");

    let mut reconnected = typed();
    reconnected.card.apply(&snapshot(json!({"name": "Grace"})));
    assert_eq!(reconnected.get("/name"), "Grace");
}

#[test]
fn an_edit_that_made_its_own_place_is_not_taken_for_the_servers() {
    for path in ["/old", "/new", "/list/3", "/list/0/deep", "/made/0/up", "/none/a"] {
        let served = json!({"old": 1, "list": [{}], "none": null, "more": 0});
        let mut screen = Screen::new(host(Theme::PLAIN), &snapshot(served.clone()));
        for value in ["a", "b"] {
            screen.card.set_value(path, value.into());
            screen.card.set_value("/name", value.into());
        }
        screen.card.apply(&[write("/more", json!(1))]);
        assert_eq!((screen.get(path), screen.get("/name")), (json!("b"), json!("b")));
        // An edit outlives a snapshot only if the served value is known to be the same as before.
        screen.card.apply(&snapshot(served.clone()));
        assert_eq!(screen.get(path), "b", "{path}");

        screen.card.apply(&[write("/", served.clone())]);
        assert_eq!(screen.get("/"), served, "{path}");
    }
}

#[test]
fn a_deleted_surface_shows_nothing_and_comes_back_fresh() {
    let mut screen = typed();
    screen.card.apply(&[Message::delete("s")]);
    assert!(screen.card.is_deleted() && screen.text().is_empty() && !screen.card.is_focused());
    screen.card.apply(&snapshot(json!({"name": "A"})));
    assert!(!screen.card.is_deleted() && screen.get("/name") == "A");
}

#[test]
fn a_child_that_comes_later_appears_without_an_error() {
    let mut screen = typed();
    let late = json!([{"id": "late", "component": "Text", "text": "At last"}]);
    screen
        .card
        .apply(&[message("updateComponents", json!({"surfaceId": "s", "components": late}))]);
    assert!(screen.text().contains("At last") && screen.errors().is_empty());
}

#[test]
fn a_key_meant_for_a_control_that_is_gone_presses_no_other() {
    let mut screen = typed();
    let gone = json!([{"id": "name", "component": "Text", "text": ""}]);
    screen
        .card
        .apply(&[message("updateComponents", json!({"surfaceId": "s", "components": gone}))]);
    screen.press(&[KeyCode::Enter]);
    assert!(screen.actions().is_empty() && !screen.card.is_focused());
}

#[test]
fn the_data_model_goes_with_an_action_only_when_it_was_asked_for() {
    for asks in [true, false] {
        let mut messages = snapshot(json!({"name": "A", "note": "Send"}));
        let setup =
            json!({"surfaceId": "s", "catalogId": a2ui::BASIC_CATALOG, "sendDataModel": asks});
        messages[0] = message("createSurface", setup);
        let mut screen = Screen::new(host(Theme::PLAIN), &messages);
        screen.card.set_value("/name", "Ada".into());
        screen.click("[ Send ]");
        assert!(matches!(screen.card.take_effects()[..], [Effect::Action(_)]));
        let all = json!({"version": "v0.9", "surfaces": {"s": {"name": "Ada", "note": "Send"}}});
        assert_eq!(a2ui::client_data_model(screen.card.surface()), asks.then_some(all));
    }
}
