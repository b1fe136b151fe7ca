//! Holding what a turn did against what was expected of it.

use std::fmt::Display;

use kernel::clip;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::{
    story::{Called, Drawn, Story},
    suite::{Brief, Call, Card, Expect},
};

/// One line for each expectation that was not met.
pub(super) fn faults(expect: &Expect, story: &Story) -> Vec<String> {
    let mut faults = Vec::new();
    match (&story.error, expect.error) {
        // Whatever else is missing follows from this.
        (Some((code, text)), wanted) if wanted != Some(*code) => {
            return vec![format!("the turn failed with {}: {text}", code.name())];
        }
        (None, Some(code)) => faults.push(format!("expected the error {}", code.name())),
        _ => {}
    }
    text(expect, story, &mut faults);
    calls(expect, story, &mut faults);
    if let Some(wanted) = &expect.citations {
        let cites = |wanted: &String, source: &String| {
            let wanted = wanted.replace('\\', "/");
            *source == wanted || source.ends_with(&format!("/{wanted}"))
        };
        let cited = listed(&story.citations);
        let missing = wanted.iter().filter(|it| !story.citations.iter().any(|s| cites(it, s)));
        faults.extend(missing.map(|it| format!("expected a citation of {it}; it cited {cited}")));
        if wanted.is_empty() && !story.citations.is_empty() {
            faults.push(format!("expected no citation; it cited {cited}"));
        }
    }
    if let Some(wanted) = &expect.cards {
        let kinds = |card: &Drawn| Vec::from_iter(card.components.iter().cloned()).join("+");
        let drew = listed(story.cards.iter().map(kinds));
        let (missing, _) = pair(wanted, &story.cards, |card, drawn| is_drawn(card, drawn));
        faults.extend(missing.iter().map(|card| format!("expected {}; it drew {drew}", ***card)));
        if wanted.is_empty() && !story.cards.is_empty() {
            faults.push(format!("expected no card; it drew {drew}"));
        }
    }
    if let Some(wanted) = expect.state.filter(|wanted| wanted.0 != story.state) {
        faults.push(format!("expected the state {}; it is {}", wanted.0, story.state));
    }
    if let Some(most) = expect.max_rounds.filter(|most| story.rounds > *most) {
        faults.push(format!("expected at most {most} rounds; it took {}", story.rounds));
    }
    if let Some(most) = expect.max_tokens.filter(|most| story.tokens > *most) {
        faults.push(format!("expected at most {most} tokens; it took {}", story.tokens));
    }
    faults
}

fn text(expect: &Expect, story: &Story, faults: &mut Vec<String>) {
    let said = story.said.join("\n\n");
    let (all, quote) = (folded(&said), clip(&said, 300));
    for wanted in expect.text.iter().filter(|it| !all.contains(&folded(it))) {
        faults.push(format!("expected the text {wanted:?}; it said {quote:?}"));
    }
    for unwanted in expect.not_text.iter().filter(|it| all.contains(&folded(it))) {
        faults.push(format!("it should not have said {unwanted:?}"));
    }
    for pattern in expect.matches.iter().filter(|pattern| !pattern.0.is_match(&said)) {
        faults.push(format!("expected text that matches /{}/; it said {quote:?}", pattern.0));
    }
}

