//! Every wire format against aimock, an independent implementation of the providers' side.

use std::process::Stdio;

use kernel::ports::ModelErrorKind;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::scene::*;

const CLI: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules/@copilotkit/aimock/dist/cli.js");
const ANSWER: &str = "Sleet in Tromsø until noon.";

pub(crate) struct Aimock {
    pub origin: String,
    _process: Child,
}

impl Aimock {
    pub(crate) async fn start(fixtures: impl IntoIterator<Item = Value>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("fixtures.json");
        std::fs::write(&file, json!({ "fixtures": Value::from_iter(fixtures) }).to_string())
            .unwrap();
        let mut command = Command::new("node");
        command.args([CLI, "--port", "0", "--chunk-size", "6", "--fixtures"]).arg(&file);
        command
            .env("AIMOCK_API_KEYS", KEY)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        let mut process = command.spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let origin = loop {
            let line = lines.next_line().await.unwrap().expect("aimock is missing; run `npm ci`");
            if let Some(at) = line.find("http://") {
                break line[at..].trim().to_owned();
            }
        };
        tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
        Self { origin, _process: process }
    }
}

/// For each wire, `first` answers its first request and [`ANSWER`] its second.
fn then_answers(first: Value) -> impl Iterator<Item = Value> {
    WIRES.into_iter().flat_map(move |wire| {
        let mut first = first.clone();
        first["match"] = json!({ "userMessage": wire, "sequenceIndex": 0 });
        let matcher = json!({ "userMessage": wire, "sequenceIndex": 1 });
        [first, json!({ "match": matcher, "response": { "content": ANSWER } })]
    })
}

#[tokio::test]
async fn calls_stream_and_their_results_lead_to_an_answer() {
    let calls = json!([
        { "name": "weather", "arguments": r#"{"city":"Tromsø"}"# },
        { "name": "weather", "arguments": r#"{"city":"Oslo"}"# },
    ]);
    let aimock = Aimock::start([
        json!({ "match": { "toolResultContains": "Sleet." }, "response": { "content": ANSWER } }),
        json!({
            "match": { "userMessage": "Weather?", "toolName": "weather", "systemMessage": "Be brief." },
            "response": { "toolCalls": calls, "reasoning": "Two cities." },
        }),
    ])
    .await;

    for wire in WIRES.into_iter().chain(["openai-chat"]) {
        let model = connect(wire, &aimock.origin);
        let first = run(&*model, ask("Weather?")).await.expect(wire);
        let expected = [("weather", r#"{"city":"Tromsø"}"#), ("weather", r#"{"city":"Oslo"}"#)];
        assert_eq!((first.text().as_str(), first.calls()), ("", expected.into()), "{wire}");

        let second =
            run(&*model, request(after_calls("Weather?", first.output()))).await.expect(wire);
        assert_eq!(second.text(), ANSWER, "{wire}");
        assert!(second.chunks.len() > 3, "{wire} streams");
    }
}

#[tokio::test]
async fn a_rate_limit_is_waited_out() {
    let error = json!({ "message": "Slow down.", "type": "rate_limit_error" });
    let limited = json!({ "response": { "error": error, "status": 429, "retryAfter": 0 } });
    let aimock = Aimock::start(then_answers(limited)).await;
    for wire in WIRES {
        let round = run(&*connect(wire, &aimock.origin), ask(wire)).await.expect(wire);
        assert_eq!((round.text().as_str(), round.restarts), (ANSWER, 0), "{wire}");
    }
}

#[tokio::test]
async fn a_cut_stream_starts_over() {
    let response = json!({ "content": "This answer will be cut off. ".repeat(9) });
    let cut = json!({ "response": response, "truncateAfterChunks": 15, "latency": 5 });
    let aimock = Aimock::start(then_answers(cut)).await;
    for wire in WIRES {
        let round = run(&*connect(wire, &aimock.origin), ask(wire)).await.expect(wire);
        assert_eq!((round.text().as_str(), round.restarts), (ANSWER, 1), "{wire}");
    }
}

#[tokio::test]
async fn check_tells_a_right_key_from_a_wrong_one() {
    let aimock = Aimock::start([json!({ "match": {}, "response": { "content": "OK" } })]).await;
    for wire in WIRES {
        let config = wire_config(wire, &aimock.origin);
        let report = models::check(&config, &environment).await.expect(wire);
        assert!(report.starts_with("model-1 answers"), "{report}");

        let error = models::check(&config, &|_| Some("wrong-key".into())).await.unwrap_err();
        assert_eq!(error.kind, ModelErrorKind::Unauthorized, "{wire}");
        assert!(error.message.ends_with("Check TEST_KEY."), "{error}");
    }
}
