//! Logs, metrics, spans, secrets and stopping.

use std::{
    fs,
    sync::{Arc, Mutex},
};

use axum::{Json, Router, http::HeaderMap, routing::post};
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use crate::{
    client::message,
    scene::{MODEL_KEY, OPERATOR_SECRET, Scene, TOOLS, host, until},
};

const WRITE: &str = r#"call files__create_directory {"path":"private-name"}"#;

/// An agent in token mode with real tools, and the spans that reach its OTLP receiver.
async fn observed(telemetry: &str) -> (Scene, Arc<Mutex<Vec<Value>>>) {
    let spans = Arc::<Mutex<Vec<Value>>>::default();
    let received = spans.clone();
    let receive = async move |headers: HeaderMap, Json(request): Json<Value>| {
        assert_eq!(headers["x-key"], OPERATOR_SECRET);
        let spans = request["resourceSpans"][0]["scopeSpans"][0]["spans"].as_array().unwrap();
        received.lock().unwrap().extend(spans.clone());
        Json(json!({}))
    };
    let receiver = host(Router::new().route("/v1/traces", post(receive))).await;
    let config = format!(
        "[agent]\nname = 'Desk'\n[auth]\nmode = 'token'\n{TOOLS}[limits]\ntool_timeout = '1m'\n\
         [telemetry]\notlp_endpoint = '{receiver}'\n\
         otlp_headers_env = {{ x-key = 'OPERATOR_SECRET' }}\n{telemetry}"
    );
    (Scene::prepare(&config).await, spans)
}

fn attribute(span: &Value, key: &str) -> Value {
    let found = span["attributes"].as_array().unwrap().iter().find(|it| it["key"] == key);
    found.map(|it| it["value"].clone()).unwrap_or_default()
}

