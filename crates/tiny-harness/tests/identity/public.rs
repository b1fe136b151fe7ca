//! Public mode: anonymous visitors.

use std::fs;

use serde_json::{Value, json};

use crate::{
    client::Client,
    scene::{Scene, TOOLS},
};

pub(crate) const PUBLIC: &str = "[auth]\nmode = 'public'\n";

/// The client with the cookie that the card gives it.
pub(crate) async fn visit(client: &Client) -> Client {
    let card = client.card().await;
    client.with("cookie", card.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap())
}

#[tokio::test]
async fn a_visitor_sees_their_own_tasks_alone_also_after_a_restart() {
    let mut scene = Scene::serve(PUBLIC).await;
    let (mut one, other) = (visit(&scene.client()).await, visit(&scene.client()).await);
    let sent = one.say("Hi").await;
    assert_eq!(other.tasks().await, [""; 0]);
    assert_eq!(
        other.call("GetTask", json!({ "id": sent.id() })).await.json()["error"]["code"],
        -32001
    );
    other
        .with("x-participant-id", &sent.creator()[0])
        .get("/tasks")
        .await
        .is_refused(403, "is for");
    scene.client().say("Hi").await.is_refused(401, "session cookie");

    scene.stop().await;
    scene.start(&[]).await;
    one.url.clone_from(&scene.url);
    assert!(!one.card().await.headers.contains_key("set-cookie"));
    assert_eq!(one.tasks().await, [sent.id()]);

    let another_agent = Scene::serve(PUBLIC).await;
    one.url.clone_from(&another_agent.url);
    one.say("Hi").await.is_refused(401, "session cookie");
}

#[tokio::test]
async fn another_site_cannot_use_the_cookie() {
    let scene =
        Scene::serve(&format!("{PUBLIC}[server]\npublic_url = 'https://agent.example.com'")).await;
    let page = scene.client().get("/ui/").await;
    let cookie = page.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("; HttpOnly; SameSite=Lax; Secure"));
    assert_eq!(page.headers["cache-control"], "no-store");

    let visitor = visit(&scene.client()).await;
    visitor.with("origin", "https://agent.example.com").say("Hi").await.task();
    for origin in ["https://other.example.com", "http://agent.example.com", "null"] {
        visitor.with("origin", origin).say("Hi").await.is_refused(403, "Origin");
    }
}

#[tokio::test]
async fn a_visitor_gets_the_listed_tools_and_public_knowledge() {
    let mut scene = Scene::prepare(&format!(
        "{PUBLIC}public_tools = ['all__echo']\n{TOOLS}[limits]\ntool_timeout = '1m'\n\
         [knowledge]\npaths = ['open.md']\n\
         [knowledge.collections.staff]\npath = 'staff.md'\nreaders = ['alice', 'visitor']"
    ))
    .await;
    fs::write(scene.folder.path().join("open.md"), "Refunds take five days.").unwrap();
    fs::write(scene.folder.path().join("staff.md"), "Refunds need the code swordfish.").unwrap();
    scene.start(&[]).await;
    let visitor = visit(&scene.client()).await;
    visitor.say(r#"call search_knowledge {"query":"refunds"}"#).await.task();
    visitor.say(r#"call files__read_text_file {"path":"staff.md"}"#).await.task();
    visitor.say(r#"/files__read_text_file {"path":"staff.md"}"#).await.task();

    let prompts = Value::from(scene.prompts.lock().unwrap().clone());
    let offered = prompts[0]["tools"].as_array().unwrap().iter();
    let offered = offered.filter_map(|tool| tool["function"]["name"].as_str());
    assert_eq!(offered.filter(|name| name.contains("__")).collect::<Vec<_>>(), ["all__echo"]);
    assert!(
        prompts.to_string().contains("five days") && !prompts.to_string().contains("swordfish")
    );
    assert!(!visitor.card().await.text.contains("files__"), "the card names a private tool");
}

#[tokio::test]
async fn send_goes_on_as_the_same_visitor() {
    let scene = Scene::serve(PUBLIC).await;
    let task: Value = serde_json::from_str(&scene.run(&["send", "--json", "Hi"]).await).unwrap();
    assert_eq!(scene.run(&["send", "--task", task["id"].as_str().unwrap(), "More"]).await, "Fine.");
}
