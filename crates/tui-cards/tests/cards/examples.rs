//! The official A2UI examples, read in place from `@a2ui/web_core`, and our gallery.

use std::fs;
use std::path::Path;

use a2ui::Message;
use crossterm::event::{KeyCode, MouseButton, MouseEventKind};
use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use serde_json::json;
use tui_cards::{Edge, Input, Theme, text};

use crate::harness::{Screen, host, rows_of, surface};

const FOLDER: &str = "../../node_modules/@a2ui/web_core/src/v0_9/schemas/catalogs/basic/examples";

fn official() -> Vec<(String, Vec<Message>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(FOLDER);
    let files = fs::read_dir(folder).expect("run `npm ci` first").flatten().map(|it| it.path());
    let read = |path: std::path::PathBuf| {
        let messages = a2ui::read_file(&fs::read_to_string(&path).ok()?).ok()?;
        Some((path.file_stem()?.to_str()?.to_owned(), messages))
    };
    let mut examples: Vec<_> = files.filter_map(read).collect();
    examples.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(examples.len(), 43);
    examples
}

#[test]
fn official_examples_look_right_at_40_and_100_columns() {
    for width in [40, 100] {
        let mut sheet = String::new();
        for (name, messages) in official() {
            let mut screen = Screen::new(host(Theme::DARK), &messages);
            sheet += &format!("# {name}\n{}\n", screen.card.text(width));
            assert_eq!(screen.card.take_effects(), [], "{name} neither fails nor loads anything");
        }
        insta::assert_snapshot!(format!("official_at_{width}"), sheet);
    }
}

#[test]
fn no_example_leaves_its_area_or_loses_a_border_at_any_width() {
    for (name, messages) in official().into_iter().chain([("gallery".into(), gallery())]) {
        let mut screen = Screen::new(host(Theme::DARK), &messages);
        for width in (0..=48).chain([79, 200]) {
            screen.width = width;
            let shown = screen.text();

            let wide = shown.lines().find(|line| text::width(line) > width.into());
            assert_eq!(wide, None, "{name} at {width}");
            assert_eq!(shown.matches('╭').count(), shown.matches('╯').count(), "{name} at {width}");
            assert_eq!(rows_of(&screen.draw().0), shown, "{name} at {width}");
        }
    }
}

#[test]
fn tab_passes_through_every_example_and_out_of_it() {
    for (name, messages) in official() {
        let mut screen = Screen::new(host(Theme::DARK), &messages);
        screen.card.focus(Edge::First);
        screen.press(&[KeyCode::Tab; 12]);
        assert!(!screen.card.is_focused(), "{name} keeps the focus");
    }
}

#[test]
fn any_slice_of_a_card_is_the_same_rows_of_the_whole() {
    let mut screen = Screen::new(host(Theme::DARK), &gallery());
    let (whole, _) = screen.draw();
    for skip in 0..whole.area.height - 5 {
        let mut slice = Buffer::empty(Rect::new(3, 2, screen.width, 5));
        screen.card.draw(slice.area, &mut slice, skip.into());
        assert_eq!(slice.content, whole.content[whole.index_of(0, skip)..][..slice.content.len()]);
    }
}

/// As the example agent's `/gallery` sends it to a client of the rich catalog.
fn gallery() -> Vec<Message> {
    let mut views = a2ui::Views::default();
    views.add("gallery", include_str!("../../../desk/agent/views/gallery.json")).expect("valid");
    assert_eq!(views.commands().count(), 1);
    let canvas = a2ui::Canvas { rich: true, surface: &|_| None, citation: &|_| None };
    let arguments = serde_json::Map::from_iter([("view".into(), "gallery".into())]);
    views.show(&arguments, None, "gallery", &canvas).expect("it can be shown").messages
}

#[test]
fn the_gallery_looks_right_on_every_tab() {
    for width in [40, 80] {
        let mut screen = Screen::new(host(Theme::PLAIN), &gallery());
        screen.width = width;
        let mut sheet = screen.text();
        for label in ["Bar", "Pie", "Scatter", "Inputs", "Text", "Media", "Layout", "Open a dialog"]
        {
            assert_eq!(screen.click(label), Input::Used);
            sheet += &format!("\n# {label}\n{}", screen.text());
        }
        assert_eq!(screen.card.take_effects(), []);
        insta::assert_snapshot!(format!("gallery_at_{width}"), sheet);
    }
}

