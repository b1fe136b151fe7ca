//! Scenarios on the whole screen, with no terminal and no network.

use std::time::Instant;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use protocol::extensions::{
    A2UI_URI, ACTIVITY_URI, COMMANDS_URI, STATUS_KEY, STATUS_URI, TASK_KEY,
};
use protocol::{ClientError, Message};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use serde_json::{Value, from_value, json};
use tui_cards::Theme;

use super::{App, Command};
use crate::Agent;
use crate::network::{News, Request};
use crate::view::DrawnRow;

struct Scene {
    app: App,
    size: (u16, u16),
}

impl Scene {
    fn new(size: (u16, u16)) -> Self {
        let commands = json!([
            { "name": "status", "description": "Show the task's state" },
            { "name": "invite", "description": "Add a participant", "argument_hint": "ID ROLE" },
        ]);
        let ours = json!({ "localUser": "alice", "suggestions": ["Where is my order?"] });
        let card = json!({ "name": "Front desk", "description": "Helps with orders", "capabilities": { "extensions": [
            { "uri": ACTIVITY_URI, "params": ours },
            { "uri": COMMANDS_URI, "params": { "commands": commands } },
            { "uri": STATUS_URI },
            { "uri": A2UI_URI },
        ] } });
        let agent = Agent::new(
            &from_value(card).unwrap(),
            "http://127.0.0.1:8080".parse().unwrap(),
            "alice",
        );
        let mut scene = Self { app: App::new(agent, Theme::PLAIN, Default::default(), None), size };
        scene.screen();
        scene.app.take_commands();
        scene
    }

    /// Opens a parked task whose messages alternate between alice and the agent.
    fn with_messages(size: (u16, u16), texts: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let history = texts.into_iter().enumerate().map(|(n, text)| {
            let role = ["ROLE_USER", "ROLE_AGENT"][n % 2];
            json!({ "messageId": n.to_string(), "role": role, "parts": [{ "text": text.into() }] })
        });
        let mut scene = Self::new(size);
        scene.fold(json!({ "task": {
            "id": "t1", "status": { "state": "TASK_STATE_INPUT_REQUIRED" }, "history": history.collect::<Value>(),
            "metadata": { STATUS_KEY: { "sub_state": "awaiting-next-message" } },
        } }));
        scene
    }

    fn fold(&mut self, event: Value) {
        self.app.fold(from_value(event).unwrap());
        self.screen();
    }

    fn update(&mut self, message: Value, metadata: Value) {
        let status = json!({ "state": "TASK_STATE_INPUT_REQUIRED", "message": message });
        self.fold(
            json!({ "statusUpdate": { "taskId": "t1", "status": status, "metadata": metadata } }),
        );
    }

    fn screen(&mut self) -> String {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        let frame = terminal.draw(|frame| self.app.draw(frame, Instant::now())).unwrap();
        let rows = frame.area.rows().map(|row| DrawnRow::read(frame.buffer, row).text);
        rows.map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    #[track_caller]
    fn shows(&mut self, text: &str) {
        let screen = self.screen();
        assert!(screen.contains(text), "no {text:?} in:\n{screen}");
    }

    fn input(&mut self, event: Event) {
        self.app.input(event);
        self.screen();
    }

    fn press(&mut self, code: KeyCode) {
        self.input(Event::Key(code.into()));
    }

    fn ctrl(&mut self, letter: char) {
        self.input(Event::Key(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)));
    }

    fn write(&mut self, text: &str) {
        text.chars().for_each(|character| self.press(KeyCode::Char(character)));
    }

    /// Does something with the left button on the first character of `text`.
    fn point(&mut self, kind: fn(MouseButton) -> MouseEventKind, text: &str) {
        let screen = self.screen();
        let found =
            screen.lines().enumerate().find_map(|(y, row)| Some((y, row.split_once(text)?.0)));
        let (row, before) = found.unwrap_or_else(|| panic!("no {text:?} in:\n{screen}"));
        let (row, column) = (row as u16, tui_cards::text::width(before) as u16);
        let modifiers = KeyModifiers::NONE;
        self.input(Event::Mouse(MouseEvent {
            kind: kind(MouseButton::Left),
            column,
            row,
            modifiers,
        }));
    }

    fn requests(&mut self) -> impl Iterator<Item = Request> {
        self.app.take_commands().into_iter().filter_map(|command| match command {
            Command::Network(request) => Some(request),
            _ => None,
        })
    }

    fn sent(&mut self) -> Vec<Message> {
        let messages = self.requests().filter_map(|request| match request {
            Request::Send(request) | Request::Report(request) => Some(request.message),
            _ => None,
        });
        messages.collect()
    }

