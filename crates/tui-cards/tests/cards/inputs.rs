//! Each input by keyboard and by mouse, and the focus between them.

use a2ui::Locale;
use crossterm::event::KeyCode::{self, *};
use crossterm::event::{KeyModifiers, MouseButton, MouseEventKind};
use jiff::tz::{self, TimeZone};
use serde_json::{Value, json};
use tui_cards::{Edge, Effect, Host, Input, Theme};

use crate::harness::{Screen, show, show_input, surface};

fn form() -> Screen {
    let email = json!({"path": "/email"});
    let check = json!({"condition": {"call": "email", "args": {"value": email}}, "message": "Needs an address"});
    let action = json!({"event": {"name": "join", "context": {"to": email}}});
    let components = json!([
        {"id": "root", "component": "Column", "children": ["email", "echo", "join"]},
        {"id": "email", "component": "TextField", "label": "Email", "value": email, "checks": [check]},
        {"id": "echo", "component": "Typography", "text": email},
        {"id": "join", "component": "Button", "child": "label", "action": action, "checks": [check]},
        {"id": "label", "component": "Text", "text": "Join"},
    ]);
    show(components, json!({"email": ""}))
}

#[test]
fn a_failed_check_disables_the_button_and_blames_the_field_only_after_typing() {
    let mut screen = form();
    assert_eq!(screen.text().matches("Needs an address").count(), 1);
    screen.click("Join");
    assert_eq!(screen.actions(), [] as [Value; 0]);

    screen.click("Email");
    screen.type_text("ada");
    assert!(screen.text().contains("✗ Needs an address\nada\n"));
    screen.type_text("@a.example");
    assert!(!screen.text().contains("Needs"));
    screen.press(&[Enter, Enter]);
    assert_eq!(screen.actions(), [json!(["join", "join", {"to": "ada@a.example"}])]);
}

#[test]
fn the_focus_leaves_by_either_end() {
    let mut screen = form();
    assert_eq!(screen.press(&[Tab]), Input::Ignored);
    screen.card.focus(Edge::First);
    assert_eq!(screen.press(&[Tab, Tab]), Input::Left(Edge::Last));
    assert!(!screen.card.is_focused());
    screen.card.focus(Edge::Last);
    assert_eq!(screen.card.focused_rows(40), Some(3..4));
    assert_eq!(screen.press(&[Up, BackTab]), Input::Left(Edge::First));
}

#[test]
fn a_read_only_card_takes_no_entry_and_sends_nothing() {
    let mut screen = form();
    screen.card.set_value("/email", "ada@a.example".into());
    screen.card.set_read_only(true);
    screen.click("Email");
    screen.type_text("x");
    screen.click("Join");
    assert_eq!((screen.get("/email"), screen.actions()), (json!("ada@a.example"), vec![]));
}

#[test]
fn a_click_places_the_caret_between_wide_characters() {
    let mut screen = show_input(json!({"component": "TextField", "label": "Item"}), json!("本棚x"));
    screen.click("棚");
    screen.type_text("-");
    assert_eq!((screen.value(), screen.draw().1), (json!("本-棚x"), Some((5, 1).into())));
}

#[test]
fn each_variant_of_text_field_treats_its_text_as_it_should() {
    let field =
        |variant| show_input(json!({"component": "TextField", "variant": variant}), json!(""));
    let mut short = field("shortText");
    short.card.paste("one\r\ntwo\n");
    assert_eq!(short.value(), "one two");

    let mut long = field("longText");
    long.card.paste("one\r\ntwo");
    long.press(&[Enter, Char('3'), Up, Char('-')]);
    assert_eq!(long.value(), "one\nt-wo\n3");

    let mut obscured = field("obscured");
    obscured.type_text("pä55");
    assert!(obscured.text().contains("│ •••• ") && obscured.value() == "pä55");

    let mut number = field("number");
    number.type_text("1,5");
    assert!(number.text().contains("Enter a number"));
    number.press(&[Backspace, Backspace]);
    assert!(!number.text().contains("Enter a number"));
}

