//! Servers that misbehave, die, or refuse to stop.

use std::{process::Stdio, sync::Arc, time::Duration};

use kernel::ports::{ToolError, Tools};
use serde_json::{Value, json};
use tokio::process::Command;
use tools::McpServers;

use crate::scene::{SECRET_NAME, Scene, events_in, peer, until};

fn awkward(flags: &[&str]) -> Value {
    json!({ "odd": { "command": "node", "args": ([&[peer("awkward").as_str()], flags].concat()) } })
}

#[tokio::test]
async fn every_usable_tool_gets_a_legal_name_of_its_own() {
    let scene = Scene::ready(awkward(&[])).await;
    let tools = scene.servers.list();

    let mut reached = Vec::new();
    for tool in tools.iter().filter(|tool| tool.title.starts_with(['a', 'b', 'x'])) {
        let name = &tool.spec.name;
        assert!(name.len() <= 64 && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_'));
        reached.push(scene.text(name).await);
    }
    assert_eq!(reached, ["a b", "a.b", "a_b", "bare", &"x".repeat(100)]);
    assert_eq!(tools[1].spec.description, "Has a dot");
    assert_eq!(tools[2].spec.name, "odd__a_b");
    assert_eq!(
        scene.servers.status()[0].warnings,
        [
            "the tool \"list\" is left out: its arguments are not an object",
            "the tool 7 is left out: invalid type: integer `7`, expected a string",
            "the tool \"pid\" is left out: it is listed twice",
        ]
    );
}

#[tokio::test]
async fn a_server_with_an_illegal_name_has_one_prefix_for_its_tools() {
    let scene = Scene::ready(json!({ "3d.print": awkward(&[])["odd"] })).await;
    assert_eq!(tools::tool_prefix("3d.print"), "_3d_print__");
    assert!(scene.servers.list()[0].spec.name.starts_with("_3d_print__a_b_"));
}

#[tokio::test]
async fn limits_are_the_tools_own_or_else_its_servers() {
    let mut config = awkward(&[]);
    config["odd"]["timeout"] = "20s".into();
    config["odd"]["tools"] =
        json!({ "hang": { "timeout": "1s", "calls_per_turn": 2 }, "hung": {} });
    let scene = Scene::ready(config).await;

    let tools = scene.servers.list();
    let limits = |title| {
        let tool = tools.iter().find(|tool| tool.title == title).unwrap();
        (tool.timeout.unwrap().as_secs(), tool.calls_per_turn)
    };
    assert_eq!([limits("hang"), limits("pid")], [(1, Some(2)), (20, None)]);
    let warnings = &scene.servers.status()[0].warnings;
    assert_eq!(warnings[3], "it has no tool \"hung\", which the configuration names");
}

#[tokio::test]
async fn a_death_interrupts_its_call_once_and_the_next_call_finds_a_new_process() {
    // The server's helper keeps the pipes open, so only the exit itself can tell.
    for flags in [&[][..], &["--stubborn"]] {
        let scene = Scene::ready(awkward(flags)).await;
        let (listed, first) = (scene.servers.list(), scene.text("odd__pid").await);

        assert!(matches!(scene.call("odd__die", json!({})).await, Err(ToolError::Interrupted(_))));

        assert_ne!(scene.text("odd__pid").await, first);
        assert!(Arc::ptr_eq(&listed, &scene.servers.list()));
        assert_eq!(scene.events().iter().filter(|event| *event == "called die").count(), 1);
    }
}

#[tokio::test]
async fn a_dropped_call_is_canceled_and_blocks_no_other() {
    let scene = Scene::ready(awkward(&[])).await;
    tokio::select! {
        result = scene.call("odd__hang", json!({})) => panic!("{result:?}"),
        () = async {
            until("the call", async || scene.events() == ["called hang"]).await;
            assert_eq!(scene.text("odd__huge").await.len(), 20 << 20);
        } => {}
    }
    until("the cancellation", async || scene.events().last().unwrap() == "cancelled").await;
}

#[tokio::test]
async fn a_changed_list_is_read_again() {
    let scene = Scene::ready(awkward(&[])).await;
    scene.text("odd__grow").await;
    until("the new tool", async || scene.effect("odd__grown").is_some()).await;
    assert_eq!(scene.text("odd__grown").await, "grown");
}

#[tokio::test]
async fn each_server_fails_alone_and_says_why() {
    let mut configs = awkward(&[]);
    configs["missing"] = json!({ "command": "no-such-program" });
    configs["crashing"] = json!({
        "command": "sh",
        "args": ["-c", "echo \"bad key $KEY\" >&2; exit 3"],
        "env_from": { "KEY": SECRET_NAME },
    });
    configs["mute"] = json!({ "command": "sleep", "args": ["60"], "start_timeout": "1s" });
    let scene = Scene::ready(configs).await;

    let down = |cause: &str| Some(cause.to_owned());
    assert_eq!(
        scene.servers.status().into_iter().map(|status| status.failure).collect::<Vec<_>>(),
        [
            None,
            down("the command \"no-such-program\" was not found or is not executable"),
            down("it stopped with exit status: 3\n  bad key [secret]"),
            down("it did not list its tools within 1s (start_timeout)"),
        ]
    );
}

#[tokio::test]
async fn a_server_that_is_still_starting_delays_neither_another_nor_shutdown() {
    let mut configs = awkward(&[]);
    configs["slow"] = json!({ "command": "sleep", "args": ["600"], "start_timeout": "10m" });
    let scene = Scene::start(configs);

    until("the quick server", async || scene.effect("odd__pid").is_some()).await;
    assert_eq!(scene.servers.status()[1].failure.as_deref(), Some("it is still starting"));
    scene.servers.shutdown().await;
    assert!(matches!(scene.call("odd__pid", json!({})).await, Err(ToolError::NotRun(_))));
}

async fn running(pids: &[String]) -> usize {
    let listing = Command::new("ps").args(["-o", "stat=", "-p", &pids.join(",")]).output().await;
    let states = String::from_utf8(listing.unwrap().stdout).unwrap();
    states.split_whitespace().filter(|state| !state.starts_with('Z')).count()
}

#[tokio::test]
async fn shutdown_ends_a_server_that_ignores_signals_and_its_children() {
    let scene = Scene::ready(awkward(&["--stubborn"])).await;
    assert_eq!(running(&scene.events()).await, 2);
    scene.servers.shutdown().await;
    assert_eq!(running(&scene.events()).await, 0);
}

/// Runs itself again as the host that gets killed.
#[tokio::test]
async fn no_server_outlives_a_killed_host() {
    const HOST_FOLDER: &str = "TOOLS_TEST_HOST_FOLDER";
    if let Some(folder) = std::env::var_os(HOST_FOLDER) {
        let configs = serde_json::from_value(awkward(&["--stubborn"])).unwrap();
        let _servers = McpServers::start(configs, folder.as_ref()).unwrap();
        return tokio::time::sleep(Duration::from_secs(60)).await;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut host = Command::new(std::env::current_exe().unwrap());
    host.arg("no_server_outlives_a_killed_host").env(HOST_FOLDER, folder.path());
    let mut host = host.stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    until("the server", async || events_in(folder.path()).len() == 2).await;
    let pids = events_in(folder.path());
    assert_eq!(running(&pids).await, 2);

    host.kill().await.unwrap();

    until("the orphans to end", async || running(&pids).await == 0).await;
}