    fn opened(&mut self) -> Option<String> {
        self.requests().find_map(|request| match request {
            Request::Open(task) => task.as_deref().map(str::to_owned),
            _ => None,
        })
    }
}

fn cited_answer() -> Value {
    let citation = json!({ "n": 1, "source": "help/shipping.md", "title": "Shipping", "quote": "Orders leave daily." });
    json!({
        "messageId": "cited", "role": "ROLE_AGENT", "parts": [{ "text": "It left **today** [1], not [7]." }],
        "metadata": { ACTIVITY_URI: { "citations": [citation] } },
    })
}

fn details() -> Value {
    json!({ TASK_KEY: {
        "name": "Where is my order?",
        "acceptance_criteria": [{ "text": "The order is found", "met": true }],
        "participants": [{ "id": "alice", "kind": "human", "role": "reporter" }],
        "parent_tasks": [{ "task_id": "t0" }],
        "sub_tasks": [{ "task_id": "t2", "state": "COMPLETED" }, { "task_id": "t3", "state": "WORKING" }],
        "plan": { "steps": [
            { "id": "a", "name": "Find it", "state": "done", "output": "Order 7" },
            { "id": "b", "name": "Tell alice", "state": "active", "depends_on": ["a"] },
        ] },
    } })
}

#[test]
fn the_screens() {
    insta::assert_snapshot!("welcome", Scene::new((80, 24)).screen());

    let mut scene = Scene::with_messages((120, 26), ["Where is my order?"]);
    let round = json!({ "kind": "round", "id": "r", "round": 1, "state": "done", "ms": 1240, "inputTokens": 900, "outputTokens": 31 });
    let tool =
        json!({ "kind": "tool", "id": "k", "name": "orders__find", "state": "done", "ms": 12 });
    for span in [round, tool] {
        scene.update(Value::Null, json!({ ACTIVITY_URI: span }));
    }
    scene.update(cited_answer(), details());
    for tab in ["task", "plan", "trace"] {
        insta::assert_snapshot!(tab, scene.screen());
        scene.press(KeyCode::F(2));
    }

    scene.size = (80, 24);
    scene.write("/");
    insta::assert_snapshot!("narrow", scene.screen());
    scene.press(KeyCode::F(1));
    insta::assert_snapshot!("help", scene.screen());
}

#[test]
fn no_size_is_too_small_to_draw() {
    let mut scene = Scene::with_messages((1, 1), ["本棚 👩‍🔬"]);
    scene.update(cited_answer(), details());
    scene.press(KeyCode::F(3));
    for open in ['/', 'f', 't', '?'] {
        match open {
            '/' => scene.write("/"),
            '?' => scene.press(KeyCode::F(1)),
            letter => scene.ctrl(letter),
        }
        for size in (0..14).flat_map(|width| (0..9).map(move |height| (width, height))) {
            scene.size = size;
            assert_eq!(scene.screen().lines().count(), usize::from(size.1));
        }
        scene.press(KeyCode::Esc);
    }
}

#[test]
fn a_message_declares_the_renderer_and_returns_if_it_cannot_be_sent() {
    let mut scene = Scene::new((80, 24));
    scene.write("One");
    scene.press(KeyCode::Enter);
    let [message] = scene.sent().try_into().unwrap();
    let catalogs =
        json!({ "v0.9": { "supportedCatalogIds": [a2ui::BASIC_CATALOG, a2ui::RICH_CATALOG] } });
    let declared = json!({ ACTIVITY_URI: { "surface": { "modality": "text" } }, "a2uiClientCapabilities": catalogs });
    assert_eq!(json!(message.metadata), declared);

    scene.write("Two");
    scene.app.receive(News::Unsent(Box::new(message), ClientError::Forbidden("no".into())));
    scene.shows("Not sent: the agent refused access: no");
    assert_eq!(scene.app.composer.draft.text(), "One\nTwo");
}

#[test]
fn the_arrows_reach_earlier_messages_and_keep_the_draft() {
    let mut scene = Scene::with_messages((80, 24), ["First", "Yes", "Second"]);
    scene.write("Draft");
    let mut drafts = Vec::new();
    for code in [KeyCode::Up, KeyCode::Up, KeyCode::Up, KeyCode::Down, KeyCode::Down] {
        scene.press(code);
        drafts.push(scene.app.composer.draft.text().to_owned());
    }
    assert_eq!(drafts, ["Second", "First", "First", "Second", "Draft"]);
}

