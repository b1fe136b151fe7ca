//! `show`, the author's views, and previews of large results.

use a2ui::{Shown, Surface, Views, preview, validate};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

fn orders(count: usize) -> Value {
    let order = |at: usize| {
        let status = ["open", "sent"][at % 2];
        json!({"order_id": 1000 + at, "status": status, "total": at as f64 + 0.1, "currency": "EUR", "placedOn": "2031-05-17", "customer": {"name": "Shop"}})
    };
    json!({"rows": (0..count).map(order).collect::<Vec<_>>()})
}

fn show(arguments: Value, data: &Value, rich: bool) -> Result<Shown, String> {
    Views::default()
        .show(&object(arguments), Some(data), "v", &canvas(rich))
        .map_err(|error| error.to_string())
}

fn shown(arguments: Value, data: Value, rich: bool) -> Surface {
    fold(&show(arguments, &data, rich).unwrap().messages)
}

fn rows_of(surface: &Surface) -> usize {
    surface.get("/rows").unwrap().as_array().unwrap().len()
}

#[test]
fn a_table_finds_its_rows_and_guesses_its_columns() {
    let surface = shown(json!({"view": "table"}), orders(2), true);
    assert_eq!(
        surface.component("table").unwrap().get("columns"),
        &json!([
            {"key": "order_id", "label": "Order ID"},
            {"key": "status", "label": "Status"},
            {"key": "total", "label": "Total", "format": "currency", "currency": "EUR"},
            {"key": "currency", "label": "Currency"},
            {"key": "placedOn", "label": "Placed on", "format": "date"},
            {"key": "customer.name", "label": "Customer name"},
        ])
    );
}

#[test]
fn a_table_follows_its_options() {
    let arguments = json!({"view": "table", "columns": ["order_id", "Total:USD"], "sort": "-total", "limit": 1, "row_action": "Open"});
    let surface = shown(arguments, orders(12), false);
    assert_eq!(
        texts(&surface),
        ["Order ID", "Total", "", "1011", "$11.10", "Open", "Showing only the first 1 of 12 rows."]
    );
    assert_eq!(
        json!(press(&surface, "table::action").context),
        json!({"row": {"order_id": 1011, "total": 11.1}})
    );
}

#[test]
fn ten_thousand_rows_arrive_whole_and_more_are_cut_aloud() {
    assert_eq!(rows_of(&shown(json!({"view": "table"}), orders(10_000), false)), 10_000);
    let cut = show(json!({"view": "table"}), &orders(10_001), true).unwrap();
    let surface = fold(&cut.messages);
    assert_eq!(rows_of(&surface), 10_000);
    assert_eq!(
        surface.component("table").unwrap().str("caption"),
        Some("Showing only the first 10,000 of 10,001 rows.")
    );
    assert!(cut.note.contains("cut to the first 10,000 of 10,001 rows"));
}

#[test]
fn a_basic_table_keeps_text_as_text_and_gaps_as_gaps() {
    let rows = json!([{"constructor": "![x](u)", "n": 1200, "share": 0.25}, {"constructor": "# a_b _c_", "n": null}]);
    let surface = shown(
        json!({"view": "table", "columns": ["constructor", "n", "share:percent"]}),
        rows,
        false,
    );
    assert_eq!(texts(&surface)[3..], [r"!\[x](u)", "1,200", "25%", r"\# a_b \_c\_", "", ""]);
}

#[test]
fn the_numbers_of_a_basic_column_share_their_decimals() {
    let rows = json!([{"price": 12.5, "fee": 1.5, "n": 2}, {"price": 12.75, "n": 3.0}, {"price": 1000, "fee": 0.25, "n": 4}]);
    let surface = shown(json!({"view": "table", "columns": ["price", "fee", "n"]}), rows, false);
    assert_eq!(
        texts(&surface)[3..],
        ["12.50", "1.50", "2", "12.75", "", "3", "1,000.00", "0.25", "4"]
    );

    let wide = |at: usize| json!({"a": at as f64 / 4.0, "b": "x", "c": "y", "d": "z"});
    let joined = shown(json!({"view": "table"}), (0..10_000).map(wide).collect(), false);
    assert_eq!(joined.get("/rows/2/cells"), Some(&json!("0.50 · x · y · z")));
}

#[test]
fn rows_sort_as_a_renderer_sorts_them() {
    let rows = json!([{"k": "b10"}, {"k": null}, {"k": "B9"}, {"k": "10"}, {"k": 9.5}]);
    let sorted = |by: &str| shown(json!({"view": "table", "sort": by}), rows.clone(), true);
    let expected = |keys: Value| keys.as_array().unwrap().iter().map(|k| json!({"k": k})).collect();
    assert_eq!(sorted("k").get("/rows"), Some(&expected(json!([9.5, "10", "B9", "b10", null]))));
    assert_eq!(sorted("-k").get("/rows"), Some(&expected(json!(["b10", "B9", "10", 9.5, null]))));
}

