//! `@a2ui/web_core` as the oracle for values, checks, two-way binding and actions.

use a2ui::{Locale, Press, Surface, client_data_model, read_file};
use jiff::tz::TimeZone;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::peers;
use crate::support::*;

const PROPERTIES: [&str; 6] = ["text", "url", "description", "name", "label", "value"];

fn describe(surface: &Surface, locale: &Locale) -> Value {
    let described = nodes(surface, locale).into_iter().map(|(node, scope)| {
        let action = match scope.press(&node.id, node.get("action"), <_>::default()) {
            Some(Press::Send(action)) => Some(a2ui::Action { timestamp: String::new(), ..action }),
            _ => None,
        };
        let values = PROPERTIES.map(|name| scope.value(node.get(name)));
        json!({"id": node.id, "path": scope.path(), "values": values, "errors": scope.failed_checks(node), "action": action})
    });
    described.collect()
}

/// What `resolve.mjs` prints for a case.
fn run(case: &Value) -> Value {
    let zone = TimeZone::get(case["zone"].as_str().unwrap()).unwrap();
    let locale = Locale::new(case["language"].as_str().unwrap(), zone);
    let messages = decode(case["messages"].clone());
    let mut surface = Surface::create(&messages[0]).unwrap();
    let mut refused =
        messages[1..].iter().filter(|message| surface.apply(message).is_err()).count();
    let before = describe(&surface, &locale);
    let inputs = nodes(&surface, &locale).into_iter().filter(|_| !case["typed"].is_null());
    let paths: Vec<_> =
        inputs.filter_map(|(node, scope)| scope.pointer(node.get("value"))).collect();
    refused +=
        paths.iter().filter(|path| surface.set(path, Some(case["typed"].clone())).is_err()).count();
    let (after, shared) = (describe(&surface, &locale), client_data_model([&surface]));
    json!({"before": before, "after": after, "refused": refused, "data": surface.data(), "shared": shared})
}

/// Where two values first differ. JavaScript has one type of number, so 1.0 is 1.
fn difference(ours: &Value, theirs: &Value) -> Option<String> {
    match (ours, theirs) {
        (Value::Number(a), Value::Number(b)) if a.as_f64() == b.as_f64() => None,
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => a
            .iter()
            .zip(b)
            .enumerate()
            .find_map(|(at, (a, b))| Some(format!("/{at}{}", difference(a, b)?))),
        (Value::Object(a), Value::Object(b)) if a.len() == b.len() => {
            a.iter().find_map(|(key, a)| Some(format!("/{key}{}", difference(a, &theirs[key])?)))
        }
        _ => (ours != theirs).then(|| format!(": we have {ours}, and web_core {theirs}")),
    }
}

fn assert_agrees(cases: Vec<Value>) {
    let results = peers::node("tests/peers/resolve.mjs", &json!(cases));
    let differences: Vec<_> = (cases.iter().enumerate())
        .filter_map(|(at, case)| {
            assert!(results[at]["before"].get(0).is_some(), "web_core drew nothing for {case}");
            Some(format!("{}\n  in {case}", difference(&run(case), &results[at])?))
        })
        .collect();
    assert!(
        differences.is_empty(),
        "{} cases differ:\n{}",
        differences.len(),
        differences[..differences.len().min(5)].join("\n")
    );
}

fn case(messages: Value, language: &str, zone: &str, typed: Value) -> Value {
    json!({"messages": messages, "language": language, "zone": zone, "typed": typed})
}

#[test]
fn the_official_examples_resolve_alike() {
    let settings = [("en-US", "UTC", "user@example.com"), ("de-DE", "America/Los_Angeles", "")];
    let cases = peers::examples().into_iter().flat_map(|example| {
        settings.map(|(language, zone, typed)| {
            case(json!(read_file(&example).unwrap()), language, zone, typed.into())
        })
    });
    assert_agrees(cases.collect());
}