#[test]
fn enter_completes_a_partial_command_and_sends_a_whole_one() {
    let mut scene = Scene::new((80, 24));
    scene.write("/inv");
    scene.press(KeyCode::Enter);
    scene.shows("/invite ID ROLE");
    assert!(scene.sent().is_empty());

    scene.ctrl('u');
    scene.write("/status");
    scene.press(KeyCode::Enter);
    assert_eq!(scene.sent()[0].text(), "/status");
}

#[test]
fn a_slash_asks_for_the_commands_that_have_come_since() {
    let mut scene = Scene::new((80, 24));
    scene.write("/desk/");
    assert!(matches!(scene.requests().collect::<Vec<_>>()[..], [Request::Commands]));

    scene.press(KeyCode::Backspace);
    scene.app.receive(News::Commands(from_value(json!([{ "name": "desk__orders" }])).unwrap()));
    scene.shows("/desk__orders");
}

#[test]
fn complete_and_cancel_act_only_on_an_open_task() {
    let mut scene = Scene::with_messages((80, 24), ["Hello"]);
    scene.ctrl('d');
    assert!(scene.sent()[0].parts[0].is_complete());

    scene.fold(json!({ "statusUpdate": { "taskId": "t1", "status": { "state": "TASK_STATE_COMPLETED" } } }));
    for letter in ['c', 'd'] {
        scene.ctrl(letter);
        scene.shows("The task is already COMPLETED.");
    }
    assert_eq!(scene.requests().count(), 0);
}

#[test]
fn a_marker_opens_its_passage_by_mouse_and_by_key() {
    let mut scene = Scene::with_messages((80, 24), ["Where is my order?"]);
    scene.update(cited_answer(), Value::Null);
    scene.point(MouseEventKind::Down, "[7]");
    assert!(!scene.screen().contains("Orders leave daily."));

    scene.point(MouseEventKind::Down, "[1]");
    scene.shows("Orders leave daily.");
    scene.press(KeyCode::Tab);
    scene.press(KeyCode::Enter);
    assert!(!scene.screen().contains("Orders leave daily."));

    scene.ctrl('r');
    scene.shows("It left today [1]");
}

#[test]
fn enter_opens_a_sub_task_and_f4_the_parent() {
    let mut scene = Scene::with_messages((80, 24), ["Hello"]);
    scene.update(Value::Null, details());
    scene.update(Value::Null, details());
    assert_eq!(scene.requests().filter(|it| matches!(it, Request::Describe(_))).count(), 3);

    for code in [KeyCode::Tab, KeyCode::Down, KeyCode::Enter] {
        scene.press(code);
    }
    assert_eq!(scene.opened().as_deref(), Some("t3"));

    scene.update(Value::Null, details());
    scene.press(KeyCode::F(4));
    assert_eq!(scene.opened().as_deref(), Some("t0"));
}

#[test]
fn the_reader_keeps_their_place_through_new_entries_and_a_resize() {
    let mut scene = Scene::with_messages(
        (80, 24),
        (0..100).map(|n| format!("Entry {n}. {}", "word ".repeat(30))),
    );
    scene.ctrl('f');
    scene.write("ENTRY 41");
    scene.shows("1 of 1");
    scene.press(KeyCode::Esc);
    let before = scene.screen();

    scene.update(cited_answer(), Value::Null);
    assert_eq!(scene.screen(), before);
    scene.size = (50, 24);
    scene.shows("Entry 41.");

    scene.press(KeyCode::Esc);
    scene.shows("It left");
}

#[test]
fn dragging_copies_what_is_under_it() {
    let mut scene = Scene::with_messages((80, 24), ["Hello", "Code 本棚 42\nand more!"]);
    scene.point(MouseEventKind::Down, "本棚");
    scene.point(MouseEventKind::Up, "!");
    let copied = scene.app.take_commands().into_iter().find_map(|command| match command {
        Command::Copy(text) => Some(text),
        _ => None,
    });
    assert_eq!(copied.as_deref(), Some("本棚 42\nand more!"));
}

#[test]
fn the_task_list_filters_and_opens() {
    let mut scene = Scene::new((80, 24));
    scene.ctrl('t');
    let task = |id, name| json!({ "id": id, "status": { "state": 6 }, "metadata": { TASK_KEY: { "name": name } } });
    let page = json!({ "tasks": [task("t1", "A refund"), task("t2", "A lamp")] });
    scene.app.receive(News::Listed(Ok(from_value(page).unwrap())));
    scene.write("LAMP");
    scene.press(KeyCode::Enter);
    assert_eq!(scene.opened().as_deref(), Some("t2"));
}

