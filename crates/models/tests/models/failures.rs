//! What is retried, what is given up, and what a person is told.

use std::time::{Duration, SystemTime};

use axum::{http::StatusCode, response::IntoResponse};
use kernel::ports::{Effort, ModelErrorKind::*};
use serde_json::json;

use crate::scene::*;

#[tokio::test]
async fn a_lasting_failure_is_named_and_not_retried() {
    let cases = [
        (refusal(401, "Incorrect API key."), Unauthorized, "Check TEST_KEY."),
        (refusal(400, "API key not valid: API_KEY_INVALID"), Unauthorized, "Check TEST_KEY."),
        (refusal(404, "No such model."), Refused, "model.name"),
        (refusal(429, "insufficient_quota"), RateLimited, "billing"),
        (refusal(400, "This model's maximum context length is 8192"), ContextOverflow, "8192"),
        (refusal(400, "prompt is too long: 210000 tokens"), ContextOverflow, "too long"),
        (refusal(500, "the request exceeds the available context size"), ContextOverflow, "size"),
        (refusal(400, "Nope."), Refused, "HTTP 400: Nope"),
        (chat([], "content_filter"), Refused, "content filter"),
        (axum::response::Html("<h1>Welcome</h1>").into_response(), Refused, "model.base_url"),
        (with_header(refusal(307, "Moved."), "location", "/elsewhere"), Refused, "model.base_url"),
    ];
    for (response, kind, words) in cases {
        let provider = Provider::answering([response, says("Too late.")]).await;
        let error = provider.run("chat", ask("Hello")).await.unwrap_err();
        assert_eq!((error.kind, provider.bodies().len()), (kind, 1), "{error}");
        assert!(error.message.contains(words), "{error}");
    }
}

#[tokio::test]
async fn retries_come_to_an_end() {
    let outage = || with_header(refusal(503, "Overloaded."), "retry-after", "0");
    let provider = Provider::answering(std::iter::repeat_with(outage).take(9)).await;
    let error = provider.run("chat", ask("Hello")).await.unwrap_err();
    assert_eq!((error.kind, provider.bodies().len()), (Unavailable, 4));
}

#[tokio::test]
async fn a_retry_waits_as_long_as_it_is_told() {
    let limited = with_header(refusal(429, "Slow down."), "retry-after", "45");
    let provider = Provider::answering([limited, says("Hello.")]).await;
    let mut settings = wire_config("chat", &provider.origin);
    settings.idle_timeout = Some(kernel::Period::seconds(1 << 20));
    let model = models::connect(&settings, &environment).unwrap();

    // A blocking task keeps the paused clock from running ahead by itself.
    tokio::time::pause();
    let (_release, held) = std::sync::mpsc::channel::<()>();
    tokio::task::spawn_blocking(move || held.recv());
    let round = tokio::spawn(async move { run(&*model, ask("Hello")).await });
    while provider.bodies().is_empty() {
        tokio::task::yield_now().await;
    }
    let refused = tokio::time::Instant::now();
    while provider.bodies().len() < 2 {
        tokio::time::advance(Duration::from_millis(10)).await;
    }
    assert!(refused.elapsed() >= Duration::from_secs(45), "{:?}", refused.elapsed());
    assert_eq!(round.await.unwrap().unwrap().text(), "Hello.");
}

#[tokio::test]
async fn a_long_wait_is_passed_on_to_the_person() {
    let limited = || refusal(429, "Slow down.");
    let later = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(5400));
    let in_body = json!([{ "error": { "details": [{ "retryDelay": "600s" }] } }]).to_string();
    let cases = [
        (with_header(limited(), "retry-after", "300"), "Try again in 5m."),
        (with_header(limited(), "retry-after-ms", "120000"), "Try again in 2m."),
        (with_header(limited(), "retry-after", &later), "Try again in 1h"),
        ((StatusCode::TOO_MANY_REQUESTS, in_body).into_response(), "Try again in 10m."),
    ];
    for (response, advice) in cases {
        let error = Provider::answering([response]).await.run("chat", ask("Hi")).await.unwrap_err();
        assert!(error.kind == RateLimited && error.message.contains(advice), "{error}");
    }
}

#[tokio::test]
async fn an_error_inside_a_stream_voids_what_came_before() {
    let error = json!({ "error": { "type": "overloaded_error", "message": "Overloaded" } });
    let broken = events([delta(json!({ "content": "Hel" })), error]);
    let provider = Provider::answering([broken, says("Hello.")]).await;
    let round = provider.run("chat", ask("Hello")).await.unwrap();
    assert_eq!((round.text().as_str(), round.restarts), ("Hello.", 1));
}

#[tokio::test]
async fn a_silent_or_absent_server_is_given_up() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut settings = wire_config("chat", &format!("http://{}", silent.local_addr().unwrap()));
    settings.idle_timeout = Some(kernel::Period(Duration::from_millis(50)));
    let error = models::check(&settings, &environment).await.unwrap_err();
    assert!(error.kind == Unavailable && error.message.contains("timed out"), "{error}");

    drop(silent);
    let error = models::check(&settings, &environment).await.unwrap_err();
    assert!(error.kind == Unavailable && error.message.contains("model.base_url"), "{error}");
}

#[tokio::test]
async fn no_error_holds_the_key() {
    let echoes = [format!("Bad key: \"{KEY}\"."), "Bad key: sk-te*********ghij.".into()];
    for wire in WIRES {
        for echo in &echoes {
            let provider = Provider::answering([refusal(401, echo)]).await;
            let error = provider.run(wire, ask("Hello")).await.unwrap_err();
            assert!(error.message.contains("(HTTP 401: Bad key: [key])"), "{error}");
            assert!(!provider.received.lock()[0].uri.contains(KEY));
        }
    }
}

#[tokio::test]
async fn a_setting_that_the_model_refuses_is_left_out_from_then_on() {
    let provider = Provider::answering([
        refusal(400, "Unsupported parameter: 'temperature' is not supported with this model."),
        refusal(422, "Extra inputs are not permitted: stream_options"),
        refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        says("One."),
        says("Two."),
    ])
    .await;
    let model = connect("chat", &provider.origin);
    let mut request = ask("Hello");
    request.options.temperature = Some(0.2);
    request.options.effort = Some(Effort::Low);
    request.options.max_output_tokens = Some(99);
    assert_eq!(run(&*model, request.clone()).await.unwrap().text(), "One.");
    assert_eq!(run(&*model, request).await.unwrap().text(), "Two.");

    let bodies = provider.bodies();
    assert_eq!((&bodies[0]["temperature"], &bodies[0]["max_tokens"]), (&json!(0.2), &json!(99)));
    let keys: Vec<_> = bodies[4].as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        ["model", "stream", "max_completion_tokens", "reasoning_effort", "messages", "tools"]
    );
}
