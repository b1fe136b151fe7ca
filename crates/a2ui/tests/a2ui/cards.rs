//! Confirmations, forms, commands, questions and links.

use a2ui::cards::{self, Confirmation, Status};
use a2ui::{Locale, Surface};
use serde_json::{Map, Value, json};

use crate::support::*;

/// A schema and arguments whose names would be read as bindings if they were a context's keys.
pub(crate) fn ticket() -> (Value, Map<String, Value>) {
    let schema = json!({
        "type": "object",
        "properties": {
            "path": {"type": "string", "description": "Where it broke"},
            "priority": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
            "call": {"type": "boolean"},
            "queue": {"$ref": "#/$defs/Queue"},
            "tags": {"type": "array"},
            "constructor": {"type": "string"},
        },
        "required": ["path"],
        "$defs": {"Queue": {"enum": ["sales", "repairs"]}},
    });
    let stored = json!({"path": "shelf", "priority": 9_007_199_254_740_993u64, "call": false, "queue": "sales", "tags": ["oak"]});
    (schema, object(stored))
}

pub(crate) fn pending<'a>(
    schema: &'a Value,
    arguments: &'a Map<String, Value>,
) -> Confirmation<'a> {
    Confirmation {
        surface_id: "harness-1",
        title: "File a ticket",
        tool: "desk__file_ticket",
        description: "",
        schema,
        arguments,
        token: Some("secret"),
        expires_at: "2031-05-17T09:30:00Z".parse().unwrap(),
        origin: None,
        status: Status::Pending,
        reference: None,
        detail: None,
    }
}

fn enter(surface: &mut Surface, label: &str, value: Value) {
    let control = surface.components().find(|control| control.str("label") == Some(label)).unwrap();
    let path = surface.scope(&Locale::default()).pointer(control.get("value")).unwrap();
    surface.set(&path, Some(value)).unwrap();
}

#[test]
fn edits_on_the_card_are_coerced_and_merged() {
    let (schema, stored) = ticket();
    let mut surface = fold(&cards::confirmation(&pending(&schema, &stored)));
    assert_eq!(surface.get("/arguments"), Some(&json!(stored)));
    assert_eq!(json!(press(&surface, "dismiss").context), json!({"token": "secret"}));

    enter(&mut surface, "priority", " 4 ".into());
    enter(&mut surface, "call", true.into());
    enter(&mut surface, "queue", json!(["repairs"]));
    let action = press(&surface, "confirm");

    assert_eq!(
        (action.name.as_str(), &action.context["token"]),
        (cards::CONFIRM, &json!("secret"))
    );
    let merged = cards::edited(&schema, &stored, &action.context["arguments"]).unwrap();
    assert_eq!(
        json!(merged),
        json!({"path": "shelf", "priority": 4, "call": true, "queue": "repairs", "tags": ["oak"]})
    );
}

#[test]
fn only_simple_arguments_can_be_edited() {
    let (schema, stored) = ticket();
    for unchanged in [Value::Null, json!({}), json!(stored)] {
        assert_eq!(cards::edited(&schema, &stored, &unchanged).as_ref(), Ok(&stored));
    }
    let refused = json!([
        {"priority": "urgent"}, {"priority": "1.5"}, {"priority": ""}, {"priority": "NaN"}, {"call": "maybe"}, {"queue": "legal"},
        {"tags": ["pine"]}, {"tags": "pine"}, {"path": ["x"]}, {"path": {}}, {"path": null}, {"admin": true}, "path",
    ]);
    for edits in refused.as_array().unwrap() {
        assert!(cards::edited(&schema, &stored, edits).is_err(), "{edits}");
    }
}

#[test]
fn a_settled_card_shows_every_value_literally_and_has_no_buttons() {
    let arguments = object(
        json!({"to": "doc\u{202e}gpj.exe", "body": "![x](https://example.com)\n```", "meta": {"a": [1]}, "n": 2, "*": ""}),
    );
    let card = Confirmation {
        status: Status::Committed,
        reference: Some("T-1"),
        origin: Some("Stock"),
        ..pending(&Value::Null, &arguments)
    };
    let surface = fold(&cards::confirmation(&card));
    assert_eq!(
        texts(&surface),
        [
            "File a ticket",
            "desk__file_ticket, from the sub-task Stock",
            "to",
            "```\ndoc\\u202egpj.exe\n```",
            "body",
            "````\n![x](https://example.com)\n```\n````",
            "meta",
            "```\n{\n  \"a\": [\n    1\n  ]\n}\n```",
            "n",
            "2",
            "\\*",
            "```\n\"\"\n```",
            "Committed. Reference: T-1",
        ]
    );
    assert_eq!(
        (surface.get("/status"), surface.get("/reference")),
        (Some(&json!("committed")), Some(&json!("T-1")))
    );
    assert!(!json!(surface).to_string().contains("secret"));
}

