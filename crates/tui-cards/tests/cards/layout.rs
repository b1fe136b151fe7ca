//! Weight, justify, align and reflow.

use serde_json::{Value, json};

use crate::harness::show;

/// `container` around one Typography for each of `texts`, the first ones with `weights`.
fn lay_out(mut container: Value, texts: &[&str], weights: &[f64], width: u16) -> String {
    container["id"] = "root".into();
    container["children"] = texts.into();
    let mut components = vec![container];
    for (index, text) in texts.iter().enumerate() {
        components.push(json!({"id": text, "component": "Typography", "text": text, "weight": weights.get(index)}));
    }
    show(components.into(), json!({})).card.text(width)
}

#[test]
fn a_row_is_justified() {
    for (justify, expected) in [
        ("start", "a b"),
        ("center", "      a b"),
        ("end", "            a b"),
        ("spaceBetween", "a             b"),
        ("spaceAround", "   a       b"),
        ("spaceEvenly", "    a     b"),
        ("stretch", "a       b"),
    ] {
        let row = json!({"component": "Row", "justify": justify});
        assert_eq!(lay_out(row, &["a", "b"], &[], 15).trim_end(), expected, "{justify}");
    }
}

#[test]
fn weights_divide_a_row_whatever_is_in_it() {
    for first in ["a", "aaaaaaa"] {
        let row = lay_out(json!({"component": "Row"}), &[first, "b", "c"], &[2.0, 1.0, 1.0], 24);
        assert_eq!([row.find('b'), row.find('c')], [Some(12), Some(19)]);
    }
}

#[test]
fn children_are_aligned_across_the_axis() {
    for (align, column, row) in [
        ("start", "a\n", "x a\ny\nz\n"),
        ("center", "  a\n", "x\ny a\nz\n"),
        ("end", "    a\n", "x\ny\nz a\n"),
    ] {
        assert_eq!(lay_out(json!({"component": "Column", "align": align}), &["a"], &[], 5), column);
        assert_eq!(
            lay_out(json!({"component": "Row", "align": align}), &["x\ny\nz", "a"], &[], 5),
            row
        );
    }
}

#[test]
fn a_narrow_row_goes_on_to_the_next_line() {
    let row = lay_out(json!({"component": "Row"}), &["Monday", "Tuesday", "Wednesday"], &[], 16);
    assert_eq!(row, "Monday Tuesday\nWednesday\n");
}

#[test]
fn a_row_stretches_its_cards_rules_and_columns() {
    let components = json!([
        {"id": "root", "component": "Row", "children": ["tall", "rule", "card"]},
        {"id": "tall", "component": "Typography", "text": "1\n2\n3\n4\n5"},
        {"id": "rule", "component": "Divider", "axis": "vertical"},
        {"id": "card", "component": "Card", "child": "column"},
        {"id": "column", "component": "Column", "children": ["a", "a"], "justify": "spaceBetween"},
        {"id": "a", "component": "Text", "text": "a"},
    ]);
    let expected = [
        "1 │ ╭──────────╮",
        "2 │ │ a        │",
        "3 │ │          │",
        "4 │ │ a        │",
        "5 │ ╰──────────╯",
    ];
    assert_eq!(show(components, json!({})).text().lines().collect::<Vec<_>>(), expected);
}

#[test]
fn a_caption_stays_with_the_input_above_it() {
    let components = json!([
        {"id": "root", "component": "Column", "children": ["wood", "note", "oiled"]},
        {"id": "wood", "component": "ChoicePicker", "options": [{"label": "Oak", "value": "oak"}]},
        {"id": "note", "component": "Text", "text": "For the top", "variant": "caption"},
        {"id": "oiled", "component": "CheckBox", "label": "Oiled"},
    ]);
    assert_eq!(show(components, json!({})).text(), "( ) Oak\nFor the top\n\n[ ] Oiled\n");
}

#[test]
fn every_icon_of_the_catalog_has_its_own_glyph() {
    let catalog = include_str!("../../../../schemas/a2ui/catalogs/basic/catalog.json");
    let catalog: Value = serde_json::from_str(catalog).unwrap();
    let names =
        &catalog["components"]["Icon"]["allOf"][2]["properties"]["name"]["oneOf"][0]["enum"];
    let glyph = |name: &Value| {
        show(json!([{"id": "root", "component": "Icon", "name": name}]), json!({})).text()
    };
    let mut glyphs: std::collections::HashSet<_> =
        names.as_array().unwrap().iter().map(glyph).collect();
    assert_eq!(glyphs.len(), 59);
    assert!(glyphs.insert(glyph(&json!({"svgPath": "M0 0"}))));
}
