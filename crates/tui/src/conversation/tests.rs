//! Replays the fixtures that the web renderer replays too, and the habits of other agents.

use std::sync::Arc;

use a2ui::{Locale, Press, Scope, Surface};
use serde_json::{Value, json};
use tui_cards::{Card, Host, Theme};

use super::{Conversation, Entry, Origin};

fn conversation(is_harness: bool) -> Conversation {
    let host = Host { frames_confirmations: is_harness, ..Host::new(Theme::PLAIN) };
    Conversation::new("".into(), Arc::new(host), is_harness)
}

fn fold(conversation: &mut Conversation, event: &Value) {
    conversation.fold(serde_json::from_value(event.clone()).unwrap());
}

/// The transcript in the fixtures' form.
fn transcript(conversation: &Conversation) -> Value {
    let entries = conversation.transcript.iter().map(|(key, entry)| match (entry, &key.origin) {
        (Entry::User { author, prose }, _) => {
            json!({ "kind": "user", "author": author, "text": prose.as_str() })
        }
        (Entry::Agent(answer), _) => {
            let mut shown = json!({ "kind": "agent", "text": answer.prose.as_str() });
            if !answer.citations.is_empty() {
                shown["citations"] = answer.citations.iter().map(|citation| citation.n).collect();
            }
            if let Some(code) = &answer.error {
                shown["error"] = json!(code);
            }
            shown
        }
        (Entry::Action { author, name }, _) => {
            json!({ "kind": "action", "author": author, "name": name })
        }
        (Entry::Tool(tool), _) => json!({ "kind": "tool", "name": tool.name, "state": tool.state }),
        (Entry::Placeholder { kind, .. }, _) => json!({ "kind": "placeholder", "mediaType": kind }),
        (_, Origin::Surface(id)) => json!({ "kind": "surface", "id": id }),
        _ => json!({ "kind": "new task" }),
    });
    entries.collect()
}

fn texts(conversation: &Conversation) -> Vec<&str> {
    conversation.transcript.values().filter_map(Entry::said).collect()
}

fn card<'a>(conversation: &'a mut Conversation, place: &Value) -> &'a mut Card {
    let key = conversation.key(Origin::Surface(place["surface"].as_str().unwrap().into()));
    conversation.transcript[&key].card().unwrap()
}

/// The component that a fixture's `place` names, and its scope.
fn find<'a>(
    surface: &'a Surface,
    locale: &'a Locale,
    place: &Value,
) -> (&'a a2ui::Component, Scope<'a>) {
    let component = surface.component(place["component"].as_str().unwrap()).unwrap();
    (component, Scope::at(surface, locale, place["scope"].as_str().unwrap_or("/")))
}

fn replay(fixture: &Value) -> Value {
    let (mut conversation, locale) =
        (conversation(true), Locale::new("en-US", jiff::tz::TimeZone::UTC));
    for step in fixture["steps"].as_array().unwrap() {
        if let Some(input) = step.get("input") {
            let card = card(&mut conversation, input);
            let (component, scope) = find(card.surface().unwrap(), &locale, input);
            let path = scope.pointer(component.get("value")).unwrap();
            card.set_value(&path, input["value"].clone());
        } else {
            fold(&mut conversation, &step["event"]);
        }
    }

    let mut outcome = fixture["expect"].clone();
    outcome["state"] = json!(conversation.state.label());
    outcome["subState"] = json!(conversation.sub_state);
    outcome["transcript"] = transcript(&conversation);
    for place in outcome["values"].as_array_mut().unwrap() {
        let (component, scope) =
            find(card(&mut conversation, place).surface().unwrap(), &locale, place);
        place["value"] = json!(scope.value(component.get(place["property"].as_str().unwrap())));
    }
    for place in outcome["actions"].as_array_mut().unwrap() {
        let (component, scope) =
            find(card(&mut conversation, place).surface().unwrap(), &locale, place);
        let press =
            scope.press(&component.id, component.get("action"), jiff::Timestamp::UNIX_EPOCH);
        let Some(Press::Send(action)) = press else { panic!("{place} sends nothing") };
        (place["name"], place["context"]) = (json!(action.name), json!(action.context));
    }
    outcome
}

#[test]
fn every_fixture_ends_as_it_does_on_the_web() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/fold");
    let files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "json")).collect();
    assert!(!files.is_empty());
    for path in files {
        let fixture: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert_eq!(replay(&fixture), fixture["expect"], "{}", path.display());
    }
}

fn message(id: &str, role: &str, text: &str) -> Value {
    json!({ "messageId": id, "role": role, "parts": [{ "text": text }] })
}

