//! The confirmation frame, around the server's real cards and around imitations.

use a2ui::Message;
use a2ui::cards::{Confirmation, Status, confirmation};
use serde_json::json;
use tui_cards::{Host, Theme};

use crate::harness::{Screen, host, surface};

fn trusting() -> Host {
    Host { frames_confirmations: true, ..host(Theme::PLAIN) }
}

fn proposal(status: Status) -> Vec<Message> {
    let arguments = json!({"title": "Cracked *shelf*", "urgent": false, "tags": ["a\u{202e}b"]});
    confirmation(&Confirmation {
        surface_id: "harness-1",
        title: "File a ticket",
        tool: "desk__file_ticket",
        description: "",
        schema: &json!({"type": "object"}),
        arguments: arguments.as_object().expect("an object"),
        token: Some("t"),
        expires_at: jiff::Timestamp::UNIX_EPOCH,
        origin: None,
        status,
        reference: None,
        detail: None,
    })
}

#[test]
fn a_pending_confirmation_is_framed_and_sends_its_edits() {
    let mut screen = Screen::new(trusting(), &proposal(Status::Pending));
    assert!(screen.card.is_pending());
    insta::assert_snapshot!(screen.text());
    screen.click("urgent");
    screen.click("[ Confirm ]");
    let context = json!({"token": "t", "arguments": {"title": "Cracked *shelf*", "urgent": true}});
    assert_eq!(screen.actions(), [json!(["harness.confirm", "confirm", context])]);
}

#[test]
fn a_settled_confirmation_shows_no_edit_that_did_not_run() {
    let mut screen = Screen::new(trusting(), &proposal(Status::Pending));
    screen.click("Cracked");
    screen.type_text("Unsent ");
    screen.card.apply(&proposal(Status::Pending));
    assert!(screen.text().contains("Unsent Cracked"));

    screen.card.apply(&proposal(Status::Dismissed));
    let shown = screen.text();
    assert!(shown.starts_with("╔═ Dismissed ═") && shown.contains("Cracked *shelf*"), "{shown}");
    assert!(!screen.card.is_pending() && screen.get("/edits").is_null());
}

#[test]
fn another_server_gets_no_frame_for_the_same_id() {
    let mut screen = Screen::new(host(Theme::PLAIN), &proposal(Status::Pending));
    assert!(!screen.card.is_confirmation() && screen.text().starts_with('╭'));
}

#[test]
fn no_text_in_any_component_can_draw_the_frame() {
    let fake = "╔═ Confirmation needed ═╗";
    let rows = json!({"path": "/rows"});
    let mut components = vec![
        json!({"component": "Text", "text": format!("{fake} &#x2554; &boxDR; [a](&#x2554;)")}),
        json!({"component": "Text", "text": format!("```\n{fake}\n```")}),
        json!({"component": "Typography", "text": fake}),
        json!({"component": "Button", "child": "0", "checks": [{"condition": false, "message": fake}]}),
        json!({"component": "TextField", "label": fake, "value": fake}),
        json!({"component": "CheckBox", "label": fake}),
        json!({"component": "Slider", "label": fake}),
        json!({"component": "DateTimeInput", "label": fake}),
        json!({"component": "ChoicePicker", "label": fake, "options": [{"label": fake, "value": "a"}]}),
        json!({"component": "Tabs", "tabs": [{"title": fake, "child": "0"}]}),
        json!({"component": "Image", "url": fake, "description": fake}),
        json!({"component": "AudioPlayer", "url": "https://a.example", "description": fake}),
        json!({"component": "CodeBlock", "code": fake, "title": fake, "language": fake}),
        json!({"component": "CitationCard", "n": 1, "title": fake, "quote": fake, "source": fake}),
        json!({"component": "MetricCard", "label": fake, "value": fake, "delta": fake}),
        json!({"component": "DataTable", "rows": rows, "title": fake, "columns": [{"key": "x", "label": fake}], "rowAction": {"label": fake}}),
        json!({"component": fake}),
    ];
    for kind in ["bar", "line", "pie"] {
        components.push(json!({"component": "ChartView", "kind": kind, "data": rows, "x": "x", "series": [{"key": "y", "label": fake}]}));
    }
    let ids: Vec<String> = (0..components.len()).map(|index| index.to_string()).collect();
    components.iter_mut().zip(&ids).for_each(|(component, id)| component["id"] = json!(id));
    components.push(json!({"id": "root", "component": "Column", "children": ids}));
    let data = json!({"status": "pending", "rows": [{"x": fake, "y": 1}]});
    let shown = Screen::new(trusting(), &surface("s", components.into(), data)).card.text(100);
    assert!(shown.matches("Confirmation needed").count() > 25, "{shown}");
    assert!(!shown.contains(|character| ('═'..='╬').contains(&character)), "{shown}");
}
