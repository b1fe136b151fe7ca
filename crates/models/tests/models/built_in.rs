//! The two adapters that need no provider.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, StreamExt};
use kernel::ports::*;
use serde_json::json;
use tokio::time::Instant;

use crate::scene::*;

fn model(provider: &str) -> Arc<dyn Model> {
    models::connect(&config(json!({ "provider": provider })), &environment).unwrap()
}

#[test]
fn synthetic_counts_in_hex_and_never_waits() {
    let round = run(&*model("synthetic"), ask("65538")).now_or_never().unwrap().unwrap();
    let expected: Vec<_> = (0..65_538).map(|i| format!("{:04x}", i % 65_536)).collect();
    assert_eq!(round.chunks, expected);
}

#[tokio::test(start_paused = true)]
async fn synthetic_keeps_its_pace() {
    let start = Instant::now();
    let stream = model("synthetic").stream(ask("3@50"));
    let times: Vec<_> = stream.map(|_| start.elapsed()).collect().await;
    assert_eq!(times, [0, 20, 40, 40].map(Duration::from_millis));
}

#[tokio::test]
async fn synthetic_calls_a_tool_and_explains_anything_else() {
    let model = model("synthetic");
    let first = run(&*model, ask(r#"call weather {"city": "Oslo"}"#)).await.unwrap();
    assert_eq!(first.calls(), [("weather", r#"{"city": "Oslo"}"#)]);
    let second = run(&*model, request(after_calls("call", first.output()))).await.unwrap();
    assert_eq!(second.chunks, ["0000"]);
    for text in ["Hello", "5@0", "5@NaN", "-1", "99999999999"] {
        assert!(run(&*model, ask(text)).await.unwrap().text().contains("N@R"), "{text}");
    }
}

/// One turn of the model-free mode, in which the search finds `texts`.
async fn turn(history: &mut Vec<Item>, question: &str, texts: &[&str]) -> String {
    let model = model("none");
    let tools: Arc<[_]> = Arc::new([tool("search_knowledge", json!({}))]);
    let round = |history: &[Item]| {
        run(&*model, ModelRequest { tools: tools.clone(), ..request(history.into()) })
    };
    history.push(user(question));
    let search = round(history).await.unwrap();
    assert_eq!(search.calls(), [("search_knowledge", &*json!({ "query": question }).to_string())]);

    let citations = texts.iter().zip(4..).map(|(text, n)| {
        let source = if text.starts_with("Elsewhere") { "docs/more.md" } else { "docs/returns.md" };
        let (source, title) = (source.into(), "Returns".into());
        Citation {
            n,
            passage: Passage { source, title, text: (*text).into(), readers: None }.into(),
        }
    });
    let ToolCall { id: call_id, name, .. } = search.completion.calls[0].clone();
    let result = ToolResult {
        call_id,
        name,
        content: "…".into(),
        is_error: false,
        citations: citations.collect(),
    };
    history.extend([Item::Assistant(search.output().into()), Item::Results([result].into())]);
    let answer = round(history).await.unwrap();
    history.push(Item::Assistant(answer.output().into()));
    answer.text()
}

#[tokio::test]
async fn without_a_model_the_answer_quotes_passages_and_says_so_once() {
    let mut history = Vec::new();
    let long = "word ".repeat(300);
    let first = turn(&mut history, "Hammocks?", &["Forty days.[5]\n\nSee `days[5]`.", &long]).await;
    let quoted = "From Returns [4]:\n\nForty days.(5)\n\nSee `days[5]`.\n\nSee also Returns [5].";
    assert_eq!(first, format!("{quoted}\n\n{}", models::NO_MODEL_NOTICE));

    assert_eq!(
        turn(&mut history, "Lanterns?", &["Ten days."]).await,
        "From Returns [4]:\n\nTen days."
    );
    let three = turn(&mut history, "Benches?", &["One.", "Two.", "Elsewhere.", "Four."]).await;
    assert_eq!(
        three,
        "From Returns [4]:\n\nOne.\n\nFrom Returns [5]:\n\nTwo.\n\nSee also Returns [6]."
    );
    assert!(turn(&mut history, "Zebras?", &[]).await.starts_with("Nothing in the documents"));
}

#[tokio::test]
async fn without_documents_either_it_says_how_to_connect_one() {
    let round = run(&*model("none"), ask("Hello")).await.unwrap();
    assert!(round.calls().is_empty() && round.text().ends_with(models::NO_MODEL_NOTICE));
}

#[tokio::test]
async fn wrapped_prose_is_joined_and_other_lines_are_not() {
    let passage = "Bring\nit back:\n- boxed,\n  dry\n2. paid\n| a |\n| b |\n```\none\ntwo";
    let answer = turn(&mut Vec::new(), "How?", &[passage]).await;
    let quoted = "Bring it back:\n- boxed, dry\n2. paid\n| a |\n| b |\n```\none\ntwo\n```\n\n";
    assert!(answer.contains(quoted), "{answer}");
}
