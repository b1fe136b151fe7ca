//! Reads the JSON lines of the probes, which measure inside a crate or a browser, and sets their
//! targets.

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::report::{
    Line,
    Target::{self, AtMost, Within},
};

#[derive(Deserialize)]
struct Probe {
    row: String,
    unit: String,
    #[serde(flatten)]
    result: Outcome,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Outcome {
    Growth { small: Point, large: Point },
    Single { value: f64, peer: Option<Peer> },
}

#[derive(Deserialize)]
struct Point {
    size: usize,
    value: f64,
}

#[derive(Deserialize)]
struct Peer {
    name: String,
    value: f64,
}

/// What must be reached, and the goal, for a row whose name holds the words.
const TARGETS: &[(&str, Target, Option<Target>)] = &[
    ("Validating the 43", AtMost(1.0 / 2.0), Some(AtMost(1.0 / 5.0))),
    ("Output tokens", AtMost(1.0 / 40.0), Some(AtMost(1.0 / 100.0))),
    ("teach the model", Within(3000.0), Some(Within(1500.0))),
    ("BM25", AtMost(3.0), None),
    ("key press", Within(8.0), None),
    ("gzipped JavaScript", Within(350.0), Some(Within(250.0))),
    ("longest main-thread task", Within(50.0), None),
    ("rows that streaming moves", Within(0.0), None),
    ("CPU when idle", Within(1.0), None),
];

pub fn read(results: &str) -> Result<Vec<Line>> {
    let read = |text| serde_json::from_str(text).with_context(|| format!("a probe printed {text}"));
    results.lines().map(|text| read(text).map(line)).collect()
}

fn line(Probe { row, unit, result }: Probe) -> Line {
    let line = match result {
        Outcome::Growth { small, large } => {
            Line::growth(&row, &unit, [small, large].map(|point| (point.size, point.value)))
        }
        Outcome::Single { value, peer: None } => Line::new(&row, &unit, value),
        Outcome::Single { value, peer: Some(peer) } => {
            Line::new(&row, &unit, value).against(peer.name, peer.value)
        }
    };
    match TARGETS.iter().find(|(words, ..)| row.contains(words)) {
        Some(&(_, must, Some(goal))) => line.must(must).goal(goal),
        Some(&(_, must, None)) => line.must(must),
        None => line,
    }
}