#[tokio::test]
async fn a_task_is_a_trace_whose_last_spans_are_sent_at_the_stop() {
    let (mut scene, spans) = observed("").await;
    scene.start(&[]).await;
    let alice = scene.holder("alice").await;
    let task = alice.say(r#"call all__echo {"message":"Hi"}"#).await.id();
    alice.call("SendMessage", message(json!({ "text": "refuse" }), &task)).await.task();
    assert!(scene.stop().await.success());

    let spans = spans.lock().unwrap();
    let outline = spans.iter().map(|span| {
        assert_eq!(span["traceId"], task.replace('-', ""));
        let parent = spans.iter().position(|parent| parent["spanId"] == span["parentSpanId"]);
        (span["name"].as_str().unwrap(), parent, span["status"]["code"] == 2)
    });
    assert_eq!(
        outline.collect::<Vec<_>>(),
        [
            ("chat scripted", Some(3), false),
            ("execute_tool all__echo", Some(3), false),
            ("chat scripted", Some(3), false),
            ("invoke_agent Desk", None, false),
            ("chat scripted", Some(5), true),
            ("invoke_agent Desk", None, true),
        ]
    );
    assert_eq!(attribute(&spans[0], "gen_ai.usage.input_tokens"), json!({ "intValue": "100" }));
    assert_eq!(attribute(&spans[1], "gen_ai.tool.name"), json!({ "stringValue": "all__echo" }));
    assert_eq!(attribute(&spans[5], "error.type"), json!({ "stringValue": "model_unauthorized" }));
    let time = |at: usize, key: &str| spans[at][key].as_str().unwrap().parse::<u64>().unwrap();
    assert!(time(3, "startTimeUnixNano") <= time(0, "startTimeUnixNano"));
    assert!(time(0, "startTimeUnixNano") < time(0, "endTimeUnixNano"));
    assert!(time(2, "endTimeUnixNano") <= time(3, "endTimeUnixNano"));
}

#[tokio::test]
async fn writes_and_failures_are_logged_and_counted() {
    let (mut scene, _) = observed("log_format = 'json'").await;
    scene.start(&[]).await;
    let alice = scene.holder("alice").await;
    let (quiet, parked) = (alice.say("Hi").await.id(), alice.say(WRITE).await);
    alice.confirm(&parked).await.task();
    let failed = alice.say("refuse").await.id();
    let _stream = alice.watch(&quiet).await;
    scene.client().say("Hi").await.is_refused(401, "token");

    let log = scene.log();
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let lines = lines.filter(|line| line["target"] == "telemetry::logs");
    assert_eq!(
        lines
            .map(|it| json!([it["task"], it["message"], it["by"], it["code"]]))
            .collect::<Vec<_>>(),
        [
            json!([parked.id(), "write proposed", null, null]),
            json!([parked.id(), "write committed", "alice", null]),
            json!([failed, "work failed", null, "model_unauthorized"]),
        ]
    );

    let metrics = scene.client().get("/metrics").await.text;
    for line in [
        "tasks_total 3",
        r#"tokens_total{kind="output"} 30"#,
        r#"writes_total{stage="committed"} 1"#,
        r#"tool_calls_total{tool="files__create_directory",outcome="done"} 1"#,
        r#"failures_total{code="model_unauthorized"} 1"#,
        r#"http_refusals_total{status="401"} 1"#,
        "round_seconds_count 4",
        "open_streams 1",
    ] {
        assert!(metrics.contains(&format!("\ntiny_harness_{line}\n")), "no {line} in {metrics}");
    }
}

#[tokio::test]
async fn the_metrics_are_for_this_machine_or_for_their_own_token() {
    let direct = Scene::serve("[auth]\nmode = 'public'").await;
    assert_eq!(direct.client().get("/metrics").await.status, 200);
    let forwarded = direct.client().with("x-forwarded-for", "192.0.2.1");
    forwarded.get("/metrics").await.is_refused(403, "metrics_token_env");

    let published = "[auth]\nmode = 'token'\n[server]\npublic_url = 'https://agent.example.com'\n";
    Scene::serve(published)
        .await
        .client()
        .get("/metrics")
        .await
        .is_refused(403, "metrics_token_env");

    let scene =
        Scene::serve(&format!("{published}[telemetry]\nmetrics_token_env = 'OPERATOR_SECRET'"))
            .await;
    scene.holder("alice").await.get("/metrics").await.is_refused(401, "own bearer token");
    assert_eq!(scene.client().bearing(OPERATOR_SECRET).get("/metrics").await.status, 200);
}

#[tokio::test]
async fn no_secret_reaches_a_log_a_span_an_error_an_export_the_store_or_the_model() {
    let (mut scene, spans) = observed("").await;
    scene.start(&[("RUST_LOG", "trace")]).await;
    let token = scene.run(&["token", "create", "--participant", "alice"]).await;
    let alice = scene.client().bearing(&token);
    let mut places = Vec::new();
    for text in ["call all__get-env {}", "refuse", WRITE] {
        let reply = alice.say(text).await;
        places.push(("an export", scene.run(&["tasks", "export", &reply.id()]).await));
        places.push(("a reply", reply.text));
    }
    places.push(("an error", scene.client().bearing(&format!("{token}x")).say("Hi").await.text));
    places.push(("an error", scene.fail(&["token", "revoke", &token]).await.1));
    places.push(("the token list", scene.run(&["token", "list", "--json"]).await));
    scene.stop().await;

    let [prompts, spans] =
        [&scene.prompts, &spans].map(|all| json!(*all.lock().unwrap()).to_string());
    assert!(prompts.contains("PATH"), "the tool printed its environment");
    assert!(spans.contains("execute_tool") && !spans.contains("private-name"));
    places.extend([("a prompt", prompts), ("a span", spans)]);
    assert!(scene.log().contains("task created"));
    for file in fs::read_dir(&scene.folder).unwrap() {
        let bytes = fs::read(file.unwrap().path()).unwrap_or_default();
        places.push(("the log or the store", String::from_utf8_lossy(&bytes).into_owned()));
    }
    for (place, text) in places {
        for secret in [MODEL_KEY, OPERATOR_SECRET, &token] {
            assert!(!text.contains(secret), "{secret} is in {place}");
        }
    }
}

#[tokio::test]
async fn nothing_that_hangs_keeps_the_agent_from_stopping_and_the_turn_goes_on_later() {
    let receiver = host(Router::new().fallback(std::future::pending::<()>)).await;
    let config = format!("[auth]\nmode = 'token'\n[telemetry]\notlp_endpoint = '{receiver}'");
    let mut scene = Scene::serve(&config).await;
    let alice = scene.holder("alice").await;
    let watching = alice.watch(&alice.say("Hi").await.id()).await;
    let _waiting =
        alice.stream("SendStreamingMessage", message(json!({ "text": "hang" }), "")).await;
    let mut slow = TcpStream::connect(scene.url.trim_start_matches("http://")).await.unwrap();
    slow.write_all(b"POST / HTTP/1.1\r\nhost: ").await.unwrap();
    let asked = async |scene: &Scene, times| {
        until(async || (scene.prompts.lock().unwrap().len() == times).then_some(())).await
    };
    asked(&scene, 2).await;

    assert!(scene.stop().await.success());
    watching.bytes().await.expect("the stream was closed in good order");
    scene.start(&[]).await;
    asked(&scene, 3).await;
}
