//! A report as JUnit XML, with one test suite for each profile.

use maud::{Markup, PreEscaped, html};

use super::{ProfileResult, Report};

impl Report {
    pub fn to_junit(&self) -> String {
        let tests: usize = self.profiles.iter().map(|it| it.cases.len()).sum();
        let failures: usize = self.profiles.iter().map(|it| it.failed).sum();
        legal(
            &html! {
                (PreEscaped(r#"<?xml version="1.0" encoding="UTF-8"?>"#)) "\n"
                testsuites name=(self.suite) tests=(tests) failures=(failures) {
                    @for profile in &self.profiles { "\n" (suite(profile)) }
                }
                "\n"
            }
            .0,
        )
    }
}

fn suite(ProfileResult { name, cases, failed, .. }: &ProfileResult) -> Markup {
    let time = seconds(cases.iter().map(|case| case.ms).sum());
    html! {
        testsuite name=(name) tests=(cases.len()) failures=(failed) errors="0" time=(time) {
            @for case in cases {
                @let faults = Vec::from_iter(case.faults());
                "\n"
                testcase name=(case.name) classname=(name) file=(case.file) time=(seconds(case.ms)) {
                    @if let Some(first) = faults.first() { failure message=(first) { (faults.join("\n")) } }
                }
            }
        }
    }
}

fn seconds(ms: f64) -> String {
    format!("{:.3}", ms / 1000.0)
}

/// XML has no way to write these, not even escaped.
fn legal(text: &str) -> String {
    text.replace(
        |it| matches!(it, '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}'),
        "",
    )
}