/// Inputs that other components depend on, in each way that they can.
fn entangled() -> Vec<Message> {
    let field = |id, path| json!({"id": id, "component": "TextField", "label": id, "value": {"path": path}});
    let check = json!([{"condition": {"call": "required", "args": {"value": {"path": "/form/name"}}}, "message": "No name"}]);
    let components = json!([
        {"id": "root", "component": "Column", "children": ["top", "source", "twin", "past", "tags", "chips", "list", "table", "cited", "free"]},
        {"id": "top", "component": "Row", "children": ["name", "rule", "boxed", "send"]},
        field("name", "/form/name"), field("twin", "/form/name"), field("note", "note"),
        field("past", "/rows/3/note"), field("source", "/source"),
        {"id": "free", "component": "TextField", "label": "free", "value": "", "checks": check},
        {"id": "rule", "component": "Divider", "axis": "vertical"},
        {"id": "boxed", "component": "Card", "child": "echo"},
        {"id": "echo", "component": "Text", "text": {"call": "formatString", "args": {"value": "To ${/form} ${/source} ${note}"}}},
        {"id": "send", "component": "Button", "child": "echo", "checks": check, "action": {"event": {"name": "send"}}},
        {"id": "tags", "component": "ChoicePicker", "variant": "multipleSelection", "options": [{"label": "a", "value": "a"}], "value": {"path": "/tags"}},
        {"id": "chips", "component": "Row", "children": {"path": "/tags", "componentId": "send"}},
        {"id": "list", "component": "List", "children": {"path": "/rows", "componentId": "item"}},
        {"id": "item", "component": "Row", "children": ["echo", "note"]},
        {"id": "table", "component": "DataTable", "rows": {"path": "/rows"}, "columns": [{"key": "note"}]},
        {"id": "cited", "component": "CitationCard", "n": 1, "source": {"path": "/source"}},
    ]);
    surface("s", components, json!({"rows": [{"note": "x"}, {}], "source": "http://"}))
}

proptest! {
    #[test]
    fn whatever_is_pressed_a_card_fits_and_is_as_if_built_anew(
        messages in prop::sample::select(vec![gallery(), entangled()]),
        steps in prop::collection::vec((0..KEYS.len() + 8, 0..70u16, 0..45usize), 1..40),
    ) {
        let [mut kept, mut anew] = [(); 2].map(|()| Screen::new(host(Theme::DARK), &messages));
        for (step, column, row) in steps {
            for screen in [&mut kept, &mut anew] {
                match step.checked_sub(KEYS.len()) {
                    None if screen.card.is_focused() => drop(screen.press(&[KEYS[step]])),
                    None => drop(screen.card.focus(Edge::First)),
                    Some(0) => screen.width = column,
                    Some(1) => drop(screen.card.paste("本\t👩‍🔬\r\n\x1b[2J")),
                    Some(2) => drop(screen.card.mouse(MouseEventKind::Drag(MouseButton::Left), column, row)),
                    Some(_) => drop(screen.card.mouse(MouseEventKind::Down(MouseButton::Left), column, row)),
                }
            }
            // Each of these drops all that the card has read and laid out.
            anew.card.set_read_only(true);
            anew.card.set_read_only(false);
            prop_assert_eq!(kept.draw(), anew.draw());
            prop_assert_eq!(kept.card.focused_rows(kept.width), anew.card.focused_rows(anew.width));
            let shown = kept.text();
            prop_assert_eq!(shown.lines().find(|line| text::width(line) > kept.width.into()), None);
        }
    }
}

const KEYS: [KeyCode; 14] = [
    KeyCode::Tab,
    KeyCode::Tab,
    KeyCode::BackTab,
    KeyCode::Left,
    KeyCode::Right,
    KeyCode::Right,
    KeyCode::Up,
    KeyCode::Down,
    KeyCode::End,
    KeyCode::Enter,
    KeyCode::Esc,
    KeyCode::Backspace,
    KeyCode::Char('s'),
    KeyCode::Char('9'),
];