#[test]
fn what_a_control_could_hide_is_shown_whole_and_read_only() {
    let arguments =
        object(json!({"long": "é".repeat(70_000), "hidden": "a\u{200b}b", "constructor": "x"}));
    let surface = fold(&cards::confirmation(&pending(&Value::Null, &arguments)));
    assert_eq!(surface.get("/edits"), Some(&json!({})));
    let shown = texts(&surface).concat();
    assert_eq!(shown.matches('é').count(), 70_000);
    assert!(shown.contains("a\\u200bb") && shown.contains("Expires May 17, 09:30."));
}

#[test]
fn a_form_waits_for_required_values_and_leaves_out_empty_ones() {
    let (schema, _) = ticket();
    let mut surface = fold(&cards::form("form-1", "file", "", "Files a ticket", &schema));
    let locale = Locale::default();
    let failed = |surface: &Surface| {
        surface.scope(&locale).failed_checks(surface.component("submit").unwrap()).join("")
    };
    assert_eq!(failed(&surface), "Path is required");

    enter(&mut surface, "Path", "007".into());
    enter(&mut surface, "Tags (optional)", "oak, pine".into());
    enter(&mut surface, "Constructor (optional)", "Shop".into());

    assert_eq!(failed(&surface), "");
    let arguments = cards::form_arguments(&schema, &press(&surface, "submit").context["arguments"]);
    assert_eq!(
        json!(arguments.unwrap()),
        json!({"path": "007", "tags": ["oak", "pine"], "constructor": "Shop"})
    );
}

#[test]
fn a_command_takes_pairs_json_or_a_bare_value() {
    let (schema, _) = ticket();
    let read = |text| {
        cards::command_arguments(&schema, text).map(Value::from).map_err(|error| error.to_string())
    };
    assert_eq!(read(" "), Ok(json!({})));
    assert_eq!(read(r#"{"path": "a"}"#), Ok(json!({"path": "a"})));
    assert_eq!(read("it's #2 in C:\\shop"), Ok(json!({"path": "it's #2 in C:\\shop"})));
    assert_eq!(
        read("top shelf  priority=2 call=yes"),
        Ok(json!({"path": "top shelf", "priority": 2, "call": true}))
    );
    assert_eq!(
        read(r#"path="a call=b" tags=["x", "y"]"#),
        Ok(json!({"path": "a call=b", "tags": ["x", "y"]}))
    );
    assert_eq!(read("priority=high"), Err(r#""priority" must be a whole number"#.into()));
    assert_eq!(read("path=a path=b"), Err(r#""path" is given twice"#.into()));
    assert!(read("pth=a").unwrap_err().contains("the arguments are path, priority"));
    assert!(cards::argument_hint(&schema).starts_with("path=… [priority=…]"));
}

#[test]
fn a_question_has_buttons_until_it_is_answered() {
    let options = ["Oak".to_owned(), "Pine".to_owned()];
    let action = press(&fold(&cards::question("question-1", &options, None)), "option-1");
    assert_eq!((action.name.as_str(), &action.context["answer"]), (cards::ANSWER, &json!("Pine")));
    assert_eq!(
        texts(&fold(&cards::question("question-1", &options, Some("Pine")))),
        ["Answered: Pine"]
    );
}

#[test]
fn every_card_meets_the_published_schema() {
    let (schema, stored) = ticket();
    let card = pending(&schema, &stored);
    let all = [
        cards::confirmation(&card),
        cards::confirmation(&Confirmation {
            status: Status::Failed,
            detail: Some("No room"),
            ..card
        }),
        cards::form("form-1", "file", "File", "", &schema),
        cards::form("form-2", "ping", "", "", &json!({})),
        cards::question("question-1", &["Oak".into()], None),
        cards::link("link-1", "Billing asks", "Open", "https://example.com/ui/?task=1"),
    ];
    assert_published_schema("basic", &all.concat());
    assert!(
        fold(&cards::link("link-2", "Billing asks", "Open", "javascript:x"))
            .component("open")
            .is_none()
    );
}
