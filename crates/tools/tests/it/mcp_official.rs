//! The three official MCP servers.

use kernel::ports::{
    Effect::{Read, Write},
    ToolError, Tools,
};
use serde_json::{Value, json};
use tokio::process::Child;

use crate::scene::{SECRET_NAME, Scene, listen, official, peer, until};

async fn everything_over_http(port: u16) -> (Child, u16) {
    listen(&["--import", &peer("loopback"), &official("everything"), "streamableHttp"], port).await
}

#[tokio::test]
async fn files_and_memory_are_read_and_written() {
    let scene = Scene::ready(json!({
        "files": { "command": "node", "args": [official("filesystem"), "."] },
        "memory": {
            "command": "sh",
            "args": ["-c", "MEMORY_FILE_PATH=$PWD/memory.jsonl exec node \"$0\"", official("memory")],
        },
    }))
    .await;
    let tools = ["files__read_text_file", "files__write_file", "memory__create_entities"];
    assert_eq!(tools.map(|tool| scene.effect(tool)), [Some(Read), Some(Write), Some(Write)]);

    let path = scene.folder.path().join("note.txt");
    scene.call("files__write_file", json!({ "path": path, "content": "Oak" })).await.unwrap();
    let read = scene.call("files__read_text_file", json!({ "path": path })).await.unwrap();
    assert_eq!((read.text.as_str(), read.is_error), ("Oak", false));
    let missing = json!({ "path": scene.folder.path().join("missing.txt") });
    assert!(scene.call("files__read_text_file", missing).await.unwrap().is_error);

    let entities = json!([{ "name": "Shelf", "entityType": "item", "observations": ["oak"] }]);
    scene.call("memory__create_entities", json!({ "entities": entities })).await.unwrap();
    let graph = scene.call("memory__read_graph", json!({})).await.unwrap();
    assert_eq!(graph.structured.unwrap()["entities"], entities);
}

#[tokio::test]
async fn a_command_gets_only_its_own_environment_and_cannot_repeat_a_secret() {
    let scene = Scene::ready(json!({ "all": {
        "command": "node",
        "args": [official("everything")],
        "env": { "WOOD": "walnut-veneer" },
        "env_from": { "KEY": SECRET_NAME },
    } }))
    .await;
    let seen: Value = serde_json::from_str(&scene.text("all__get-env").await).unwrap();
    assert!(seen["PATH"].is_string());
    assert_eq!([&seen["WOOD"], &seen["KEY"]], ["walnut-veneer", "[secret]"]);
    assert_eq!(seen.get(SECRET_NAME), None);
}

#[tokio::test]
async fn links_and_embedded_text_become_sources_and_images_are_named() {
    let all = json!({ "command": "node", "args": [official("everything")] });
    let scene = Scene::ready(json!({ "all": all })).await;

    assert!(scene.text("all__get-tiny-image").await.contains("\n[image: image/png]\n"));
    let links = scene.call("all__get-resource-links", json!({ "count": 2 })).await.unwrap();
    assert_eq!(links.sources.len(), 2);
    assert!(links.sources.iter().all(|link| links.text.contains(&link.source)));
    let embedded = scene.call("all__get-resource-reference", json!({})).await.unwrap();
    assert!(embedded.sources[0].text.starts_with("Resource 1"), "{embedded:?}");
}

#[tokio::test]
async fn hints_from_a_url_count_only_when_the_operator_says_so() {
    let (_server, port) = everything_over_http(0).await;
    let url = format!("http://127.0.0.1:{port}/mcp");
    let scene = Scene::ready(json!({
        "wary": { "url": url, "read_only": ["get-sum"] },
        "trusting": { "url": url, "trust_hints": true, "confirm": ["get-sum"], "exclude": ["get-env"] },
    }))
    .await;

    let effects =
        |server| ["echo", "get-sum", "get-env"].map(|t| scene.effect(&format!("{server}__{t}")));
    assert_eq!(effects("wary"), [Some(Write), Some(Read), Some(Write)]);
    assert_eq!(effects("trusting"), [Some(Read), Some(Write), None]);
    let echo = scene.call("wary__echo", json!({ "message": "計画" })).await.unwrap();
    assert_eq!(echo.text, "Echo: 計画");
    assert!(matches!(scene.call("trusting__get-env", json!({})).await, Err(ToolError::NotRun(_))));
}

#[tokio::test]
async fn an_http_server_is_found_again_after_an_outage() {
    let (mut server, port) = everything_over_http(0).await;
    let scene =
        Scene::ready(json!({ "all": { "url": format!("http://127.0.0.1:{port}/mcp") } })).await;
    let echo = async || scene.call("all__echo", json!({ "message": "hi" })).await;
    let listed = scene.servers.list();

    server.kill().await.unwrap();
    assert!(matches!(echo().await, Err(ToolError::NotRun(_))));
    assert_eq!(scene.servers.list(), listed);

    let (mut server, _) = everything_over_http(port).await;
    assert_eq!(echo().await.unwrap().text, "Echo: hi");

    // This time no call sees the outage, and the server has only forgotten our session.
    server.kill().await.unwrap();
    let _server = everything_over_http(port).await;
    until("a new session", async || echo().await.is_ok_and(|output| !output.is_error)).await;
}