#[test]
fn a_chart_sums_what_shares_a_label_and_says_so() {
    let surface = shown(json!({"view": "chart", "x": "status"}), orders(6), true);
    assert_eq!(
        surface.get("/points"),
        Some(&json!([{"status": "open", "total": 6.3}, {"status": "sent", "total": 9.3}]))
    );
    assert_eq!(
        surface.component("chart").unwrap().str("description"),
        Some(
            "Bar chart of Total by Status. Total runs from €6.30 (open) to €9.30 (sent). Rows with the same Status are summed."
        )
    );
    let counted = shown(json!({"view": "chart", "kind": "pie"}), json!(["a", "b", "a"]), true);
    assert_eq!(
        counted.get("/points"),
        Some(&json!([{"value": "a", "count": 2}, {"value": "b", "count": 1}]))
    );
    let timed = shown(json!({"view": "chart"}), json!([{"day": "2031-01-01", "n": 1}]), true);
    assert_eq!(timed.component("chart").unwrap().str("kind"), Some("line"));
}

#[test]
fn a_chart_describes_only_the_points_that_it_shows() {
    let rows = json!([{"k": "a", "n": 2.25}, {"k": "b", "n": 3.5}, {"k": "c", "n": 1}]);
    let surface = shown(json!({"view": "chart", "limit": 2}), rows, true);
    assert_eq!(
        surface.component("chart").unwrap().str("description"),
        Some(
            "Bar chart of N by K. N runs from 2.25 (a) to 3.50 (b). Showing only the first 2 of 3 points."
        )
    );
}

#[test]
fn metrics_code_and_forms_are_drawn_from_plain_data() {
    assert_eq!(
        texts(&shown(json!({"view": "metrics"}), json!({"open_orders": 1200, "rows": []}), false)),
        ["Open orders", "1,200"]
    );
    assert_eq!(texts(&shown(json!({"view": "code"}), json!([]), false)), ["```json\n[]\n```"]);
    let form = shown(
        json!({"view": "form"}),
        json!({"name": "Shop", "wood": ["oak"], "wrap": true}),
        false,
    );
    assert_eq!(
        json!(press(&form, "submit").context),
        json!({"values": {"name": "Shop", "wood": [], "wrap": true}})
    );
}

#[test]
fn an_error_says_what_the_data_has() {
    let error = |arguments, data| show(arguments, &data, true).unwrap_err();
    assert_eq!(
        error(json!({"view": "map"}), json!([])),
        r#""view" must be one of table, chart, metrics, code, form"#
    );
    assert_eq!(
        error(json!({"view": "table", "columns": ["b"]}), json!([{"a": 1}])),
        r#"view table: the data has no column "b"; it has a"#
    );
    assert!(
        error(json!({"view": "table"}), json!({"a": [{}], "b": [{}]})).ends_with("one of /a, /b")
    );
    assert!(
        error(json!({"view": "chart", "x": "total", "y": "status"}), orders(1))
            .contains("needs numbers")
    );
}

#[test]
fn an_authors_view_is_filled_or_shows_its_own_data() {
    let messages = card(json!([text("root", json!({"path": "/name"}))]), json!({"name": "Sample"}));
    let file = json!({"description": "A badge", "command": true, "messages": messages}).to_string();
    let mut views = Views::default();
    views.add("badge", &file).unwrap();
    assert!(views.add("table", &file).is_err());
    assert!(views.add("broken", &file.replace("root", "top")).is_err());
    assert_eq!(views.commands().collect::<Vec<_>>(), [("badge", "A badge")]);
    assert!(views.description().ends_with("\nbadge: A badge (data: name)"));

    let show = |arguments, data| {
        let surface =
            fold(&views.show(&object(arguments), data, "v", &canvas(true)).unwrap().messages);
        assert_eq!(surface.id(), "v");
        texts(&surface).concat()
    };
    let other = json!({"other": 1});
    assert_eq!(show(json!({"view": "badge"}), None), "Sample");
    assert_eq!(show(json!({"view": "badge", "data": r#"{"name": "Shop"}"#}), None), "Shop");
    assert_eq!(show(json!({"view": "badge"}), Some(&other)), "");
}

#[test]
fn with_no_model_the_data_picks_the_view() {
    let kinds = |data: Value| {
        let surface = fold(&Views::default().auto("Result", &data, "v", &canvas(true))?.messages);
        let kinds = surface.components().map(|component| component.kind.clone());
        Some(
            kinds
                .filter(|kind| !["Column", "Row", "Text"].contains(&kind.as_str()))
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    assert_eq!(kinds(orders(3)).unwrap(), "DataTable");
    assert_eq!(
        kinds(json!([{"month": "May", "sales": 1}, {"month": "June", "sales": 2}])).unwrap(),
        "ChartView"
    );
    assert_eq!(kinds(json!({"open": 3})).unwrap(), "MetricCard");
    assert_eq!(kinds(json!("plain text")), None);
    assert_eq!(kinds(json!({"content": "two\nlines"})), None);
}

#[test]
fn a_preview_keeps_the_shape_and_counts_the_rest() {
    let sample: Value = serde_json::from_str(&preview(&orders(3_000), 500)).unwrap();
    assert_eq!(sample["rows"][0], orders(1)["rows"][0]);
    assert_eq!(sample["rows"][3], "… 2997 more of 3000");
    assert_eq!(preview(&json!({"a": 1}), 500), r#"{"a":1}"#);
}

proptest! {
    #[test]
    fn any_list_makes_a_valid_table_and_chart(rows in prop::collection::vec(any_json(), 0..4), rich in any::<bool>(), max_bytes in 0..200usize) {
        let data = Value::from(rows);
        for view in ["table", "chart", "code"] {
            prop_assert_eq!(validate(&show(json!({"view": view}), &data, rich).unwrap().messages), []);
        }
        prop_assert!(preview(&data, max_bytes).len() <= max_bytes);
    }
}
