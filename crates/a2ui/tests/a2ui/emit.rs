//! `emit_ui`: what is repaired, what is refused, and what a basic client gets.

use a2ui::emit::{accept, description};
use a2ui::{BASIC_CATALOG, Canvas, Message, RICH_CATALOG};
use serde_json::{Value, json};

use crate::support::*;

fn draw(messages: Value, rich: bool) -> Result<Vec<Message>, String> {
    accept(&json!({"messages": messages}).to_string(), &canvas(rich))
        .map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(messages: Value, cause: &str) {
    let error = draw(messages, true).unwrap_err();
    assert!(error.contains(cause), "{error}");
    assert!(error.len() < 400 && !error.contains('\n'), "{error}");
}

fn only(root: Value) -> Value {
    card(json!([root]), json!({}))
}

fn button(action: Value) -> Value {
    card(
        json!([{"id": "root", "component": "Button", "child": "t", "action": action}, text("t", "Go")]),
        json!({}),
    )
}

/// `length` columns and a Text, each column listing the next `copies` times.
fn chain(length: usize, copies: usize) -> Value {
    let id = |at| if at == 0 { "root".to_owned() } else { format!("c{at}") };
    let columns = (0..length).map(|at| column(&id(at), vec![id(at + 1); copies].into()));
    card(columns.chain([text(&id(length), "leaf")]).collect(), json!({}))
}

#[test]
fn slips_with_one_meaning_are_repaired() {
    let clean = card(json!([column("root", json!(["t"])), text("t", "a\nb \\d")]), json!({"n": 1}));
    let list = clean.to_string();
    let row = &list[1..list.len() - 1];
    let slips = [
        format!(r#"{{"messages":{}}}"#, list.replace('}', ",}").replace(']', ",]")),
        format!(r#"{{"messages":{row}}}"#),
        row.replace("},{\"version", "}\n{\"version"),
        json!({"messages": list}).to_string(),
        json!({"messages": format!("```json\n{row}\n```")}).to_string(),
        json!({"messages": clean.as_array().unwrap().iter().map(Value::to_string).collect::<Vec<_>>()}).to_string(),
        list.replace(BASIC_CATALOG, "standard").replace("\"version\":\"v0.9\",", ""),
        list.replace("\\n", "\n").replace("\\\\d", "\\d"),
        list.replace("},{\"version\":\"v0.9\",", ","),
        list.replace(r#""children":["t"]"#, r#""children":{"explicitList":["t"]},"align":null"#),
    ];
    for slip in slips {
        assert_eq!(accept(&slip, &canvas(false)), Ok(decode(clean.clone())), "{slip}");
    }
}

#[test]
fn properties_of_version_0_8_are_translated() {
    let old = json!([
        {"id": "root", "component": {"Button": {"child": "t", "primary": true, "action": {"name": "go", "context": [{"key": "k", "value": {"literalNumber": 1}}]}}}},
        {"id": "t", "component": "Text", "text": {"literalString": "Go"}, "usageHint": "h1"},
    ]);
    let new = json!([
        {"id": "root", "component": "Button", "child": "t", "variant": "primary", "action": {"event": {"name": "go", "context": {"k": 1}}}},
        {"id": "t", "component": "Text", "text": "Go", "variant": "h1"},
    ]);
    assert_eq!(draw(card(old, json!({})), false), Ok(decode(card(new, json!({})))));
}

#[test]
fn arguments_that_are_cut_off_or_unclear_are_refused() {
    let whole = json!({"messages": only(text("root", "Hi"))}).to_string();
    for cut in 0..whole.len() {
        assert!(accept(&whole[..cut], &canvas(true)).is_err(), "{}", &whole[..cut]);
    }
    for unclear in [
        "{}",
        "[]",
        "null",
        r#"{"messages":"hello"}"#,
        &whole.replace("Hi", "say \"hi\" now"),
        &"[".repeat(100_000),
    ] {
        assert!(accept(unclear, &canvas(true)).is_err());
    }
}

#[test]
fn an_error_names_the_component_the_property_and_what_is_allowed() {
    assert_refused(
        only(json!({"id": "root", "component": "Text", "text": "", "variant": "huge"})),
        r#"Text "root", property "variant": must be one of h1, h2, h3, h4, h5, caption, body"#,
    );
    assert_refused(
        only(json!({"id": "root", "component": "Text", "text": "", "color": "red"})),
        r#""color" is not allowed; use text, variant"#,
    );
    assert_refused(
        only(json!({"id": "root", "component": "Marquee"})),
        r#"there is no type "Marquee"; use one of Text,"#,
    );
    assert_refused(only(text("root", call("upper", json!({})))), r#"there is no function "upper""#);
    assert_refused(
        only(json!({"id": "x".repeat(9_000), "component": "y".repeat(9_000)})),
        "there is no type",
    );
}

#[test]
fn a_surface_must_be_a_tree() {
    assert_refused(only(text("top", "Hi")), r#"no component has the id "root""#);
    assert_refused(only(column("root", json!(["gone"]))), r#"child "gone", which is missing"#);
    assert_refused(only(column("root", json!({"componentId": "root", "path": "/none"}))), "cycle");
    assert_refused(
        only(json!({"id": "root", "component": "Tabs", "tabs": [{"title": "", "child": "root"}]})),
        "cycle",
    );
    assert_refused(
        only(json!({"id": "root", "component": "Modal", "trigger": "a", "content": "b"})),
        "missing",
    );
    assert_refused(json!([only(text("root", ""))[1]]), "send createSurface first");
}

#[test]
fn the_limits_are_exact() {
    assert!(draw(chain(63, 1), true).is_ok());
    assert_refused(chain(64, 1), "depth limit of 64");
    assert!(draw(chain(14, 2), true).is_ok());
    assert_refused(chain(15, 2), "50000 nodes");
    assert_refused(chain(60, 2), "50000 nodes");

    let list = |items: usize| {
        let components =
            json!([column("root", json!({"componentId": "t", "path": "/all"})), text("t", "x")]);
        card(components, json!({"all": vec![0; items]}))
    };
    assert!(draw(list(49_999), true).is_ok());
    assert_refused(list(50_000), "50000 nodes");

    let many = |count: usize| {
        card(
            (1..count).map(|at| text(&at.to_string(), "")).chain([text("root", "")]).collect(),
            json!({}),
        )
    };
    assert!(draw(many(5_000), true).is_ok());
    assert_refused(many(5_001), "the limit is 5000");
    assert_refused(only(text("root", "x".repeat(600_000))), "512 KiB");
    let holding = |data| card(json!([text("root", "")]), data);
    assert_refused(holding(json!({"a": ["x".repeat(600_000)]})), "512 KiB");
    assert!(draw(holding(json!({"a": vec!["x".repeat(300_000); 2]})), true).is_ok());
    let surfaces = (0..101).map(|at| json!({"createSurface": {"surfaceId": at.to_string()}}));
    assert_refused(surfaces.collect(), "at most 100 surfaces");
}

#[test]
fn deeply_nested_calls_cost_no_more_than_their_size() {
    let condition = (0..30).fold(json!(true), |inner, _| call("not", json!({"value": inner})));
    assert!(
        draw(
            only(json!({"id": "root", "component": "CheckBox", "label": "", "value": condition})),
            true
        )
        .is_ok()
    );
}

#[test]
fn no_path_reaches_a_prototype() {
    for segment in ["__proto__", "constructor", "prototype"] {
        let path = format!("/a/{segment}");
        assert_refused(only(text("root", json!({"path": path}))), segment);
        assert_refused(
            only(text(
                "root",
                call("formatString", json!({"value": format!("${{not(value: {path})}}")})),
            )),
            segment,
        );
        assert_refused(only(column("root", json!({"componentId": "t", "path": segment}))), segment);
        assert_refused(
            button(json!({"event": {"name": "go", "context": {"k": [{"deep": {"path": path}}]}}})),
            segment,
        );
        let mut messages = only(text("root", ""));
        messages[2]["updateDataModel"]["path"] = path.into();
        assert_refused(messages, segment);
    }
}

#[test]
fn open_url_is_only_an_action() {
    let open = call("openUrl", json!({"url": "https://example.com"}));
    assert!(draw(button(json!({"functionCall": open})), true).is_ok());
    assert_refused(only(text("root", open.clone())), "openUrl");
    assert_refused(button(json!({"event": {"name": "go", "context": {"k": [open]}}})), "openUrl");
    assert_refused(
        only(text(
            "root",
            call("formatString", json!({"value": "${openUrl(url: 'https://example.com')}"})),
        )),
        "openUrl",
    );
}

#[test]
fn the_servers_names_are_reserved() {
    assert_refused(
        button(json!({"event": {"name": "harness.confirm"}})),
        "may not start with \"harness\"",
    );
    assert_refused(button(json!({"name": "harness.confirm"})), "may not start with \"harness\"");
    for id in ["harness-1", "question-1", "form-1"] {
        assert_refused(json!([Message::delete(id)]), "may not start with");
    }
}

pub(crate) fn rich_components() -> Value {
    let action = json!({"event": {"name": "open", "context": {"id": {"path": "id"}}}});
    json!([
        column("root", json!(["type", "cite", "metric", "code", "chart", "table"])),
        {"id": "type", "component": "Typography", "text": "2 * 3", "variant": "title", "tone": "muted"},
        {"id": "cite", "component": "CitationCard", "n": 1, "quote": "Invented"},
        {"id": "metric", "component": "MetricCard", "label": "Sales", "value": {"path": "/rows/0/total"}, "format": "currency", "currency": "EUR", "weight": 1},
        {"id": "code", "component": "CodeBlock", "code": "```", "language": "md"},
        {"id": "chart", "component": "ChartView", "kind": "bar", "data": {"path": "/rows"}, "x": "id", "series": [{"key": "total"}]},
        {"id": "table", "component": "DataTable", "rows": {"path": "/rows"}, "pageSize": 5,
         "columns": [{"key": "total", "label": "Sum", "format": "number"}], "rowAction": {"label": "Open", "action": action}},
    ])
}

fn rich_card() -> Value {
    card(rich_components(), json!({"rows": [{"id": "A", "total": 1200}]}))
}

#[test]
fn a_citation_comes_from_the_task_and_never_from_the_model() {
    let messages = draw(rich_card(), true).unwrap();
    let surface = fold(&messages);
    assert_eq!(surface.setup().catalog_id, RICH_CATALOG);
    assert_eq!(surface.component("cite").unwrap().str("quote"), Some("Oil it *yearly*."));
    assert_published_schema("rich", &messages);
    assert_refused(
        only(json!({"id": "root", "component": "CitationCard", "n": 2})),
        "retrieved no passage [2]",
    );
}

#[test]
fn a_basic_client_gets_every_rich_component_in_basic_ones() {
    let messages = draw(rich_card(), false).unwrap();
    assert_published_schema("basic", &messages);
    let surface = fold(&messages);
    assert_eq!(surface.setup().catalog_id, BASIC_CATALOG);
    assert_eq!(
        texts(&surface),
        [
            r"2 \* 3",
            r"\[1] Care",
            r"Oil it \*yearly\*.",
            "care.md",
            "Sales",
            "€1,200.00",
            "````md\n```\n````",
            "id",
            "total",
            "A",
            "1200",
            "Sum",
            "",
            "1,200",
            "Open",
        ]
    );
    assert_eq!(json!(press(&surface, "table::action").context), json!({"id": "A"}));
}

#[test]
fn a_later_call_updates_or_replaces_a_surface() {
    let surface = fold(&draw(rich_card(), false).unwrap());
    let canvas = Canvas { surface: &|_| Some(&surface), ..canvas(true) };
    let update = |component: Value| accept(&only(component)[1].to_string(), &canvas);

    let lowered = update(json!({"id": "root", "component": "Typography", "text": "New"})).unwrap();
    assert_eq!(texts(&fold(&[surface.to_messages(), lowered].concat())), ["New"]);
    assert!(update(column("code", json!(["root"]))).unwrap_err().to_string().contains("cycle"));

    let again = accept(&only(text("root", "Again")).to_string(), &canvas).unwrap();
    assert_eq!(fold(&[surface.to_messages(), again].concat()).components().count(), 1);
}

#[test]
fn the_description_has_a_working_example_and_only_the_clients_components() {
    let example = description(false).lines().nth(1).unwrap();
    assert_eq!(press(&fold(&accept(example, &canvas(false)).unwrap()), "b").name, "save");
    assert!(
        description(true).contains("\nDataTable(") && !description(false).contains("DataTable")
    );
    assert!(description(false).contains("\nSlider(label?*,min?,max,value*)"));
}
