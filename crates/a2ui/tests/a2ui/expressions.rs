//! `formatString`, formats and links, where web_core is no oracle or bad input is the point.

use a2ui::{Format, Locale, Press, matches_pattern, safe_url, validate};
use jiff::tz::TimeZone;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

fn surface_of(template: &str, data: Value) -> Vec<a2ui::Message> {
    decode(card(json!([text("root", call("formatString", json!({"value": template})))]), data))
}

fn format(template: &str, data: Value) -> String {
    texts(&fold(&surface_of(template, data))).concat()
}

#[test]
fn a_path_in_a_template_may_have_escapes() {
    assert_eq!(format("${/a~1b}${/~0}", json!({"a/b": 1, "~": 2})), "12");
}

#[test]
fn a_template_that_names_itself_ends() {
    let again = "${formatString(value: /t)}";
    assert_eq!(format(again, json!({"t": again.repeat(9)})), "");
    assert!(
        format(again, json!({"t": format!("{}{again}{again}", "x".repeat(100_000))})).len()
            < 5 << 20
    );
    assert_eq!(format(&"${".repeat(100_000), json!({})), "");
}

#[test]
fn no_pattern_takes_long() {
    let text = "a".repeat(5_000);
    assert_eq!(matches_pattern("(a+)+b", &text), Some(false));
    assert_eq!(matches_pattern(r"^(a+)+\1b", &text), Some(false));
    assert_eq!(matches_pattern(r"^\d+$", "١٢"), Some(false));
    assert_eq!(matches_pattern("(", ""), None);
}

#[test]
fn formats_follow_the_locale_and_leave_other_values_alone() {
    let locale = Locale::new("de_DE.UTF-8", TimeZone::get("America/Los_Angeles").unwrap());
    let write = |value: Value, format| locale.format(&value, format, Some("EUR"));
    assert_eq!(write(json!(1234.5), Format::Currency), "1.234,50\u{a0}€");
    assert_eq!(write(json!(0.1234), Format::Percent), "12,3\u{a0}%");
    assert_eq!(write(json!("2031-01-02"), Format::Date), "Jan 2, 2031");
    assert_eq!(write(json!("2031-01-02T03:04:00Z"), Format::Datetime), "Jan 1, 2031, 7:04 PM");
    assert_eq!(write(json!("n/a"), Format::Number), "n/a");
    assert_eq!(write(Value::Null, Format::Currency), "");
    for language in ["C", "C.UTF-8", "POSIX", ""] {
        assert_eq!(
            Locale::new(language, TimeZone::UTC).format(&json!(1234.5), Format::Currency, None),
            "$1,234.50"
        );
    }
}

#[test]
fn only_web_and_mail_links_open() {
    let (surface, locale) = (fold(&surface_of("", json!({}))), Locale::default());
    let open = |url| {
        let action = json!({"functionCall": call("openUrl", json!({"url": url}))});
        surface.scope(&locale).press("root", &action, <_>::default())
    };
    for url in ["HTTPS://example.com", "mailto:a@example.com"] {
        assert_eq!(open(url), Some(Press::Open(safe_url(url).unwrap())));
    }
    for url in [
        "javascript:alert(1)",
        " java\tscript:x",
        "data:text/html,x",
        "file:///etc",
        "//example.com",
    ] {
        assert_eq!(open(url), None);
    }
}

proptest! {
    #[test]
    fn escaped_text_and_string_literals_come_back_unchanged(text in "[a-z${}'\"\\\\()é ]{0,24}") {
        let literal = text.replace('\\', r"\\").replace('\'', r"\'");
        prop_assert_eq!(&format(&format!("${{'{literal}'}}"), json!({})), &text);
        prop_assert_eq!(&format(&text.replace("${", r"\${"), json!({})), &text);
    }

    #[test]
    fn a_template_evaluates_if_it_validates(
        pieces in prop::collection::vec(pick(&["${", "${", "}", "}", "not(", "formatString(", "value:", ")", ",", "'", "\\", "/a", "1.", "é", " "]), 0..10),
    ) {
        let messages = surface_of(&pieces.concat(), json!({"a": "x"}));
        let (surface, locale) = (fold(&messages), Locale::default());
        let value = surface.scope(&locale).value(surface.root().unwrap().get("text"));
        prop_assert!(value.is_some() || !validate(&messages).is_empty());
    }
}
