//! The results of a run. As JSON, they are these types as they stand.

mod html;
mod junit;
mod table;

use jiff::Timestamp;
use serde::Serialize;

use crate::{Case, Profile, Story};

#[derive(Debug, Serialize)]
pub struct Report {
    pub suite: String,
    pub started: Timestamp,
    pub passed: bool,
    /// Each has the same cases, in the same order.
    pub profiles: Vec<ProfileResult>,
}

#[derive(Debug, Serialize)]
pub struct ProfileResult {
    pub name: String,
    /// Who answered the cases that ran without a script, if any did.
    pub provider: Option<String>,
    pub model: Option<String>,
    pub passed: usize,
    pub failed: usize,
    pub scripted: usize,
    /// From 0 to 1.
    pub pass_rate: f64,
    /// Over cases.
    pub rounds: Option<Spread>,
    pub tokens: Option<Spread>,
    /// Over the turns that had one.
    pub first_token_ms: Option<Spread>,
    pub first_card_ms: Option<Spread>,
    pub cases: Vec<CaseResult>,
}

#[derive(Debug, Serialize)]
pub struct CaseResult {
    pub name: String,
    pub file: String,
    pub passed: bool,
    pub scripted: bool,
    pub ms: f64,
    pub rounds: u32,
    pub tokens: u64,
    /// Up to the first that failed.
    pub turns: Vec<TurnResult>,
}

#[derive(Debug, Default, Serialize)]
pub struct TurnResult {
    pub input: String,
    /// The expectations that were not met.
    pub faults: Vec<String>,
    /// From the person's input to the first text of a reply.
    pub first_token_ms: Option<f64>,
    /// From the person's input to the first part of a card.
    pub first_card_ms: Option<f64>,
    #[serde(flatten)]
    pub story: Story,
}

#[derive(Debug, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub median: f64,
    pub p95: f64,
    /// Ascending.
    #[serde(skip)]
    samples: Vec<f64>,
}

/// A figure on which profiles are compared, and of which less is better.
struct Measure {
    name: &'static str,
    is_time: bool,
    of: fn(&ProfileResult) -> Option<&Spread>,
}

const MEASURES: [Measure; 4] = [
    Measure { name: "Rounds", is_time: false, of: |it| it.rounds.as_ref() },
    Measure { name: "Tokens", is_time: false, of: |it| it.tokens.as_ref() },
    Measure { name: "First token", is_time: true, of: |it| it.first_token_ms.as_ref() },
    Measure { name: "First card", is_time: true, of: |it| it.first_card_ms.as_ref() },
];

impl Report {
    pub fn new(suite: String, started: Timestamp, profiles: Vec<ProfileResult>) -> Self {
        Self { suite, started, passed: profiles.iter().all(|it| it.failed == 0), profiles }
    }
}

impl ProfileResult {
    pub(crate) fn new(profile: &Profile, cases: Vec<CaseResult>) -> Self {
        let passed = cases.iter().filter(|case| case.passed).count();
        let scripted = cases.iter().filter(|case| case.scripted).count();
        let identity = (scripted < cases.len()).then(|| profile.model.identity());
        let turns = || cases.iter().flat_map(|case| &case.turns);
        Self {
            name: profile.name.clone(),
            provider: identity.map(|it| it.provider.clone()),
            model: identity.map(|it| it.name.clone()),
            passed,
            failed: cases.len() - passed,
            scripted,
            pass_rate: passed as f64 / cases.len().max(1) as f64,
            rounds: Spread::of(cases.iter().map(|case| case.rounds.into())),
            tokens: Spread::of(cases.iter().map(|case| case.tokens as f64)),
            first_token_ms: Spread::of(turns().filter_map(|turn| turn.first_token_ms)),
            first_card_ms: Spread::of(turns().filter_map(|turn| turn.first_card_ms)),
            cases,
        }
    }

    /// Rounded down, so that 100% means all.
    fn percent(&self) -> usize {
        self.passed * 100 / self.cases.len().max(1)
    }
}

impl CaseResult {
    pub(crate) fn new(case: &Case, scripted: bool, ms: f64, turns: Vec<TurnResult>) -> Self {
        Self {
            name: case.name.clone(),
            file: case.file.clone(),
            passed: turns.iter().all(|turn| turn.faults.is_empty()),
            scripted,
            ms,
            rounds: turns.iter().map(|turn| turn.story.rounds).sum(),
            tokens: turns.iter().map(|turn| turn.story.tokens).sum(),
            turns,
        }
    }

    /// Each unmet expectation, with the number of its turn.
    pub fn faults(&self) -> impl Iterator<Item = String> {
        (1..).zip(&self.turns).flat_map(|(number, turn)| {
            turn.faults.iter().map(move |fault| format!("turn {number}: {fault}"))
        })
    }
}

impl Spread {
    fn of(samples: impl Iterator<Item = f64>) -> Option<Self> {
        let mut samples: Vec<_> = samples.collect();
        samples.sort_by(f64::total_cmp);
        let count = samples.len();
        let median = (samples.get(count / 2)? + samples[(count - 1) / 2]) / 2.0;
        let p95 = samples[(count * 95).div_ceil(100) - 1];
        Some(Self { mean: samples.iter().sum::<f64>() / count as f64, median, p95, samples })
    }
}

impl Measure {
    /// Cost adds up, so it has a mean. One slow answer should not move a time, so that has a median.
    fn typical(&self, spread: &Spread) -> f64 {
        if self.is_time { spread.median } else { spread.mean }
    }

    fn basis(&self) -> &'static str {
        if self.is_time { "median of turns" } else { "mean of cases" }
    }

    fn format(&self, value: f64) -> String {
        match value {
            1000.0.. if self.is_time => format!("{:.2} s", value / 1000.0),
            10.0.. if self.is_time => format!("{value:.0} ms"),
            _ if self.is_time => format!("{value:.1} ms"),
            100.0.. => format!("{value:.0}"),
            _ => format!("{value:.1}"),
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
