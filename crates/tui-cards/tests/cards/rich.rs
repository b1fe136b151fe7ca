//! The rich catalog: tables, charts, citations and code.

use crossterm::event::KeyCode::{Char, Down, End, Enter, Right};
use serde_json::{Value, json};
use tui_cards::{Edge, Effect};

use crate::harness::{Screen, message, show};

fn table(rows: Value) -> Screen {
    let action = json!({"event": {"name": "open", "context": {"name": {"path": "name"}}}});
    let table = json!([{
        "id": "root", "component": "DataTable", "rows": {"path": "/rows"}, "pageSize": 3,
        "columns": [{"key": "name"}, {"key": "total", "format": "number"}],
        "rowAction": {"label": "Open", "action": action},
    }]);
    show(table, json!({"rows": rows}))
}

fn names(screen: &mut Screen) -> Vec<String> {
    let shown = screen.text();
    let rows = shown.lines().filter(|line| line.ends_with("[ Open ]"));
    rows.filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect()
}

#[test]
fn a_table_sorts_numbers_as_numbers_with_empty_cells_last() {
    let mut screen =
        table(json!([{"name": "b10"}, {"name": "B9", "total": 10}, {"name": "a", "total": 9}]));
    for expected in [["a", "B9", "b10"], ["B9", "a", "b10"], ["b10", "B9", "a"]] {
        screen.click("total");
        assert_eq!(names(&mut screen), expected);
    }
    screen.press(&[Char('s')]);
    assert_eq!(names(&mut screen), ["a", "B9", "b10"]);
}

#[test]
fn the_numbers_of_a_column_share_the_decimals_of_their_page() {
    let totals = [json!(12.5), json!(12.75), json!(1000), json!(7), json!(0.1 + 0.2)];
    let mut screen = table(totals.iter().map(|total| json!({"total": total})).collect());
    let cells = |screen: &mut Screen| -> Vec<String> {
        let shown = screen.text();
        shown
            .lines()
            .filter_map(|line| Some(line.strip_suffix("[ Open ]")?.trim().into()))
            .collect()
    };
    assert_eq!(cells(&mut screen), ["12.50", "12.75", "1,000.00"]);
    screen.click("Next");
    assert_eq!(cells(&mut screen), ["7.0", "0.3"]);
}

#[test]
fn a_row_action_is_for_the_row_shown_whatever_the_order_and_page() {
    let mut screen =
        table((0..10_000).map(|n| json!({"name": format!("r{n}"), "total": n})).collect());
    screen.card.focus(Edge::First);
    screen.press(&[Char('s'), Char('s'), Char('r'), Right, Down, Enter]);
    insta::assert_snapshot!(screen.text());
    screen.click("Next");
    screen.click("[ Open ]");
    screen.press(&[End, Enter]);
    let opened = ["r9995", "r9993", "r0"].map(|name| json!(["open", "root", {"name": name}]));
    assert_eq!(screen.actions(), opened);
}

#[test]
fn a_sorted_table_follows_its_data() {
    let mut screen = table(json!([{"name": "b"}, {"name": "c"}]));
    screen.click("name");
    assert_eq!(names(&mut screen), ["b", "c"]);
    let write = json!({"surfaceId": "s", "path": "/rows/2", "value": {"name": "a"}});
    screen.card.apply(&[message("updateDataModel", write)]);
    assert_eq!(names(&mut screen), ["a", "b", "c"]);
    screen.card.set_value("/rows/0/name", "d".into());
    assert_eq!(names(&mut screen), ["a", "c", "d"]);
    screen.card.set_value("/rows", json!([]));
    assert!(screen.text().ends_with("No rows\n"));
}

fn chart(kind: &str, rows: Value) -> Screen {
    let series = json!([{"key": "a"}, {"key": "b"}]);
    let chart = json!([{"id": "root", "component": "ChartView", "kind": kind, "data": {"path": "/rows"}, "x": "x", "series": series}]);
    show(chart, json!({"rows": rows}))
}

#[test]
fn charts_of_awkward_data_look_right() {
    let mixed = json!([{"x": 1, "a": -20, "b": 5}, {"x": 2, "a": "n/a", "b": 0}, {"x": 9, "a": 40, "b": 12.5}]);
    let many: Value =
        (0..200).map(|n| json!({"x": n, "a": (f64::from(n) / 20.0).sin() * 50.0 + 20.0})).collect();
    let cases =
        [("mixed", mixed), ("many", many), ("one", json!([{"x": 3, "a": 7}])), ("none", json!([]))];
    let mut sheet = String::new();
    for (name, rows) in cases {
        for kind in ["bar", "line", "scatter", "pie"] {
            let rows = if (name, kind) == ("many", "pie") {
                (1..12).map(|n| json!({"x": n, "a": n})).collect()
            } else {
                rows.clone()
            };
            sheet += &format!("# {name} as {kind}\n{}\n", chart(kind, rows).card.text(50));
        }
    }
    insta::assert_snapshot!(sheet);
}

#[test]
fn a_chart_can_be_read_as_values() {
    let mut screen = chart("line", json!([{"x": "May", "a": 1200, "b": 3}, {"x": "June", "a": 5}]));
    screen.click("Values");
    assert_eq!(screen.text(), "May: a 1,200 · b 3\nJune: a 5\n[ Chart ]\n");
}

#[test]
fn a_citation_is_literal_and_only_a_web_source_opens() {
    let citation = |source| {
        let card = json!([{"id": "root", "component": "CitationCard", "n": 2, "title": "Returns", "quote": "Within *30* days.", "source": source}]);
        show(card, json!({}))
    };
    let mut file = citation("help/returns.md");
    insta::assert_snapshot!(file.text());
    assert!(!file.card.focus(Edge::First));
    let mut page = citation("https://a.example/");
    page.click("a.example");
    assert_eq!(page.card.take_effects(), [Effect::OpenUrl("https://a.example/".parse().unwrap())]);
}

#[test]
fn code_is_copied_with_its_tabs_and_without_escapes() {
    let mut screen = show(
        json!([{"id": "root", "component": "CodeBlock", "code": "all:\n\tls\x1b[2J"}]),
        json!({}),
    );
    screen.click("Copy");
    assert_eq!(screen.card.take_effects(), [Effect::Copy("all:\n\tls".into())]);
}
