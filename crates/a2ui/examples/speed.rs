//! Prints this crate's rows of the benchmark as JSON lines: validation beside Ajv, the tokens that
//! UI costs a model, and how the cost of drafts and tables grows.

#[path = "../tests/peers/mod.rs"]
mod peers;

use std::hint::black_box;
use std::time::Instant;

use a2ui::{Canvas, Change, Draft, Invalid, Views, emit, read_file, validate, validate_file};
use serde_json::{Map, Value, json};

const ROUNDS: usize = if cfg!(debug_assertions) { 2 } else { 300 };
const CANVAS: Canvas<'static> = Canvas { rich: true, surface: &|_| None, citation: &|_| None };

/// The best time of several rounds, in µs.
fn best(rounds: usize, mut work: impl FnMut()) -> f64 {
    let times = (0..rounds).map(|_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e6
    });
    times.fold(f64::INFINITY, f64::min)
}

fn orders(count: usize) -> Value {
    let order = |at: usize| json!({"id": format!("ORD-{}", 1000 + at), "item": "Oak bookshelf", "total": at as f64 * 3.25});
    (0..count).map(order).collect()
}

fn row(name: &str, unit: &str, value: f64, peer: Option<(&str, f64)>) {
    let mut row = json!({"row": name, "unit": unit, "value": value});
    if let Some((name, value)) = peer {
        row["peer"] = json!({"name": name, "value": value});
    }
    println!("{row}");
}

fn growth(name: &str, size: usize, microseconds: impl Fn(usize) -> f64) {
    let [small, large] = [size, size * 10]
        .map(|size| json!({"size": size, "value": microseconds(size) / size as f64}));
    println!("{}", json!({"row": name, "unit": "µs", "small": small, "large": large}));
}

fn stream_a_card(components: usize) -> f64 {
    let ids: Vec<_> = (0..components).map(|at| format!("t{at}")).collect();
    let texts =
        ids.iter().map(|id| json!({"id": id, "component": "Text", "text": "A line of the card"}));
    let all: Value = [json!({"id": "root", "component": "Column", "children": ids})]
        .into_iter()
        .chain(texts)
        .collect();
    let written = json!({"messages": [{"createSurface": {"surfaceId": "s"}}, {"updateComponents": {"components": all}}]}).to_string();
    best(ROUNDS.min(5), || {
        let mut draft = Draft::default();
        for at in (0..written.len()).step_by(4) {
            black_box(draft.push(&written[at..written.len().min(at + 4)], &CANVAS));
        }
        assert_eq!(draft.surfaces().count(), 1);
    })
}

fn show_a_table(rows: usize) -> f64 {
    let (arguments, data) = (Map::from_iter([("view".into(), "table".into())]), orders(rows));
    best(ROUNDS.min(10), || {
        assert!(Views::default().show(&arguments, Some(&data), "s", &CANVAS).is_ok())
    })
}

fn main() -> Result<(), Invalid> {
    let examples = peers::examples();
    let parsed = examples.iter().map(|text| read_file(text)).collect::<Result<Vec<_>, _>>()?;
    let components: usize = (parsed.iter().flatten())
        .map(|message| if let Change::Components(all) = &message.change { all.len() } else { 0 })
        .sum();
    let from_parsed =
        best(ROUNDS, || assert!(parsed.iter().all(|messages| validate(messages).is_empty())));
    let from_text =
        best(ROUNDS, || assert!(examples.iter().all(|text| validate_file(text).is_empty())));

    let views = Views::default();
    let teaching = format!(
        "emit_ui {} {} show {} {}",
        emit::description(true),
        emit::parameters(),
        views.description(),
        views.parameters()
    );
    let call = format!("show {}", json!({"view": "table", "source": "r1#/rows"}));
    let input = json!({"examples": examples, "texts": [teaching, call, orders(100).to_string()]});
    let peer = peers::node("examples/speed.mjs", &input);
    let number =
        |pointer| peer.pointer(pointer).and_then(Value::as_f64).expect("the script prints it");

    let each = |microseconds: f64| microseconds / components as f64;
    let ajv = |pointer| Some(("Ajv 8, schema only", each(number(pointer))));
    row(
        "Validating the 43 official A2UI examples, per component",
        "µs",
        each(from_parsed),
        ajv("/parsed"),
    );
    row(
        "Parsing and validating those examples, per component",
        "µs",
        each(from_text),
        ajv("/text"),
    );
    row(
        "Output tokens to draw a 100-row tool result",
        "tokens",
        number("/tokens/1"),
        Some(("the rows alone", number("/tokens/2"))),
    );
    row("All tokens that teach the model our UI", "tokens", number("/tokens/0"), None);
    growth("Streaming a card, per component", 400, stream_a_card);
    growth("Filling a table view, per row", 1_000, show_a_table);
    Ok(())
}
