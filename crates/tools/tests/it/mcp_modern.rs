//! A server of the newest protocol revision, behind a token.

use serde_json::json;
use tools::ServerState;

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

    let refused =
        ServerState::Down("it refused our credentials; check token_env and headers".into());
    let states: Vec<_> = scene.servers.status().into_iter().map(|status| status.state).collect();
    assert_eq!(states, [ServerState::Ready, refused]);
    until("the new tool", async || {
        assert_eq!(scene.text("new__headers").await, r#"["Bearer [secret]","the-north-shop"]"#);
        scene.effect("new__grown").is_some()
    })
    .await;
}
