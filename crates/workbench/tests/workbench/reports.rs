//! The forms of a report.

use quick_xml::{Reader, events::Event};
use serde_json::json;
use workbench::Report;

use crate::shop::Shop;

const SUITE: &str = r#"
[[case]]
name = "<script>alert(1)</script> & \u0001 \"more\""
turn = [{ say = "<img src=x>", expect.text = "Hello" }]

[[case]]
name = "A card"
turn = [{ say = "/shop__orders city=Oslo", expect.cards = "DataTable" }]
"#;

async fn report() -> Report {
    let mut profiles = Vec::new();
    for (name, answer) in [("polite", "Hello."), ("簡潔", "</p><b>No.")] {
        let mut shop = Shop::new();
        shop.profile.name = name.into();
        shop.will_say(answer);
        profiles.push(shop.run(SUITE, false).await);
    }
    Report::new("golden".into(), jiff::Timestamp::UNIX_EPOCH, profiles)
}

#[tokio::test]
async fn the_table_lines_the_profiles_up() {
    let text = report().await.to_string();
    assert!(text.contains("turn 1: expected the text \"Hello\"; it said \"</p><b>No.\""), "{text}");
    let rows: Vec<_> = text.lines().skip_while(|line| !line.starts_with("Profile")).collect();
    assert_eq!(rows[0], "Profile                               polite           簡潔");
    assert_eq!(rows[4], "Passed                         2 of 2 (100%)   1 of 2 (50%)");
    assert_eq!(rows[5], "Rounds, mean of cases                    0.5            0.5");
}

#[tokio::test]
async fn json_has_a_time_only_for_what_a_turn_had() {
    let report = json!(report().await);
    assert_eq!(
        (&report["passed"], &report["profiles"][1]["pass_rate"]),
        (&json!(false), &json!(0.5))
    );
    let [text, card] = [0, 1].map(|at| &report["profiles"][0]["cases"][at]["turns"][0]);
    assert!(text["first_token_ms"].is_number() && text["first_card_ms"].is_null());
    assert!(card["first_token_ms"].is_null() && card["first_card_ms"].is_number());
}

#[tokio::test]
async fn junit_is_well_formed_whatever_the_names() {
    let xml = report().await.to_junit();
    assert!(xml.contains(r#"<testsuites name="golden" tests="4" failures="1">"#), "{xml}");
    assert!(!xml.contains('\u{1}'));
    let (mut reader, mut elements) = (Reader::from_str(&xml), 0);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(_) | Event::Empty(_) => elements += 1,
            Event::Eof => break,
            _ => {}
        }
    }
    assert_eq!(elements, 1 + 2 + 4 + 1);
}

#[tokio::test]
async fn the_page_shows_every_text_as_text_and_loads_nothing() {
    let page = report().await.to_html();
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("&lt;/p&gt;&lt;b&gt;No."));
    for markup in ["<script", "<img", "<link", "url(", "href=", "NaN"] {
        assert!(!page.contains(markup), "{markup}");
    }
    assert!(page.contains("1 of 2 cases failed"));
}
