//! HTTP servers: one of the newest protocol revision, and one that loses answers.

use kernel::ports::ToolError;
use serde_json::json;

use crate::scene::{SECRET, SECRET_NAME, Scene, listen, peer, until};

#[tokio::test]
async fn a_server_without_initialize_is_discovered_called_and_followed() {
    let (_server, port) = listen(&[&peer("modern"), SECRET], 0).await;
    let url = format!("http://127.0.0.1:{port}");
    let scene = Scene::ready(json!({
        "new": { "url": url, "token_env": SECRET_NAME, "headers": { "X-Tenant": "the-north-shop" } },
        "anonymous": { "url": url },
    }))
    .await;

    let refused = Some("it refused our credentials; check token_env and headers".into());
    let failures: Vec<_> =
        scene.servers.status().into_iter().map(|status| status.failure).collect();
    assert_eq!(failures, [None, refused]);
    until("the new tool", async || {
        assert_eq!(scene.text("new__headers").await, r#"["Bearer [secret]","the-north-shop"]"#);
        scene.effect("new__grown").is_some()
    })
    .await;
}

#[tokio::test]
async fn a_lost_answer_is_never_taken_for_a_refusal_or_asked_for_again() {
    let (_server, port) = listen(&[&peer("forgetful")], 0).await;
    let scene =
        Scene::ready(json!({ "x": { "url": format!("http://127.0.0.1:{port}/mcp") } })).await;

    for tool in ["x__expire", "x__cut", "x__gateway"] {
        let result = scene.call(tool, json!({})).await;
        assert!(matches!(result, Err(ToolError::Interrupted(_))), "{tool}: {result:?}");
    }
    let refused = scene.call("x__refuse", json!({})).await.unwrap();
    assert_eq!((&*refused.text, refused.is_error), ("Calls: expire,cut,gateway,refuse", true));
}
