//! The ways in which compatible servers stream tool calls.

use axum::response::IntoResponse;
use kernel::ports::Output;
use serde_json::{Value, json};

use crate::scene::*;

const OSLO: &str = r#"{"city":"Oslo"}"#;
const ROME: &str = r#"{"city":"Rome"}"#;

/// An index, an id, a name and a piece of the arguments. `-1` and `"-"` leave a field out.
type Piece = (i64, &'static str, &'static str, &'static str);

fn piece((index, id, name, arguments): Piece) -> Value {
    let given = |text: &'static str| (text != "-").then_some(text);
    let function = json!({ "name": given(name), "arguments": arguments });
    let index = (index >= 0).then_some(index);
    json!({ "tool_calls": [{ "index": index, "id": given(id), "function": function }] })
}

async fn stream(pieces: &[Piece], finish_reason: &str) -> Round {
    let provider =
        Provider::answering([chat(pieces.iter().copied().map(piece), finish_reason)]).await;
    provider.run("chat", ask("Weather?")).await.unwrap()
}

#[tokio::test]
async fn two_calls_stay_two_however_they_are_labelled() {
    let (open, oslo, rome) = (r#"{"city":"#, r#""Oslo"}"#, r#""Rome"}"#);
    let w = "weather";
    let habits: &[(&str, &[Piece])] = &[
        (
            "interleaved",
            &[(0, "a", w, open), (1, "b", w, open), (0, "-", "-", oslo), (1, "-", "-", rome)],
        ),
        ("no index", &[(-1, "a", w, open), (-1, "-", "-", oslo), (-1, "b", w, ROME)]),
        (
            "by id alone",
            &[(-1, "a", w, open), (-1, "b", w, open), (-1, "a", "-", oslo), (-1, "b", "-", rome)],
        ),
        (
            "one index",
            &[(0, "a", w, open), (0, "", "", oslo), (0, "b", w, open), (0, "", "", rome)],
        ),
        ("empty ids", &[(0, "", w, OSLO), (1, "", w, ROME)]),
        ("one id", &[(0, "a", w, OSLO), (1, "a", w, ROME)]),
        ("no labels", &[(-1, "-", w, OSLO), (-1, "-", w, ROME)]),
        (
            "one index, no ids",
            &[(0, "", w, ""), (0, "", "-", OSLO), (0, "", w, ""), (0, "", "-", ROME)],
        ),
        ("echoes", &[(0, "a", w, open), (0, "a", w, oslo), (0, "a", w, ""), (1, "b", w, ROME)]),
        ("an id for each piece", &[(0, "a", w, open), (0, "b", "-", oslo), (1, "c", w, ROME)]),
        ("an index for each piece", &[(0, "a", w, open), (1, "-", "-", oslo), (2, "b", w, ROME)]),
        ("a late name", &[(0, "a", "-", ""), (0, "-", w, OSLO), (3, "b", w, ROME)]),
    ];
    for (habit, pieces) in habits {
        assert_eq!(stream(pieces, "stop").await.calls(), [(w, OSLO), (w, ROME)], "{habit}");
    }
}

#[tokio::test]
async fn a_nested_object_does_not_start_another_call() {
    let pieces = ["{\"a\":[{}", ",", "{}]}"].map(|arguments| (0, "a", "weather", arguments));
    assert_eq!(stream(&pieces, "tool_calls").await.calls(), [("weather", r#"{"a":[{},{}]}"#)]);
}

#[tokio::test]
async fn a_call_cut_off_before_its_arguments_is_not_a_call_without_any() {
    let round = stream(&[(0, "a", "weather", ""), (1, "b", "delete_all", "")], "length").await;
    assert!(round.completion.truncated);
    assert_eq!(round.calls(), [("weather", ""), ("delete_all", "{")]);
}

#[tokio::test]
async fn a_stream_that_stops_inside_a_call_is_run_again() {
    let cut = events([delta(piece((0, "a", "weather", "{\"ci")))]);
    let provider =
        Provider::answering([cut, chat([piece((0, "a", "weather", OSLO))], "stop")]).await;
    let round = provider.run("chat", ask("Weather?")).await.unwrap();
    assert_eq!((round.calls(), round.restarts), (vec![("weather", OSLO)], 1));
}

#[tokio::test]
async fn an_id_from_an_earlier_round_is_replaced() {
    let pieces = [(0, "call_0", "weather", OSLO), (1, "call_1", "weather", ROME)];
    let provider = Provider::answering([chat(pieces.map(piece), "stop")]).await;
    let earlier = Output { calls: vec![call("call_0", "weather", "{}")], ..Output::default() };
    let round = provider.run("chat", request(after_calls("Weather?", earlier))).await.unwrap();
    assert_ne!(round.completion.calls[0].id, "call_0");
    assert_eq!(round.completion.calls[1].id, "call_1");
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_understood() {
    let calls =
        [json!({ "id": "a", "function": { "name": "weather", "arguments": { "city": "Oslo" } } })];
    let message = json!({ "content": "Checking.", "tool_calls": calls });
    let body = json!({ "choices": [{ "message": message, "finish_reason": "tool_calls" }] });
    let provider = Provider::answering([axum::Json(body).into_response()]).await;
    let round = provider.run("chat", ask("Weather?")).await.unwrap();
    assert_eq!((round.text().as_str(), round.calls()), ("Checking.", vec![("weather", OSLO)]));
}
