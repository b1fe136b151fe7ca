//! Servers in a temporary folder, and ways to wait on them.

use std::{path::Path, process::Stdio, sync::Arc, time::Duration};

use kernel::ports::{Effect, ToolError, ToolOutput, Tools};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};
use tools::McpServers;

/// A variable that cargo sets for every test, and so can stand in for a secret.
pub(crate) const SECRET_NAME: &str = "CARGO_PKG_NAME";
pub(crate) const SECRET: &str = env!("CARGO_PKG_NAME");

pub(crate) struct Scene {
    pub servers: Arc<McpServers>,
    pub folder: TempDir,
}

impl Scene {
    /// `configs` is the `[mcp]` table.
    pub(crate) fn start(configs: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let servers = McpServers::start(serde_json::from_value(configs).unwrap(), folder.path());
        Self { servers: servers.unwrap(), folder }
    }

    pub(crate) async fn ready(configs: Value) -> Self {
        let scene = Self::start(configs);
        scene.servers.ready().await;
        scene
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Result<ToolOutput, ToolError> {
        self.servers.call(tool, serde_json::from_value(arguments).unwrap()).await
    }

    pub(crate) async fn text(&self, tool: &str) -> String {
        self.call(tool, json!({})).await.unwrap().text
    }

    pub(crate) fn effect(&self, name: &str) -> Option<Effect> {
        self.servers.list().iter().find(|tool| tool.spec.name == name).map(|tool| tool.effect)
    }

    pub(crate) fn events(&self) -> Vec<String> {
        events_in(self.folder.path())
    }
}

pub(crate) fn events_in(folder: &Path) -> Vec<String> {
    let log = std::fs::read_to_string(folder.join("events.log")).unwrap_or_default();
    log.lines().map(str::to_owned).collect()
}

pub(crate) fn official(name: &str) -> String {
    let modules = concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules");
    let script = format!("{modules}/@modelcontextprotocol/server-{name}/dist/index.js");
    assert!(Path::new(&script).exists(), "{script} is missing; run `npm ci`");
    script
}

pub(crate) fn peer(name: &str) -> String {
    format!("{}/tests/it/peers/{name}.mjs", env!("CARGO_MANIFEST_DIR"))
}

/// Runs Node until the child is dropped, and returns the port that it prints. Port 0 is any.
pub(crate) async fn listen(args: &[&str], port: u16) -> (Child, u16) {
    let mut node = Command::new("node");
    node.args(args).env("PORT", port.to_string()).kill_on_drop(true);
    let mut child = node.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    loop {
        let line = lines.next_line().await.unwrap().expect("the server exited; run `npm ci`");
        if let Ok(port) = line.parse() {
            tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
            return (child, port);
        }
    }
}

pub(crate) async fn until(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let waited = tokio::time::timeout(Duration::from_secs(60), wait).await;
    waited.unwrap_or_else(|_| panic!("gave up waiting for {what}"));
}
