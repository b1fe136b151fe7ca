//! Embedders: one vector for each text, in order.

use std::sync::Arc;

use axum::{Json, response::IntoResponse};
use kernel::ports::Embedder;
use serde_json::{Value, json};

use crate::{aimock::Aimock, scene::*};

fn embedder(settings: Value) -> Result<Arc<dyn Embedder>, kernel::ConfigError> {
    models::embedder(&serde_json::from_value(settings).unwrap(), &environment)
}

fn remote(provider: &str, origin: &str) -> Arc<dyn Embedder> {
    let settings =
        json!({ "provider": provider, "name": "e", "base_url": origin, "api_key_env": "TEST_KEY" });
    embedder(settings).unwrap()
}

#[tokio::test]
async fn many_texts_keep_their_order_across_batches() {
    let aimock = Aimock::start([]).await;
    let texts: Vec<_> = (0..40).map(|n| format!("text {n}")).collect();
    let embedder = remote("openai", &aimock.origin);
    let all = embedder.embed(&texts).await.unwrap();
    assert_eq!(all.len(), 40);
    assert_eq!(all[35..36], embedder.embed(&texts[35..36]).await.unwrap());
    assert_ne!(all[35], all[3]);

    assert_eq!(remote("ollama", &aimock.origin).embed(&texts).await.unwrap(), all);
}

#[tokio::test]
async fn each_provider_is_read_and_retried() {
    let shuffled = json!([{ "index": 1, "embedding": [2.0] }, { "index": 0, "embedding": [1.0] }]);
    let cases = [
        ("openai", "/v1/embeddings", json!({ "data": shuffled })),
        (
            "gemini",
            "/v1beta/models/e:batchEmbedContents",
            json!({ "embeddings": [{ "values": [1.0] }, { "values": [2.0] }] }),
        ),
    ];
    for (name, route, answer) in cases {
        let limited = with_header(refusal(429, "Slow down."), "retry-after", "0");
        let provider = Provider::answering([limited, Json(answer).into_response()]).await;
        let vectors = remote(name, &provider.origin).embed(&["a".into(), "b".into()]).await;
        assert_eq!(vectors.unwrap(), [[1.0], [2.0]], "{name}");
        assert_eq!(provider.received.lock()[1].uri, route);
    }
}

#[tokio::test]
async fn too_few_vectors_are_an_error() {
    let provider =
        Provider::answering([Json(json!({ "data": [{ "embedding": [1.0] }] })).into_response()])
            .await;
    let error =
        remote("ollama", &provider.origin).embed(&["a".into(), "b".into()]).await.unwrap_err();
    assert!(error.0.contains("one vector for each text"), "{error}");
}

#[test]
fn a_local_model_needs_its_feature_and_its_files() {
    let error = embedder(json!({ "provider": "local", "path": "no-such-folder" })).err().unwrap();
    let key =
        if cfg!(feature = "local-embeddings") { "embeddings.path" } else { "embeddings.provider" };
    assert_eq!(error.place, key);
}