#[test]
fn numbers_money_and_plurals_are_written_alike() {
    let mut cases = Vec::new();
    // French, Spanish and Polish are left out: see `icu4x_has_its_own_way_in_a_few_locales`.
    for language in ["en-US", "en-IN", "de-DE", "ru-RU", "ja-JP", "pt-BR"] {
        for value in [0.0, 1.0, 2.0, 5.0, -0.5, 1.005, 1234.5, -1234567.891, 1e15] {
            let calls = [
                call("formatNumber", json!({"value": value})),
                call("formatNumber", json!({"value": value, "decimals": 2, "grouping": false})),
                call("formatCurrency", json!({"value": value, "currency": "EUR"})),
                call("formatCurrency", json!({"value": value, "currency": "JPY"})),
                call("formatCurrency", json!({"value": value, "currency": "CHF"})),
                call("formatCurrency", json!({"value": value, "currency": "usd", "decimals": 0})),
                call(
                    "pluralize",
                    json!({"value": value, "one": "1", "few": "f", "many": "m", "other": "o"}),
                ),
            ];
            cases.extend(calls.map(|call| {
                case(card(json!([text("root", call)]), json!({})), language, "UTC", Value::Null)
            }));
        }
    }
    assert_agrees(cases);
}

/// `Intl` writes "1 JPY" and "1.234,5" here.
#[test]
fn icu4x_has_its_own_way_in_a_few_locales() {
    let write = |language, value: Value, format| {
        Locale::new(language, TimeZone::UTC).format(&value, format, Some("JPY"))
    };
    assert_eq!(write("fr-FR", json!(1), a2ui::Format::Currency), "1\u{a0}JP¥");
    assert_eq!(write("es-ES", json!(1234.5), a2ui::Format::Number), "1234,5");
}

#[test]
fn dates_are_written_alike() {
    let values = json!([
        "2031-01-02",
        "2031-07-23T00:04:05.678Z",
        "2031-03-11T13:30:00",
        "2031-12-01T12:00+05:30",
        1_900_000_000_000u64,
        "soon",
        ""
    ]);
    let patterns = [
        "yyyy-MM-dd yy y",
        "M MMM MMMM MMMMM LLL",
        "d do E EEEE EEEEE EEEEEE",
        "h hh H HH k K a aaa aaaa aaaaa",
        "m:mm:ss.SSS S",
        "X XX XXX x xxx",
        "zzzz",
        "z",
        "Q QQQ I i e",
        "'at' h 'o''clock' ''",
        "P",
        "PP",
        "PPP",
        "PPPP",
        "p",
        "Pp",
        "PPPp",
        "t T",
        "ISO",
        "nope",
    ];
    let mut cases = Vec::new();
    for zone in ["UTC", "America/New_York", "Asia/Kolkata"] {
        for (value, format) in values
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|value| patterns.map(|format| (value, format)))
        {
            let root = text("root", call("formatDate", json!({"value": value, "format": format})));
            cases.push(case(card(json!([root]), json!({})), "en-US", zone, Value::Null));
        }
    }
    assert_agrees(cases);
}

fn binding() -> impl Strategy<Value = Value> {
    pick(&["/a", "/b", "/list", "/list/0/n", "/none", "/deep/0/x", "n", "tags", "tags/0", "."])
        .prop_map(|path| json!({"path": path}))
}

fn scalar() -> BoxedStrategy<Value> {
    pick_value(
        json!([null, true, false, 0, 1, 2.5, -1200, 1e-7, "", " ", "12", "abc", "é😀", "a@b.io", [], ["x"], {"k": 1}]),
    )
}

fn string() -> impl Strategy<Value = Value> {
    let piece = pick(&[
        "x ",
        "${/a}",
        "${ n }",
        "${/list}",
        "${/none}",
        "\\${",
        "$",
        "${'it\\'s }'}",
        "${12.50}",
        "${null}",
        "${}",
        "${",
        "${not(value: ${/b})}",
        "${formatNumber(value: n, decimals: 1,)}",
        "${nope()}",
        "${/a + 1}",
        "${pluralize(value: /a, one: \"one\", other: 'more')}",
    ]);
    prop_oneof![
        binding(),
        prop::collection::vec(piece, 0..4)
            .prop_map(|pieces| call("formatString", json!({"value": pieces.concat()}))),
        (binding(), pick(&["formatNumber", "required", "email"]))
            .prop_map(|(value, name)| call(name, json!({"value": value}))),
    ]
}

