//! `ui preview --print`.

use serde_json::json;
use tui_cards::preview;

use crate::harness::surface;

fn saying(id: &str, words: &str) -> Vec<a2ui::Message> {
    surface(id, json!([{"id": "root", "component": "Text", "text": words}]), json!({}))
}

#[test]
fn every_live_surface_is_printed_in_order_however_the_file_was_saved() {
    let messages = [saying("a", "one"), saying("b", "gone"), saying("c", "two three")].concat();
    let lines = messages
        .iter()
        .chain(&[a2ui::Message::delete("b")])
        .map(|it| json!(it).to_string())
        .collect::<Vec<_>>();
    for file in [format!("[{}]", lines.join(",")), format!("\u{feff}{}\r\n", lines.join("\r\n"))] {
        assert_eq!(preview::print(&file, Some(6)).unwrap(), "one\n\ntwo\nthree\n");
    }
}

#[test]
fn a_file_with_nothing_to_draw_says_why() {
    let error = |file: &str| preview::print(file, Some(40)).unwrap_err().to_string();
    assert!(error("{oops").starts_with("not JSON"));
    assert!(error(&json!(saying("a", "one")[..2]).to_string()).contains("\"root\""));
}

#[test]
fn the_live_preview_names_a_file_that_it_cannot_read() {
    let folder = tempfile::tempdir().unwrap();
    let error = preview::run(&folder.path().join("card.json")).unwrap_err().to_string();
    assert!(error.starts_with("cannot read") && error.contains("card.json"), "{error}");
}