#[test]
fn a_pasted_filter_reads_on_through_the_pages() {
    let mut scene = Scene::new((80, 24));
    scene.ctrl('t');
    let task = |n: usize| json!({ "id": format!("t{n}"), "status": { "state": 6 } });
    let page = |tasks: Value, next| {
        News::Listed(Ok(from_value(json!({ "tasks": tasks, "nextPageToken": next })).unwrap()))
    };
    scene.app.receive(page((0..50).map(task).collect(), "more"));
    scene.input(Event::Paste("t77".into()));
    assert!(
        scene
            .requests()
            .any(|it| matches!(it, Request::List { page_token } if &*page_token == "more"))
    );
    scene.app.receive(page((50..100).map(task).collect(), ""));
    scene.press(KeyCode::Enter);
    assert_eq!(scene.opened().as_deref(), Some("t77"));
}

#[test]
fn a_card_sends_what_was_typed_and_reports_an_unknown_component() {
    let action =
        json!({ "event": { "name": "reserve", "context": { "guest": { "path": "/guest" } } } });
    let components = json!([
        { "id": "root", "component": "Column", "children": ["odd", "guest", "book"] },
        { "id": "odd", "component": "Hologram" },
        { "id": "guest", "component": "TextField", "label": "Guest", "value": { "path": "/guest" } },
        { "id": "book", "component": "Button", "child": "label", "action": action },
        { "id": "label", "component": "Text", "text": "Reserve" },
    ]);
    let messages = json!([
        { "version": "v0.9", "createSurface": { "surfaceId": "s", "catalogId": a2ui::BASIC_CATALOG, "sendDataModel": true } },
        { "version": "v0.9", "updateComponents": { "surfaceId": "s", "components": components } },
    ]);
    let artifact = json!({ "artifactId": "ui-s", "parts": [{ "mediaType": a2ui::MEDIA_TYPE, "data": messages }] });
    let mut scene = Scene::with_messages((80, 24), ["A table, please."]);
    scene.fold(json!({ "artifactUpdate": { "taskId": "t1", "artifact": artifact } }));
    scene.shows("Hologram");

    scene.press(KeyCode::Tab);
    scene.write("Tobias");
    scene.press(KeyCode::Tab);
    scene.press(KeyCode::Enter);
    let [report, action] =
        scene.sent().try_into().map(|sent: [Message; 2]| sent.map(|it| json!(it))).unwrap();
    assert_eq!(report["parts"][0]["data"][0]["error"]["surfaceId"], "s");
    assert_eq!(action["parts"][0]["data"][0]["action"]["context"], json!({ "guest": "Tobias" }));
    assert_eq!(
        action["metadata"]["a2uiClientDataModel"]["surfaces"]["s"],
        json!({ "guest": "Tobias" })
    );
}

#[test]
fn tab_shows_the_top_of_a_tall_card() {
    let mut scene = Scene::with_messages((80, 24), ["Hello"]);
    let components = json!([
        { "id": "root", "component": "Column", "children": ["title", "name", "notes"] },
        { "id": "title", "component": "Text", "text": "What this is\n\nand why" },
        { "id": "name", "component": "TextField", "label": "Name" },
        { "id": "notes", "component": "Text", "text": "note\n".repeat(30) },
    ]);
    let data = json!([
        { "version": "v0.9", "createSurface": { "surfaceId": "s", "catalogId": a2ui::BASIC_CATALOG } },
        { "version": "v0.9", "updateComponents": { "surfaceId": "s", "components": components } },
    ]);
    let artifact =
        json!({ "artifactId": "ui-s", "parts": [{ "data": data, "mediaType": a2ui::MEDIA_TYPE }] });
    scene.fold(json!({ "artifactUpdate": { "taskId": "t1", "artifact": artifact } }));
    scene.press(KeyCode::Tab);
    scene.shows("What this is");
    scene.shows("Name");
}

#[test]
fn a_search_steps_through_every_match_and_keeps_it_through_a_resize() {
    let long = format!("{}needle one. {}NEEDLE two.", "word ".repeat(400), "word ".repeat(400));
    let mut scene = Scene::with_messages((80, 24), ["A needle (first)", &long]);
    let pointed = |scene: &mut Scene| {
        scene.screen().lines().find(|row| row.contains('▶')).unwrap().to_owned()
    };
    scene.ctrl('f');
    scene.write("Needle");
    for (status, row) in
        [("1 of 3", "NEEDLE"), ("2 of 3", "needle"), ("3 of 3", "(first)"), ("1 of 3", "NEEDLE")]
    {
        scene.shows(status);
        assert!(pointed(&mut scene).contains(row), "{status}");
        scene.press(KeyCode::Enter);
    }
    scene.size = (70, 24);
    assert!(pointed(&mut scene).contains("needle"));
    scene.write(" (");
    scene.shows("1 of 1");
}
