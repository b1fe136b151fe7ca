//! Cards, confirmations, citations and sub-tasks, with a scripted model.

use serde_json::{Value, json};

use crate::scene::{NODE_PROGRAMS, Scene};

fn says(heard: &str, text: &str) -> Value {
    json!({ "match": { "userMessage": heard }, "response": { "content": text } })
}

/// On hearing `heard` the model calls a tool, and once it has the result it says `then`.
fn calls(heard: &str, tool: &str, arguments: Value, then: &str) -> Vec<Value> {
    let call = json!({ "name": tool, "arguments": arguments.to_string() });
    vec![
        json!({ "match": { "userMessage": heard, "hasToolResult": true }, "response": { "content": then } }),
        json!({ "match": { "userMessage": heard }, "response": { "toolCalls": [call] } }),
    ]
}

#[test]
fn what_is_typed_into_a_card_reaches_the_model() {
    let action =
        json!({ "event": { "name": "reserve", "context": { "guest": { "path": "/guest" } } } });
    let messages = json!([
        { "version": "v0.9", "createSurface": { "surfaceId": "booking", "catalogId": "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json" } },
        { "version": "v0.9", "updateComponents": { "surfaceId": "booking", "components": [
            { "id": "root", "component": "Column", "children": ["guest", "book"] },
            { "id": "guest", "component": "TextField", "label": "Guest", "value": { "path": "/guest" } },
            { "id": "book", "component": "Button", "child": "label", "action": action },
            { "id": "label", "component": "Text", "text": "Reserve" },
        ] } },
    ]);
    let mut script = vec![says("Tobias", "See you at eight.\x1b]2;hijacked\x07")];
    script.extend(calls(
        "A table",
        "emit_ui",
        json!({ "messages": messages }),
        "Here is the form.",
    ));
    let scene = Scene::scripted(script.into(), "");

    let mut terminal = scene.alice();
    terminal.say("A table").shows("Here is the form.").shows("awaiting-next-message");
    terminal.keys("\t").shows("esc back").keys("Tobias").shows("Tobias").click("Reserve");
    terminal.shows("You chose reserve").shows("See you at eight.").shows("awaiting-next-message");
    assert!(!String::from_utf8_lossy(&terminal.written).contains("\x1b]2;"));

    terminal.click("Trace").shows("Round 2");
}

#[test]
fn a_write_runs_only_once_it_is_confirmed() {
    let write = json!({ "path": "note.txt", "content": "Buy a lamp" });
    let script = calls("Note it", "files__write_file", write, "Noted.");
    let files =
        format!("[mcp.files]\ncommand = '{NODE_PROGRAMS}/mcp-server-filesystem'\nargs = ['.']");
    let scene = Scene::scripted(script.into(), &files);
    let note = scene.folder().join("note.txt");

    let mut terminal = scene.alice();
    terminal.say("Note it").shows("awaiting-confirmation").shows("╔").shows("Buy a lamp");
    assert!(!note.exists());
    terminal.click("[ Confirm").shows("Noted.");
    assert_eq!(std::fs::read_to_string(note).unwrap(), "Buy a lamp");
}

#[test]
fn a_marker_opens_the_passage_that_was_found() {
    let documents = tempfile::tempdir().unwrap();
    std::fs::write(
        documents.path().join("shipping.md"),
        "# Shipping\n\nOrders leave the depot daily.",
    )
    .unwrap();
    let script = calls("When", "search_knowledge", json!({ "query": "depot" }), "Every day [1].");
    let scene =
        Scene::scripted(script.into(), &format!("[knowledge]\npaths = [{:?}]", documents.path()));

    let mut terminal = scene.alice();
    terminal.say("When").shows("shipping.md").click("[1].").shows("Orders leave the depot daily.");
}

#[test]
fn a_sub_task_opens_from_its_row_and_f4_returns() {
    let sub_task = json!({ "name": "Stock", "goal": "Count the lamps" });
    let mut script =
        vec![says("Seven lamps", "We have seven."), says("Count the lamps", "Seven lamps.")];
    script.extend(calls("Look into it", "spawn_subtask", sub_task, "I have asked."));
    let scene = Scene::scripted(script.into(), "");

    let mut terminal = scene.alice();
    terminal.say("Look into it").shows("▸ Count the lamps").shows("  COMPLETED");
    terminal.keys("\t").shows("enter open").keys("\r").shows("• Seven lamps.").shows("f4 Parent");
    terminal.keys("\x1bOS").shows("┃ Look into it");
}