#[test]
fn a_pattern_is_checked_as_the_person_types() {
    let field = json!({"component": "TextField", "validationRegexp": r"^\d{2}$"});
    let mut screen = show_input(field, json!(""));
    screen.type_text("1");
    assert!(screen.text().contains("expected format"));
    screen.type_text("2");
    assert!(!screen.text().contains("expected format"));
}

#[test]
fn an_input_without_a_binding_still_works() {
    let check_box = json!([{"id": "root", "component": "CheckBox", "label": "Oak", "value": true}]);
    let mut screen = show(check_box, json!({}));
    screen.click("Oak");
    assert_eq!(screen.text(), "[ ] Oak\n");
}

#[test]
fn each_item_of_a_template_has_its_own_input() {
    let components = json!([
        {"id": "root", "component": "List", "children": {"path": "/jobs", "componentId": "job"}},
        {"id": "job", "component": "CheckBox", "label": {"path": "name"}, "value": {"path": "done"}},
    ]);
    let mut screen = show(components, json!({"jobs": [{"name": "Sand"}, {"name": "Oil"}]}));
    screen.card.focus(Edge::First);
    screen.press(&[Down, Char(' ')]);
    assert_eq!(screen.get("/jobs"), json!([{"name": "Sand"}, {"name": "Oil", "done": true}]));
}

#[test]
fn a_slider_steps_without_binary_noise_and_follows_a_drag() {
    let mut screen = show_input(json!({"component": "Slider", "max": 1}), json!(0.06));
    screen.press(&[Right]);
    assert_eq!(screen.value(), 0.07);
    screen.press_with(KeyModifiers::SHIFT, Left);
    assert_eq!(screen.value(), 0);

    let mut screen = show_input(json!({"component": "Slider", "min": 1, "max": 5}), json!(1));
    screen.press(&[Right]);
    assert_eq!(screen.value(), 2);
    screen.click("●");
    for (column, value) in [(19, 3), (500, 5), (0, 1)] {
        screen.card.mouse(MouseEventKind::Drag(MouseButton::Left), column, 9);
        assert_eq!(screen.value(), value);
    }
}

fn picker(mut picker: Value, count: usize) -> Screen {
    let option = |n| json!({"label": format!("Town {n}"), "value": format!("t{n}")});
    picker["component"] = "ChoicePicker".into();
    picker["options"] = (1..=count).map(option).collect();
    show_input(picker, json!(["t1"]))
}

#[test]
fn a_picker_is_exclusive_unless_it_says_otherwise() {
    let mut single = picker(json!({}), 3);
    single.press(&[Down, Enter]);
    assert_eq!(single.value(), json!(["t2"]));
    single.press(&[Delete]);
    assert_eq!(single.value(), json!([]));

    let mut chips = picker(json!({"variant": "multipleSelection", "displayStyle": "chips"}), 3);
    chips.press(&[Right, Char(' ')]);
    chips.click("Town 3");
    chips.click("Town 1");
    assert_eq!(chips.value(), json!(["t2", "t3"]));
}

#[test]
fn a_filter_narrows_a_long_list_and_keeps_what_it_hides() {
    let mut screen = picker(json!({"variant": "multipleSelection", "filterable": true}), 30);
    screen.click("1–8 of 30");
    assert!(screen.text().contains("Town 16\n9–16 of 30"));
    screen.type_text("N 23");
    screen.press(&[Enter]);
    assert_eq!(screen.text(), "⌕ N 23\n[✓] Town 23\n");
    assert_eq!(screen.value(), json!(["t1", "t23"]));
    assert_eq!([screen.press(&[Esc]), screen.press(&[Esc])], [Input::Used, Input::Ignored]);
}

#[test]
fn a_date_is_typed_stepped_or_picked_within_its_limits() {
    let input = json!({"component": "DateTimeInput", "enableDate": true, "max": "2028-03-10"});
    let mut screen = show_input(input, json!(""));
    assert!(screen.text().contains("YYYY-MM-DD"));
    screen.type_text("2028-1-31");
    assert_eq!(screen.value(), "2028-01-31");
    let after = |screen: &mut Screen, keys: &[KeyCode]| {
        screen.press(keys);
        screen.value()
    };
    assert_eq!(after(&mut screen, &[Left, Up]), "2028-02-29");
    assert_eq!(after(&mut screen, &[Up]), "2028-03-10");
    assert_eq!(after(&mut screen, &[Enter, Up, Left, Enter]), "2028-03-02");
    screen.click("▦");
    screen.click("‹");
    insta::assert_snapshot!(screen.text());
    screen.click("14");
    assert_eq!(screen.value(), "2028-02-14");
    assert_eq!(after(&mut screen, &[Backspace]), "");
}