fn condition() -> impl Strategy<Value = Value> {
    let pattern = pick(&["^\\d+$", "^(?=.*b)\\w{3}$", "(a+)+b", "[", "^[\\w.-]+@", "^\\S*$"]);
    let leaf = prop_oneof![
        binding(),
        (binding(), pick(&["required", "email"]))
            .prop_map(|(value, name)| call(name, json!({"value": value}))),
        (binding(), pick(&["length", "numeric"]), pick(&["min", "max"]), 0..4).prop_map(
            |(value, name, bound, limit)| call(name, json!({"value": value, bound: limit}))
        ),
        (binding(), pattern).prop_map(|(value, pattern)| call(
            "regex",
            json!({"value": value, "pattern": pattern})
        )),
    ];
    leaf.prop_recursive(3, 8, 2, |inner| {
        prop_oneof![
            inner.clone().prop_map(|value| call("not", json!({"value": value}))),
            (pick(&["and", "or"]), [inner.clone(), inner])
                .prop_map(|(name, values)| call(name, json!({"values": values}))),
        ]
    })
}

fn update() -> impl Strategy<Value = Value> {
    let path = pick(&[
        "/a",
        "/a/b",
        "/list/2",
        "/list/0",
        "/list/x",
        "/list/1/n",
        "/deep/0/x",
        "b/",
        "/a/constructor",
    ]);
    (path, prop::option::weighted(0.8, scalar())).prop_map(|(path, value)| {
        let mut message =
            json!({"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": path}});
        // web_core leaves `undefined` in an array, which JSON cannot tell from null.
        if let Some(value) = value.or(path.starts_with("/list").then_some(Value::Null)) {
            message["updateDataModel"]["value"] = value;
        }
        message
    })
}

#[test]
fn generated_surfaces_resolve_alike() {
    let parts = (
        [string(), string()],
        condition(),
        [binding(), binding()],
        [scalar(), scalar(), scalar(), scalar()],
        prop::collection::vec(update(), 0..3),
    );
    let cases = samples(parts).into_iter().map(|([label, sent], condition, [input, item], [a, b, n, m], updates)| {
        let action = json!({"event": {"name": "go", "context": {"sent": sent, "item": item, "list": [item, 1]}}});
        let components = json!([
            column("root", json!({"componentId": "row", "path": "/list"})),
            column("row", json!(["input", "go", "tags"])),
            {"id": "input", "component": "TextField", "label": label, "value": input},
            {"id": "go", "component": "Button", "child": "tag", "action": action, "checks": [{"condition": condition, "message": "no"}]},
            column("tags", json!({"componentId": "tag", "path": "tags"})),
            text("tag", json!({"path": "."})),
        ]);
        let data = json!({"a": a, "b": b, "list": [{"n": n, "tags": ["p", "q"]}, {"n": m}]});
        let mut messages = card(components, data);
        messages[0]["createSurface"]["sendDataModel"] = true.into();
        messages.as_array_mut().unwrap().extend(updates);
        case(messages, "en-US", "UTC", "7".into())
    });
    assert_agrees(cases.collect());
}

#[test]
fn a_stock_client_can_edit_and_confirm() {
    let (schema, stored) = crate::cards::ticket();
    let messages = a2ui::cards::confirmation(&crate::cards::pending(&schema, &stored));
    let cases = [Value::Null, "4".into()].map(|typed| case(json!(messages), "en-US", "UTC", typed));
    let results = peers::node("tests/peers/resolve.mjs", &json!(cases));
    let sent = |result: &Value| {
        let mut nodes = result["after"].as_array().unwrap().iter();
        nodes.find(|node| node["id"] == "confirm").unwrap()["action"]["context"]["arguments"]
            .clone()
    };

    assert_eq!(a2ui::cards::edited(&schema, &stored, &sent(&results[0])).unwrap(), stored);
    let typed = sent(&results[1]);
    let edits = json!({"path": typed["path"], "priority": typed["priority"]});
    let merged = a2ui::cards::edited(&schema, &stored, &edits).unwrap();
    assert_eq!((&merged["path"], &merged["priority"]), (&json!("4"), &json!(4)));
}