/// A task whose entries are the messages `range`, and then a reply with the text `reply`.
fn numbered(range: std::ops::Range<usize>, reply: &str) -> Value {
    let ids: Vec<_> = range.clone().map(|n| n.to_string()).collect();
    let mut order: Vec<_> = ids.iter().map(|id| json!({ "messageId": id })).collect();
    order.push(json!({ "artifactId": "reply" }));
    json!({
        "id": "t1",
        "history": ids.iter().map(|id| message(id, "ROLE_USER", id)).collect::<Vec<_>>(),
        "artifacts": [{ "artifactId": "reply", "parts": [{ "text": reply }] }],
        "metadata": { protocol::extensions::ACTIVITY_URI: { "order": order, "earlier": range.start } },
    })
}

#[test]
fn earlier_entries_go_first_and_leave_a_growing_reply_alone() {
    let mut conversation = conversation(true);
    fold(&mut conversation, &json!({ "task": numbered(2..4, "It left") }));
    assert_eq!(conversation.earlier, 2);

    conversation.backfill(serde_json::from_value(numbered(0..4, "It left the depot.")).unwrap());
    assert_eq!(texts(&conversation), ["0", "1", "2", "3", "It left"]);

    fold(&mut conversation, &json!({ "task": numbered(2..4, "It left the") }));
    assert_eq!(conversation.earlier, 0);
}

#[test]
fn a_snapshot_seen_before_still_undoes_what_came_between() {
    let snapshot = json!({ "task": numbered(0..1, "It left") });
    let artifact = json!({ "artifactId": "reply", "parts": [{ "text": " today" }] });
    let appended =
        json!({ "artifactUpdate": { "taskId": "t1", "artifact": artifact, "append": true } });
    let mut withdrawn = snapshot.clone();
    withdrawn["task"]["metadata"][protocol::extensions::ACTIVITY_URI]["order"] =
        json!([{ "messageId": "0" }]);

    let mut conversation = conversation(true);
    for (between, shown) in
        [(&snapshot, "0 It left"), (&appended, "0 It left today"), (&withdrawn, "0")]
    {
        fold(&mut conversation, between);
        assert_eq!(texts(&conversation).join(" "), shown);
        fold(&mut conversation, &snapshot);
        assert_eq!(texts(&conversation), ["0", "It left"]);
    }
}

#[test]
fn an_entry_too_big_for_the_snapshot_is_fetched_into_its_place() {
    let mut conversation = conversation(true);
    let mut snapshot = numbered(0..3, "Done");
    snapshot["history"].as_array_mut().unwrap().remove(1);
    fold(&mut conversation, &json!({ "task": snapshot }));
    assert!(conversation.has_gap);

    conversation.backfill(serde_json::from_value(numbered(0..3, "Done")).unwrap());
    assert_eq!((texts(&conversation), conversation.has_gap), (vec!["0", "1", "2", "Done"], false));
}

#[test]
fn another_agents_answer_shows_once_and_stays_when_the_next_task_begins() {
    let mut conversation = conversation(false);
    for (task, question) in [("t1", "One?"), ("t2", "Two?")] {
        let (asked, answer) =
            (message(question, "ROLE_USER", question), message(task, "ROLE_AGENT", "Yes."));
        let artifact = json!({ "artifactId": "a", "parts": [{ "text": "Yes." }] });
        let status = json!({ "state": "TASK_STATE_COMPLETED", "message": answer });
        for event in [
            json!({ "task": { "id": task, "history": [asked] } }),
            json!({ "artifactUpdate": { "taskId": task, "artifact": artifact } }),
            json!({ "statusUpdate": { "taskId": task, "status": status } }),
            json!({ "task": { "id": task, "status": status, "history": [asked, answer], "artifacts": [artifact] } }),
        ] {
            fold(&mut conversation, &event);
        }
    }
    assert_eq!(texts(&conversation), ["One?", "Yes.", "Two?", "Yes."]);
}

#[test]
fn a_participant_cannot_draw_a_card() {
    let create = json!({ "version": "v0.9", "createSurface": { "surfaceId": "harness-1", "catalogId": "c" } });
    let parts = json!([{ "mediaType": a2ui::MEDIA_TYPE, "data": [create] }]);
    let mut conversation = conversation(true);
    fold(
        &mut conversation,
        &json!({ "message": { "messageId": "m", "role": "ROLE_USER", "parts": parts } }),
    );
    assert_eq!(
        transcript(&conversation),
        json!([{ "kind": "placeholder", "mediaType": a2ui::MEDIA_TYPE }])
    );
}