#[test]
fn a_time_is_shown_in_the_local_zone_and_keeps_its_shape() {
    for (has_date, value, shown, later) in [
        (true, "2026-07-14T23:30:00Z", "2026-07-15 01:30", "2026-07-14T23:31:00Z"),
        (true, "2026-07-14T23:30", "2026-07-14 23:30", "2026-07-14T23:31:00"),
        (false, "23:59", "23:59", "00:00:00"),
    ] {
        let input = json!([{"id": "root", "component": "DateTimeInput", "value": {"path": "/value"}, "enableDate": has_date, "enableTime": true}]);
        let locale = Locale::new("en", TimeZone::fixed(tz::offset(2)));
        let host = Host { locale, ..Host::new(Theme::PLAIN) };
        let mut screen = Screen::new(host, &surface("s", input, json!({"value": value})));
        screen.click(shown);
        screen.press(&[Right; 4]);
        screen.click("▴");
        assert_eq!(screen.value(), later);
    }
}

#[test]
fn tabs_switch_by_key_and_click() {
    let tabs = json!([{"title": "One", "child": "a"}, {"title": "Two", "child": "b"}]);
    let components = json!([
        {"id": "root", "component": "Tabs", "tabs": tabs},
        {"id": "a", "component": "Text", "text": "first"},
        {"id": "b", "component": "Text", "text": "second"},
    ]);
    let mut screen = show(components, json!({}));
    screen.width = 12;
    screen.click("Two");
    assert_eq!(screen.text(), " One  Two\n─────━━━━━──\nsecond\n");
    screen.press(&[Right]);
    assert_eq!(screen.text(), " One  Two\n━━━━━───────\nfirst\n");
}

#[test]
fn a_modal_holds_the_focus_until_it_closes() {
    let components = json!([
        {"id": "root", "component": "Column", "children": ["outside", "modal"]},
        {"id": "outside", "component": "CheckBox", "label": "Outside", "value": {"path": "/outside"}},
        {"id": "modal", "component": "Modal", "trigger": "open", "content": "inside"},
        {"id": "open", "component": "Button", "child": "label", "action": {"event": {"name": "opened"}}},
        {"id": "label", "component": "Text", "text": "More"},
        {"id": "inside", "component": "CheckBox", "label": "Inside", "value": {"path": "/inside"}},
    ]);
    let mut screen = show(components, json!({}));
    screen.click("More");
    assert_eq!(screen.actions(), [json!(["opened", "open", {}])]);
    assert_eq!(screen.press(&[Tab, Tab, Char(' ')]), Input::Used);
    assert_eq!(screen.get("/"), json!({"inside": true}));

    screen.press(&[Esc]);
    assert!(!screen.text().contains("Inside"));
    screen.press(&[Enter]);
    assert_eq!(screen.click("Inside"), Input::Used, "the focus was back on the trigger");
    screen.card.mouse(MouseEventKind::Down(MouseButton::Left), 0, 0);
    assert_eq!(screen.text(), "[ ] Outside\n[ More ]\n");
}

#[test]
fn only_a_press_opens_a_url_and_only_a_safe_one() {
    for (url, opens) in [("https://a.example/", true), ("file:///etc/passwd", false)] {
        let action = json!({"functionCall": {"call": "openUrl", "args": {"url": url}}});
        let components = json!([
            {"id": "root", "component": "Button", "child": "label", "action": action},
            {"id": "label", "component": "Text", "text": "Go"},
        ]);
        let mut screen = show(components, json!({}));
        screen.text();
        assert_eq!(screen.card.take_effects(), []);
        screen.click("Go");
        let expected = opens.then(|| Effect::OpenUrl(url.parse().unwrap()));
        assert_eq!(screen.card.take_effects(), Vec::from_iter(expected));
    }
}
