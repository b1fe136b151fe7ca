//! The library as an application uses it, and the examples that its manual shows.

#![cfg(test)]

#[path = "../program/mod.rs"]
mod program;
mod references;

use std::{path::Path, process::Command, sync::Arc};

use protocol::{Client, Credentials, Message, Part, SendMessageResponse, Task};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tiny_harness::{
    Agent, Builder, Tool,
    kernel::{Caller, Content, Incoming, Stage, Verdict, Wait},
    ports::Effect,
    testing::{MemoryStore, ScriptedTools},
};

use crate::program::{BINARY, Process, command, confirmation};

/// An example, which `cargo test` has built, in an empty folder and with no key.
fn example(name: &str, folder: &tempfile::TempDir) -> Command {
    command(Path::new(BINARY).with_file_name("examples").join(name), folder.path(), &[])
}

async fn send(client: &Client, task: &str, part: Part) -> Task {
    let message = Message { task_id: task.into(), ..Message::user(vec![part]) };
    match client.send(message).await {
        Ok(SendMessageResponse::Task(task)) => task,
        other => panic!("{other:?} is no task"),
    }
}

#[tokio::test]
async fn the_shop_example_serves_under_its_path_and_orders_only_once_confirmed() {
    let folder = tempfile::tempdir().unwrap();
    let (_shop, page) = Process::serving(example("shop", &folder).arg("127.0.0.1:0"));
    assert!(reqwest::get(&page).await.unwrap().text().await.unwrap().contains("<script"));
    let credentials = Credentials { participant: Some("alice".into()), ..Credentials::default() };
    let client =
        Client::connect(&page.trim_end_matches("ui/").parse().unwrap(), credentials).await.unwrap();
    let stock = async || json!(send(&client, "", Part::text("/stock")).await.artifacts).to_string();

    let proposed = send(&client, "", Part::text("/order product=stool quantity=2")).await;
    assert!(stock().await.contains(r#""left":17"#));
    let press = serde_json::from_value(confirmation(&json!(proposed))).unwrap();
    let ordered = send(&client, &proposed.id, press).await;

    assert_eq!(ordered.status.message.unwrap().text(), "Place an order: done, reference stool-15.");
    assert!(stock().await.contains(r#""left":15"#));
}

#[test]
fn the_own_port_example_answers_from_its_port_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let output = example("own_port", &folder).arg("Is there parking?").output().unwrap();

    let answer = String::from_utf8_lossy(&output.stdout);
    assert!(answer.contains("behind the shop") && !answer.contains("nine"), "{answer}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

fn in_memory() -> Builder {
    Agent::builder().store(Arc::new(MemoryStore::default()))
}

#[tokio::test]
async fn a_tool_that_cannot_work_is_named_at_the_start() {
    let tool = |name| Tool::read(name, "", async |_: Nothing| Ok::<_, String>(()));
    let unnamed = Tool::read("count", "", async |n: u32| Ok::<_, String>(n));
    for (builder, fault) in [
        (in_memory().tool(tool("two words")), "\"two words\" needs a name"),
        (in_memory().tool(tool("show")), "\"show\" has a name that is already taken"),
        (in_memory().tool(tool("twin")).tool(tool("twin")), "\"twin\" has a name that is already"),
        (in_memory().tool(unnamed), "\"count\" must take a struct"),
    ] {
        let error = builder.start().await.err().unwrap().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[tokio::test]
async fn a_write_that_panics_is_unknown_and_a_second_source_of_tools_still_works() {
    let others = Arc::new(ScriptedTools::default());
    others.add("ping", Effect::Read, json!({ "type": "object" }), async |_| json!({}));
    let burn =
        Tool::write("burn", "", async |_: Nothing| -> Result<(), String> { panic!("on purpose") });
    let agent = in_memory().tool(burn).tools(others.clone()).start().await.unwrap();
    let send = async |task, content| {
        agent
            .harness()
            .send(Incoming::new(Caller::person("alice"), task, content), Wait::AtRest)
            .await
            .unwrap()
    };

    let task = send(None, Content::Text("/burn".into())).await;
    let verdict = Verdict { proposal: task.proposals[0].id, approved: true, edits: None };
    let task = send(Some(task.id), Content::Verdicts(vec![verdict])).await;
    send(Some(task.id), Content::Text("/ping".into())).await;

    assert_eq!(task.proposals[0].stage, Stage::Unknown);
    assert_eq!(others.calls("ping").len(), 1);
}
