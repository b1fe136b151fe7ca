//! Token mode, and the `token` command.

use serde_json::{Value, json};

use crate::{
    client::{breaks_off, message},
    scene::{Scene, TOOLS},
};

const TOKEN: &str = "[auth]\nmode = 'token'\n";

#[tokio::test]
async fn only_the_token_names_the_participant_on_every_binding() {
    let scene = Scene::serve(TOKEN).await;
    let alice = scene.holder("alice").await;
    assert_eq!(
        alice.with("x-participant-id", "alice").say("Hi").await.creator(),
        ["alice", "human"]
    );

    let nobody = scene.client().with("x-participant-id", "alice");
    let run = json!({ "threadId": "t", "runId": "r", "messages": [{ "id": "m", "role": "user", "content": "Hi" }] });
    for reply in [
        nobody.say("Hi").await,
        nobody.get("/tasks").await,
        nobody.post("/ag-ui", run.to_string()).await,
    ] {
        reply.is_refused(401, "needs a token");
        assert_eq!(reply.headers["www-authenticate"], "Bearer");
    }
    nobody.bearing("made-up").say("Hi").await.is_refused(401, "unknown");

    let bob = scene.holder("bob").await;
    bob.with("x-participant-id", "alice").get("/tasks").await.is_refused(403, "is for bob");
    let mut params = message(json!({ "text": "Hi" }), "");
    params["message"]["metadata"] = json!({ "participant_id": "alice" });
    bob.call("SendMessage", params).await.is_refused(403, "is for bob");
    assert_eq!(bob.tasks().await, [""; 0]);

    let card = nobody.card().await.json();
    assert_eq!(card["securitySchemes"]["token"]["httpAuthSecurityScheme"]["scheme"], "Bearer");
    assert!(card["securityRequirements"][0]["schemes"]["token"].is_object());
}

#[tokio::test]
async fn revoking_a_token_refuses_it_at_once_and_ends_its_streams() {
    let scene = Scene::serve(TOKEN).await;
    let (lost, kept) = (scene.holder("alice").await, scene.holder("alice").await);
    let task = lost.say("Hi").await.id();
    let (lost_stream, mut kept_stream) = (lost.watch(&task).await, kept.watch(&task).await);

    let listed: Value =
        serde_json::from_str(&scene.run(&["token", "list", "--json"]).await).unwrap();
    let id = listed[0]["id"].as_str().unwrap();
    assert!(scene.run(&["token", "list"]).await.contains(id));
    scene.run(&["token", "revoke", id]).await;

    lost.say("Hi").await.is_refused(401, "revoked");
    breaks_off(lost_stream).await;
    kept.call("SendMessage", message(json!({ "text": "Still here" }), &task)).await.task();
    assert!(kept_stream.chunk().await.unwrap().is_some());

    assert_eq!(scene.fail(&["token", "revoke", id]).await.0, 1);
    scene.run(&["token", "revoke", "--participant", "alice"]).await;
    kept.say("Hi").await.is_refused(401, "revoked");
}

#[tokio::test]
async fn a_token_expires_and_needs_a_participant() {
    let scene = Scene::serve(TOKEN).await;
    let token =
        scene.run(&["token", "create", "--participant", "alice", "--expires-in", "1ms"]).await;
    scene.client().bearing(&token).say("Hi").await.is_refused(401, "expired");

    let (code, complaint) = scene.fail(&["token", "create", "--participant", " "]).await;
    assert!(code == 2 && complaint.contains("--participant"), "{complaint}");
}

#[tokio::test]
async fn send_works_with_a_token_and_says_when_it_needs_one() {
    let scene = Scene::serve(TOKEN).await;
    let token = scene.run(&["token", "create", "--participant", "alice"]).await;
    assert_eq!(scene.run(&["send", "--token", &token, "Hi"]).await, "Fine.");

    let (code, complaint) = scene.fail(&["send", "Hi"]).await;
    assert!(code == 1 && complaint.contains("token"), "{complaint}");
}

#[tokio::test]
async fn an_agents_token_cannot_confirm() {
    let scene = Scene::serve(&format!("{TOKEN}{TOOLS}[limits]\ntool_timeout = '1m'")).await;
    let token = scene.run(&["token", "create", "--participant", "robot", "--agent"]).await;
    let robot = scene.client().bearing(&token);
    let parked = robot.say(r#"call files__create_directory {"path":"made"}"#).await;
    assert_eq!(parked.creator(), ["robot", "agent"]);

    assert_eq!(robot.confirm(&parked).await.json()["error"]["code"], -32602);
    assert!(!scene.folder.path().join("made").exists());
}
