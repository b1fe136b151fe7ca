//! A report as one page that has no script and loads nothing.

use kernel::clip;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{CaseResult, MEASURES, Measure, ProfileResult, Report, TurnResult, counted};

const STYLE: &str = include_str!("page.css");
const COLOURS: usize = 6;
/// More dots than this would hide each other.
const MAX_DOTS: usize = 200;

impl Report {
    pub fn to_html(&self) -> String {
        let cases = self.profiles.first().map_or(0, |profile| profile.cases.len());
        let results = |at: usize| self.profiles.iter().map(move |profile| &profile.cases[at]);
        let (passed, failed): (Vec<_>, Vec<_>) =
            (0..cases).partition(|&at| results(at).all(|case| case.passed));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy"
                        content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (self.suite) " · tiny-harness eval" }
                    style { (PreEscaped(STYLE)) }
                }
                body { main style={ "--profiles:" (self.profiles.len()) } {
                    header {
                        div {
                            p.quiet { "tiny-harness eval · " (self.started.strftime("%Y-%m-%d %H:%M UTC").to_string()) }
                            h1 { (self.suite) }
                        }
                        @if self.passed {
                            p.verdict.pass { "✓ " (counted(cases, "case")) " passed" }
                        } @else {
                            p.verdict.fail { "✕ " (failed.len()) " of " (counted(cases, "case")) " failed" }
                        }
                    }
                    h2 { "Pass rate" }
                    div.profiles { @for (at, profile) in self.profiles.iter().enumerate() { (pass_rate(at, profile)) } }
                    h2 { "Cost and speed" span.quiet { "Less is better. A dot is one case or turn." } }
                    div.charts { @for measure in &MEASURES { (self.chart(measure)) } }
                    h2 { "Cases" span.quiet { "Open one to read the conversation." } }
                    div.panel.cases {
                        div.row.heads { span { "Case" } @for (at, profile) in self.profiles.iter().enumerate() { (label(at, profile)) } }
                        @for &at in failed.iter().chain(&passed) {
                            (self.case(&results(at).collect::<Vec<_>>(), failed.first() == Some(&at)))
                        }
                    }
                } }
            }
        };
        page.into_string()
    }

    fn chart(&self, measure: &Measure) -> Markup {
        let spreads = self.profiles.iter().filter_map(measure.of);
        let top = axis_end(spreads.filter_map(|it| it.samples.last()).fold(0.0, |a, b| b.max(a)));
        let along = |value: f64| format!("{:.2}%", value / top * 100.0);
        html! {
            section.panel.chart {
                h3 { (measure.name) span.quiet { (measure.basis()) } }
                @for (at, profile) in self.profiles.iter().enumerate() {
                    div.series style=(colour(at)) {
                        (label(at, profile))
                        @if let Some(spread) = (measure.of)(profile) {
                            @let typical = measure.typical(spread);
                            svg role="img" aria-label={ "95th percentile " (measure.format(spread.p95)) } {
                                title { "95th percentile " (measure.format(spread.p95)) }
                                @for x in ["0", "50%", "100%"] { line x1=(x) x2=(x) y2="100%" {} }
                                rect y="7" height="12" rx="3" width=(along(typical)) {}
                                @for sample in spread.samples.iter().rev().step_by(spread.samples.len().div_ceil(MAX_DOTS)) {
                                    circle cx=(along(*sample)) cy="28" r="3" {}
                                }
                            }
                            b { (measure.format(typical)) }
                        } @else {
                            span.quiet { "No turn had one" }
                        }
                    }
                }
                @if self.profiles.iter().any(|profile| (measure.of)(profile).is_some()) {
                    div.series.axis aria-hidden="true" { span {} div {
                        span.tick { "0" }
                        @for value in [top / 2.0, top] { span.tick { (measure.format(value)) } }
                    } }
                }
            }
        }
    }

    fn case(&self, results: &[&CaseResult], is_open: bool) -> Markup {
        html! {
            details open[is_open] {
                summary.row {
                    span.name { (results[0].name) }
                    @for case in results {
                        span {
                            @if case.passed { span.pass { "✓ Pass" } } @else { span.fail { "✕ Fail" } }
                            span.quiet { (counted(case.rounds as usize, "round")) " · " (case.tokens) " tokens" }
                        }
                    }
                }
                div.talks {
                    @for (at, (profile, case)) in self.profiles.iter().zip(results).enumerate() {
                        div.talk {
                            p { (label(at, profile)) span.quiet { (case.file) @if case.scripted { " · scripted" } } }
                            @for it in &case.turns { (turn(it)) }
                        }
                    }
                }
            }
        }
    }
}

fn pass_rate(at: usize, profile: &ProfileResult) -> Markup {
    html! {
        section.panel.profile style=(colour(at)) {
            svg viewBox="0 0 80 80" role="img" aria-label={ (profile.percent()) "% passed" } {
                circle.track cx="40" cy="40" r="34" {}
                circle cx="40" cy="40" r="34" pathLength="100" transform="rotate(-90 40 40)"
                    stroke-dasharray={ (profile.percent()) " 100" } {}
                text x="40" y="45" { (profile.percent()) "%" }
            }
            div {
                h3 { (profile.name) }
                p { (profile.passed) " of " (profile.cases.len()) " passed" }
                p.quiet {
                    @if let Some((model, provider)) = profile.model.as_ref().zip(profile.provider.as_ref()) {
                        (model) @if model != provider { " · " (provider) }
                    } @else { "Scripts only" }
                    @if (1..profile.cases.len()).contains(&profile.scripted) { ", and " (counted(profile.scripted, "script")) }
                }
            }
        }
    }
}

fn turn(turn: &TurnResult) -> Markup {
    let story = &turn.story;
    html! {
        p.person { (turn.input) }
        @for call in &story.calls {
            p.call.fail[call.error.is_some()] {
                code { (call.to_string()) }
                @if let Some(error) = &call.error { " " (clip(error, 300)) }
            }
        }
        @for text in &story.said { p.agent { (clip(text, 4_000)) } }
        p.tags {
            @for proposal in &story.proposals { span { "Proposes " (proposal.tool) } }
            @for source in &story.citations { span { "Cites " (source) } }
            @for card in &story.cards {
                span { "Card: " (Vec::from_iter(card.components.iter().map(String::as_str)).join(", ")) }
            }
        }
        @for fault in &turn.faults { p.fault { (fault) } }
    }
}

fn label(at: usize, profile: &ProfileResult) -> Markup {
    html! { span.label style=(colour(at)) { (profile.name) } }
}

fn colour(at: usize) -> String {
    format!("--colour:var(--chart-{})", at % COLOURS + 1)
}

/// A round number at or above `most`, whose half is round too.
fn axis_end(most: f64) -> f64 {
    let unit = 10f64.powf(most.max(1.0).log10().floor());
    let mut ends = [1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 6.0, 8.0].into_iter().map(|step| step * unit);
    ends.find(|end| *end >= most).unwrap_or(10.0 * unit)
}
