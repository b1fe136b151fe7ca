//! Checks that need a real model, and so run only when asked for.

use kernel::ports::{ModelRequest, ToolSpec};
use serde_json::json;

use crate::scene::*;

#[tokio::test]
#[ignore = "needs LIVE_MODEL: a [model] section as JSON"]
async fn a_real_model_calls_a_tool_and_reads_its_result() {
    let section = serde_json::from_str(&std::env::var("LIVE_MODEL").unwrap()).unwrap();
    let settings = config(section);
    let model = models::connect(&settings, models::ENVIRONMENT).unwrap();
    let tool = ToolSpec {
        name: "get_weather".into(),
        description: "Get the current weather for a city".into(),
        parameters: json!({
            "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"],
        }),
    };
    let round = async |request| {
        let (system, tools, options) = ("".into(), [tool.clone()].into(), settings.options());
        run(&*model, ModelRequest { system, tools, options, ..request }).await.unwrap()
    };
    let question = "Use get_weather to check Oslo.";
    let first = round(ask(question)).await;
    assert!(
        matches!(first.calls()[..], [("get_weather", city), ..] if city.contains("Oslo")),
        "{first:?}"
    );

    let mut last = request(after_calls(question, first.output()));
    last.allow_calls = false;
    let second = round(last).await;
    println!("{:?}\n{:?} {:?}", first.completion, second.text(), second.completion.usage);
    assert!(!second.text().is_empty() && second.completion.usage.input > 0, "{second:?}");
}

/// The expected numbers are from the same model's ONNX export, run by ONNX Runtime.
#[cfg(feature = "local-embeddings")]
#[tokio::test]
#[ignore = "needs MINILM: the folder of sentence-transformers/all-MiniLM-L6-v2"]
async fn a_local_model_agrees_with_another_runtime() {
    let section = json!({ "provider": "local", "path": std::env::var("MINILM").unwrap() });
    let embedder =
        models::embedder(&serde_json::from_value(section).unwrap(), &environment).unwrap();
    let texts = ["A refund takes a week.".into(), "Où est la lampe ?".into()];
    let expected = [[-0.2468, -0.0266, 0.5549, 0.0387], [-0.1935, 0.0057, 0.2493, -0.3632]];
    let vectors = embedder.embed(&texts).await.unwrap();
    assert_eq!(vectors.iter().map(Vec::len).collect::<Vec<_>>(), [384, 384]);
    for (vector, opening) in vectors.iter().zip(expected) {
        assert!(
            vector.iter().zip(opening).all(|(a, b)| (a - b).abs() < 1e-3),
            "{:?}",
            &vector[..4]
        );
    }
}
