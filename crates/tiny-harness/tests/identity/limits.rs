//! What one participant, one address and all callers together may cost.

use serde_json::json;

use crate::{
    client::message,
    public::{PUBLIC, visit},
    scene::{Scene, until},
};

const TOKEN: &str = "[auth]\nmode = 'token'\n[limits]\n";

#[tokio::test]
async fn a_new_cookie_buys_no_messages_whatever_address_it_claims() {
    let scene = Scene::serve(&format!("{PUBLIC}[limits]\nmessages_per_minute = 2")).await;
    let from = async |address| visit(&scene.client().with("x-forwarded-for", address)).await;
    from("192.0.2.1").await.say("Hi").await.task();
    from("192.0.2.2").await.say("Hi").await.task();

    let third = from("192.0.2.3").await;
    third.say("Hi").await.is_refused(429, "an address may send 2 messages a minute");
    let run = json!({ "threadId": "t", "runId": "r", "messages": [{ "id": "m", "role": "user", "content": "Hi" }] });
    third.post("/ag-ui", run.to_string()).await.is_refused(429, "an address");
    let params = message(json!({ "text": "Hi" }), "").to_string();
    third.post("/message:stream", params).await.is_refused(429, "an address");
}

#[tokio::test]
async fn behind_a_proxy_each_address_has_its_own_day_of_tokens_that_a_restart_keeps() {
    let config = format!("{PUBLIC}trusted_proxies = ['127.0.0.1']\n[limits]\ndaily_tokens = 100");
    let mut scene = Scene::serve(&config).await;
    let answer = async |scene: &Scene, addresses| {
        visit(&scene.client().with("x-forwarded-for", addresses)).await.say("Hi").await.answer()
    };
    assert_eq!(answer(&scene, "192.0.2.1").await, "Fine.");
    scene.stop().await;
    scene.start(&[]).await;

    let refusal = answer(&scene, "192.0.2.9, 192.0.2.1").await;
    assert!(refusal.contains("UTC"), "it says when to come back: {refusal}");
    assert_eq!(answer(&scene, "192.0.2.2").await, "Fine.");
}

#[tokio::test]
async fn the_agents_day_of_tokens_binds_everybody() {
    let scene = Scene::serve(&format!("{TOKEN}agent_daily_tokens = 100")).await;
    assert_eq!(scene.holder("alice").await.say("Hi").await.answer(), "Fine.");
    assert!(scene.holder("bob").await.say("Hi").await.answer().contains("UTC"));
    assert_eq!(scene.prompts.lock().unwrap().len(), 1);
}

#[tokio::test]
async fn open_streams_are_capped_until_one_closes() {
    let scene = Scene::serve(&format!("{TOKEN}participant_streams = 2\nopen_streams = 3")).await;
    let (alice, bob) = (scene.holder("alice").await, scene.holder("bob").await);
    let (hers, his) = (alice.say("Hi").await.id(), bob.say("Hi").await.id());
    let mut open = vec![bob.watch(&his).await, alice.watch(&hers).await, alice.watch(&hers).await];

    let hi = || message(json!({ "text": "Hi" }), "");
    alice.call("SendStreamingMessage", hi()).await.is_refused(429, "may hold 2 streams");
    assert_eq!(alice.tasks().await, [hers]);
    bob.call("SubscribeToTask", json!({ "id": his })).await.is_refused(429, "as many streams");

    open.pop();
    until(async || (alice.call("SendStreamingMessage", hi()).await.status == 200).then_some(()))
        .await;
}

#[tokio::test]
async fn running_turns_are_capped_until_one_ends() {
    let scene = Scene::serve(&format!("{TOKEN}running_turns = 1")).await;
    let (alice, bob) = (scene.holder("alice").await, scene.holder("bob").await);
    let _stream =
        alice.stream("SendStreamingMessage", message(json!({ "text": "hang" }), "")).await;
    until(async || scene.prompts.lock().unwrap().pop()).await;
    bob.say("Hi").await.is_refused(429, "as many turns");

    alice.call("CancelTask", json!({ "id": alice.tasks().await[0] })).await;
    until(async || (bob.say("Hi").await.status == 200).then_some(())).await;
}

#[tokio::test]
async fn input_past_a_limit_of_size_or_nesting_is_refused_and_the_agent_goes_on() {
    let scene = Scene::serve("[auth]\ndefault_participant = 'alice'").await;
    let client = scene.client();
    client.say(&"x".repeat(2 << 20)).await.is_refused(413, "limits.request_bytes");
    assert_eq!(client.with("x-long", &"x".repeat(70_000)).get("/tasks").await.status, 431);

    let deep = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let params = message(json!({ "data": "DEEP" }), "");
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": params });
    let run = json!({ "threadId": "t", "runId": "r", "messages": [], "forwardedProps": "DEEP" });
    for (path, body) in [("/", &call), ("/message:send", &call["params"]), ("/ag-ui", &run)] {
        let reply = client.post(path, body.to_string().replace("\"DEEP\"", &deep)).await;
        assert!(reply.json()["error"].is_object(), "{path}: {reply:?}");
    }
    assert_eq!(client.say("Hi").await.answer(), "Fine.");
}
