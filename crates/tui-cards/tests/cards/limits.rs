//! Surfaces that our server would refuse, as another server may send them.

use serde_json::{Value, json};

use crate::harness::{message, show};

/// `count` components, each holding the next `copies` times, and then a Text.
fn chain(count: usize, copies: usize) -> Value {
    let id = |index| if index == 0 { "root".to_owned() } else { format!("c{index}") };
    let link = |index| json!({"id": id(index), "component": "Column", "children": vec![id(index + 1); copies]});
    (0..count)
        .map(link)
        .chain([json!({"id": id(count), "component": "Text", "text": "leaf"})])
        .collect()
}

#[test]
fn an_unknown_component_is_named_and_reported_once() {
    let components = json!([
        {"id": "root", "component": "Column", "children": ["map", "map", "after"]},
        {"id": "map", "component": "StreetMap"},
        {"id": "after", "component": "Text", "text": "Still here"},
    ]);
    let mut screen = show(components, json!({}));
    assert!(screen.text().ends_with("⟨Unknown component: StreetMap⟩\nStill here\n"));
    let error = json!({"code": "UNKNOWN_COMPONENT", "surfaceId": "s", "message": "Unknown component: StreetMap"});
    let report = tui_cards::Effect::Error(json!({"version": "v0.9", "error": error}));
    assert_eq!(screen.card.take_effects(), [report]);
    screen.card.set_value("/changed", true.into());
    assert!(screen.errors().is_empty());
}

#[test]
fn a_cycle_is_cut_but_a_tree_in_the_data_is_drawn() {
    let mut cycle = show(json!([{"id": "root", "component": "Card", "child": "root"}]), json!({}));
    assert!(cycle.text().contains("contains itself") && cycle.errors() == ["CYCLE"]);

    let components = json!([
        {"id": "root", "component": "Column", "children": ["name", "below"]},
        {"id": "name", "component": "Text", "text": {"path": "name"}},
        {"id": "below", "component": "Column", "children": {"path": "below", "componentId": "root"}},
    ]);
    let mut tree = show(components, json!({"name": "a", "below": [{"name": "b"}]}));
    assert_eq!((tree.text(), tree.errors()), ("a\nb\n".into(), vec![]));
}

#[test]
fn depth_is_limited_to_64() {
    assert_eq!(show(chain(63, 1), json!({})).text(), "leaf\n");
    let mut screen = show(chain(5000, 1), json!({}));
    assert!(screen.text().contains("64 deep") && screen.errors() == ["LIMIT_EXCEEDED"]);
}

#[test]
fn expansion_is_limited_to_50_000_nodes() {
    assert_eq!(show(chain(14, 2), json!({})).text().matches("leaf").count(), 16_384);
    let mut screen = show(chain(60, 2), json!({}));
    assert!(screen.text().contains("50000 components") && screen.errors() == ["LIMIT_EXCEEDED"]);
}

#[test]
fn a_long_text_cannot_be_multiplied_without_end() {
    let components = json!([
        {"id": "root", "component": "List", "children": {"path": "/items", "componentId": "item"}},
        {"id": "item", "component": "Typography", "text": {"path": "/long"}},
    ]);
    let mut screen =
        show(components, json!({"items": vec![0; 40_000], "long": "x".repeat(500_000)}));
    assert!(screen.text().contains("MiB") && screen.errors() == ["LIMIT_EXCEEDED"]);
}

#[test]
fn a_write_that_cannot_apply_is_reported_and_the_rest_go_on() {
    let mut screen =
        show(json!([{"id": "root", "component": "Text", "text": {"path": "/a"}}]), json!({}));
    let write =
        |path| message("updateDataModel", json!({"surfaceId": "s", "path": path, "value": "new"}));
    screen.card.apply(&[write("/__proto__/a"), write("/a")]);
    assert_eq!((screen.text(), screen.errors()), ("new\n".into(), vec![json!("INVALID_MESSAGE")]));
}

#[test]
fn properties_of_the_wrong_type_never_stop_a_card() {
    let catalog = include_str!("../../../../schemas/catalogs/rich.json");
    let catalog: Value = serde_json::from_str(catalog).unwrap();
    let names = "text value label min max options tabs children child trigger content checks action url \
        name data series x rows columns pageSize rowAction code weight format n";
    let rows = json!({"path": "/rows"});
    let data = json!({"rows": [null, 1, "a", {"": 1e299}, {"": -1e299}]});
    for kind in catalog["components"].as_object().unwrap().keys() {
        for odd in [
            json!(null),
            json!(-1e308),
            json!(1e308),
            json!("本"),
            json!([1, {}]),
            json!({}),
            rows.clone(),
        ] {
            let mut component = json!({"id": "root", "component": kind});
            names.split_whitespace().for_each(|name| component[name] = odd.clone());
            let mut screen = show(json!([component]), data.clone());
            screen.card.focus(tui_cards::Edge::First);
            use crossterm::event::KeyCode::{Char, End, Enter, Left, Right};
            screen.press(&[Right, Enter, Char('s'), Char('r'), End, Left]);
            for width in [0, 1, 7, 40] {
                let shown = screen.card.text(width);
                let fits = shown.lines().all(|line| tui_cards::text::width(line) <= width.into());
                assert!(fits, "{kind} with {odd} at {width}:\n{shown}");
            }
        }
    }
}
