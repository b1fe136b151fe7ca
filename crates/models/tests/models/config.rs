//! Which model a section gives, and which key an error names.

use serde_json::{Value, json};

use crate::scene::*;

fn connect(settings: Value, variables: &[&str]) -> Result<String, String> {
    let environment = |name: &str| variables.contains(&name).then(|| KEY.to_owned());
    let model = models::connect(&config(settings), &environment).map_err(|e| e.to_string())?;
    Ok(model.identity().provider.clone())
}

#[test]
fn without_a_section_the_first_usual_key_decides() {
    assert_eq!(connect(json!({}), &[]).unwrap(), "none");
    assert_eq!(connect(json!({}), &["GOOGLE_API_KEY"]).unwrap(), "gemini");
    assert_eq!(connect(json!({}), &["GEMINI_API_KEY", "ANTHROPIC_API_KEY"]).unwrap(), "anthropic");
    let blank = models::connect(&config(json!({})), &|_| Some(" ".into())).unwrap();
    assert_eq!(blank.identity().provider, "none");
}

#[test]
fn an_error_names_the_key_and_no_secret() {
    let local = |base_url: &str| json!({ "name": "m", "base_url": base_url });
    let cases = [
        (
            json!({ "provider": "anthropic" }),
            "model.api_key_env: the environment variable ANTHROPIC_API_KEY",
        ),
        (
            json!({ "provider": "openai", "api_key_env": KEY }),
            "model.api_key_env: must be the name",
        ),
        (json!({ "provider": "ollama" }), "model.name"),
        (json!({ "provider": "ollama", "name": "m", "api": "chat" }), "model.api"),
        (json!({ "provider": "openai-compatible", "name": "m" }), "model.base_url"),
        (local("localhost:8081"), "model.base_url"),
        (local(&format!("http://me:{KEY}@127.0.0.1/v1")), "model.base_url"),
        (json!({ "name": "m" }), "model.provider"),
        (json!({ "temperature": 7 }), "model.temperature"),
    ];
    for (settings, opening) in cases {
        let error = connect(settings, &[]).unwrap_err();
        assert!(error.starts_with(opening) && !error.contains(KEY), "{error}");
    }
}

#[tokio::test]
async fn a_compatible_server_is_not_sent_openais_key() {
    let provider = Provider::answering([says("Hello.")]).await;
    let settings =
        config(json!({ "name": "m", "base_url": format!("{}/v1/?v=1", provider.origin) }));
    let model = models::connect(&settings, &|_| Some(KEY.into())).unwrap();
    run(&*model, ask("Hello")).await.unwrap();
    let received = provider.received.lock();
    assert_eq!(received[0].uri, "/v1/chat/completions?v=1");
    assert!(!received[0].headers.contains_key("authorization"));
}
