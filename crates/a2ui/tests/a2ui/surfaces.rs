//! Surface state, diffs, splitting, and what a client sends back.

use a2ui::{Action, ClientMessage, Surface, is_media_type, split};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

fn holding(data: Value) -> Surface {
    fold(&decode(card(json!([text("root", "Hi")]), data)))
}

fn with_button() -> Surface {
    let button = json!({"id": "go", "component": "Button", "child": "t", "action": {"event": {"name": "go"}}});
    fold(&decode(card(json!([column("root", json!(["go"])), button, text("t", "Go")]), json!({}))))
}

#[test]
fn only_a_declared_event_is_genuine() {
    let surface = with_button();
    let genuine = press(&surface, "go");
    let forgeries = [
        Action { name: "refund".into(), ..genuine.clone() },
        Action { surface_id: "other".into(), ..genuine.clone() },
        Action { source_component_id: "t".into(), ..genuine.clone() },
        Action { source_component_id: "none".into(), ..genuine },
    ];
    assert!(forgeries.iter().all(|forgery| surface.check_action(forgery).is_err()));
}

#[test]
fn client_messages_are_read_in_both_spellings() {
    let sent = ClientMessage::Action(press(&with_button(), "go"));
    let mut single = json!(sent);
    assert_eq!(ClientMessage::parse_all(&json!([single])), Ok(vec![sent.clone()]));
    single["version"] = "v0.9.1".into();
    assert_eq!(ClientMessage::parse_all(&single), Ok(vec![sent]));
    for bad in [
        json!([]),
        json!("x"),
        json!({"version": "v0.9"}),
        json!({"version": "v0.9", "action": {"name": 1}}),
    ] {
        assert!(ClientMessage::parse_all(&bad).is_err());
    }
    assert!(is_media_type("application/json+a2ui") && !is_media_type("application/json"));
}

#[test]
fn a_diff_sends_only_what_changed_and_disarms_what_is_gone() {
    let diff =
        holding(json!({"a": {"b": 1, "c": 2}})).diff(&holding(json!({"a": {"b": 1, "c": 3}})));
    assert_eq!(
        json!(diff),
        json!([{"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/a/c", "value": 3}}])
    );

    let (old, new) = (with_button(), holding(json!({})));
    let client = fold(&[old.to_messages(), old.diff(&new)].concat());
    assert!(client.check_action(&press(&old, "go")).is_err());
    assert_eq!(client.diff(&new), []);
}

#[test]
fn a_write_that_fails_changes_nothing() {
    let mut surface = holding(json!({"list": [], "n": 1}));
    for path in ["/list/4000000000", "/new/a/4000000000", "/n/x", "/list/x", &"/a".repeat(10_000)] {
        assert!(surface.set(path, Some(1.into())).is_err());
    }
    assert_eq!(surface.data(), &json!({"list": [], "n": 1}));
}

#[test]
fn a_large_surface_is_split_into_batches_that_fit() {
    let components = (0..300).map(|at| text(&format!("t{at}"), "é\"")).collect();
    let rows: Vec<_> = (0..500).map(|at| json!({"id": at})).collect();
    let surface =
        fold(&decode(card(components, json!({"table": {"rows": rows}, "constructor": 1}))));
    let batches = split(surface.to_messages(), 1_000);
    assert!(batches.iter().all(|batch| json!(batch).to_string().len() <= 1_000));
    assert_eq!(fold(&batches.concat()), surface);
}

proptest! {
    #[test]
    fn a_diff_leads_to_the_newer_data(old in any_json(), new in any_json()) {
        let (old, new) = (holding(old), holding(new));
        prop_assert_eq!(fold(&[old.to_messages(), old.diff(&new)].concat()), new);
    }

    #[test]
    fn splitting_and_storing_change_nothing(data in any_json(), max_bytes in 0..400usize) {
        let surface = holding(data);
        prop_assert_eq!(&fold(&split(surface.to_messages(), max_bytes).concat()), &surface);
        let stored = serde_json::to_string(&surface).unwrap();
        prop_assert_eq!(surface.weight(), stored.len());
        prop_assert_eq!(serde_json::from_str::<Surface>(&stored).unwrap(), surface);
    }
}