fn calls(expect: &Expect, story: &Story, faults: &mut Vec<String>) {
    let is_it = |call: &Brief<Call>, made: &Called| call.matches(&made.tool, &made.arguments);
    if let Some(wanted) = &expect.tools {
        let ends_so = |call: &Brief<Call>, made: &Called| {
            is_it(call, made) && call.fails == made.error.is_some()
        };
        for call in pair(wanted, &story.calls, ends_so).0 {
            let other_end = story.calls.iter().find(|it| is_it(call, it) && !ends_so(call, it));
            faults.push(match other_end.map(|made| &made.error) {
                Some(Some(error)) => format!("the call of {} failed: {}", **call, clip(error, 300)),
                Some(None) => format!("expected the call of {} to fail", **call),
                None => {
                    format!("expected a call of {}; it called {}", **call, listed(&story.calls))
                }
            });
        }
        if wanted.is_empty() && !story.calls.is_empty() {
            faults.push(format!("expected no call; it called {}", listed(&story.calls)));
        }
    }
    let is_unwanted = |made: &&Called| expect.not_tools.iter().any(|call| is_it(call, made));
    let unwanted = story.calls.iter().filter(is_unwanted);
    faults.extend(unwanted.map(|made| format!("it should not have called {made}")));
    // A misspelt name would forbid nothing, and pass for ever.
    let is_unknown = |call: &&Brief<Call>| {
        story.given.as_ref().is_some_and(|it| it.tools.iter().all(|(name, _)| *name != call.tool))
    };
    let unknown = expect.not_tools.iter().filter(is_unknown);
    faults.extend(unknown.map(|it| format!("not_tools names {}, which the model lacks", it.tool)));

    if let Some(wanted) = &expect.proposals {
        let (missing, others) = pair(wanted, &story.proposals, is_it);
        let proposed = listed(&story.proposals);
        for call in &missing {
            faults.push(format!("expected a proposal of {}; it proposed {proposed}", ***call));
        }
        if missing.is_empty() {
            faults.extend(others.iter().map(|made| format!("it should not have proposed {made}")));
        }
    }
}

fn is_drawn(card: &Card, drawn: &Drawn) -> bool {
    let mut words = String::new();
    if !card.text.is_empty() {
        let properties = drawn.surface.components().flat_map(|it| it.properties.values());
        properties.chain([drawn.surface.data()]).for_each(|value| leaves(value, &mut words));
    }
    let words = folded(&words);
    card.component.as_ref().is_none_or(|kind| drawn.components.contains(kind))
        && card.text.iter().all(|text| words.contains(&folded(text)))
}

fn leaves(value: &Value, words: &mut String) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| leaves(item, words)),
        Value::Object(fields) => fields.values().for_each(|field| leaves(field, words)),
        leaf => words.extend([&*a2ui::display(leaf), "\n"]),
    }
}

/// Gives as many patterns as possible an item of their own, and returns what is left of both.
fn pair<'a, P, T>(
    patterns: &'a [P],
    items: &'a [T],
    fits: impl Fn(&P, &T) -> bool,
) -> (Vec<&'a P>, Vec<&'a T>) {
    /// A loose pattern gives way to a strict one, if it can have another item.
    fn place(
        pattern: usize,
        fits: &[Vec<usize>],
        holders: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        fits[pattern].iter().any(|&item| {
            let is_free = !std::mem::replace(&mut tried[item], true)
                && holders[item].is_none_or(|holder| place(holder, fits, holders, tried));
            if is_free {
                holders[item] = Some(pattern);
            }
            is_free
        })
    }
    let fitting = |pattern| (0..items.len()).filter(|&at| fits(pattern, &items[at])).collect();
    let fits: Vec<Vec<usize>> = patterns.iter().map(fitting).collect();
    let mut holders = vec![None; items.len()];
    let unplaced = (0..patterns.len())
        .filter(|&pattern| !place(pattern, &fits, &mut holders, &mut vec![false; items.len()]));
    let missing = unplaced.map(|pattern| &patterns[pattern]).collect();
    (missing, items.iter().zip(holders).filter(|it| it.1.is_none()).map(|it| it.0).collect())
}

/// Text without the differences that nobody means: letter case, line breaks, curly quotes, and
/// the way in which an accent is encoded.
fn folded(text: &str) -> String {
    let text: String = text.nfkc().collect();
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").to_lowercase().replace(['‘', '’'], "'").replace(['“', '”'], "\"")
}

fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "nothing".into() } else { items.join(", ") }
}
