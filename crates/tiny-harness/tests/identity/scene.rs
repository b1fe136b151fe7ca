//! A served agent in a folder of its own, and the loopback servers around it.

use std::{
    fs::{self, File},
    process::{Command, ExitStatus, Output, Stdio},
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Json, Router, http::StatusCode, routing::post};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;

use crate::{
    client::Client,
    program::{BINARY, Process, command},
};

pub(crate) const MODEL_KEY: &str = "sk-model-key-0123456789";
pub(crate) const OPERATOR_SECRET: &str = "operator-secret-0123456789";
/// Real MCP servers: one reads and writes the scene's folder, and one can print its environment.
pub(crate) const TOOLS: &str = concat!(
    "[mcp.files]\nargs = ['.']\ncommand = '",
    env!("CARGO_MANIFEST_DIR"),
    "/../../node_modules/.bin/mcp-server-filesystem'\n[mcp.all]\ncommand = '",
    env!("CARGO_MANIFEST_DIR"),
    "/../../node_modules/.bin/mcp-server-everything'\n",
);

pub(crate) struct Scene {
    pub url: String,
    pub folder: TempDir,
    /// What the model has been asked.
    pub prompts: Arc<Mutex<Vec<Value>>>,
    server: Option<Process>,
}

impl Scene {
    pub(crate) async fn serve(config: &str) -> Self {
        let mut scene = Self::prepare(config).await;
        scene.start(&[]).await;
        scene
    }

    pub(crate) async fn prepare(config: &str) -> Self {
        let (folder, prompts) = (tempfile::tempdir().unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let seen = prompts.clone();
        let model = host(Router::new().route(
            "/chat/completions",
            post(async move |Json(prompt): Json<Value>| {
                seen.lock().unwrap().push(prompt.clone());
                answer(&prompt).await
            }),
        ));
        let config = format!(
            "[model]\nprovider = 'openai-compatible'\nname = 'scripted'\nbase_url = '{}'\n\
             api_key_env = 'MODEL_KEY'\n{config}",
            model.await
        );
        fs::write(folder.path().join("tiny-harness.toml"), config).unwrap();
        Self { url: String::new(), folder, prompts, server: None }
    }

    /// Starts the server, with more variables in its environment.
    pub(crate) async fn start(&mut self, variables: &[(&str, &str)]) {
        let address = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap();
        let mut serve = self.command(&["serve", "--bind", &address.to_string()]);
        serve.stderr(File::create(self.folder.path().join("log")).unwrap());
        self.server =
            Some(Process(serve.envs(variables.to_vec()).stdout(Stdio::null()).spawn().unwrap()));
        self.url = format!("http://{address}");
        until(async || {
            assert!(self.exit().is_none(), "{}", self.log());
            reqwest::get(format!("{}/readyz", self.url)).await.ok()
        })
        .await;
    }

    /// Sends SIGTERM, and waits for the end.
    pub(crate) async fn stop(&mut self) -> ExitStatus {
        let id = self.server.as_ref().unwrap().0.id().to_string();
        assert!(Command::new("sh").args(["-c", "kill $0", &id]).status().unwrap().success());
        until(async || self.exit()).await
    }

    fn exit(&mut self) -> Option<ExitStatus> {
        self.server.as_mut().unwrap().0.try_wait().unwrap()
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub(crate) fn client(&self) -> Client {
        Client::new(&self.url)
    }

    /// A client with a new token for `participant`.
    pub(crate) async fn holder(&self, participant: &str) -> Client {
        self.client().bearing(&self.run(&["token", "create", "--participant", participant]).await)
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub(crate) async fn run(&self, args: &[&str]) -> String {
        let output = self.output(args).await;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Runs a command that must fail, and returns its exit code and its complaint.
    pub(crate) async fn fail(&self, args: &[&str]) -> (i32, String) {
        let Output { status, stderr, .. } = self.output(args).await;
        assert!(!status.success(), "{args:?} succeeded");
        (status.code().unwrap(), String::from_utf8(stderr).unwrap().trim().to_owned())
    }

    async fn output(&self, args: &[&str]) -> Output {
        let mut command = self.command(args);
        tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap()
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = command(BINARY, self.folder.path(), args);
        command.envs([("MODEL_KEY", MODEL_KEY), ("OPERATOR_SECRET", OPERATOR_SECRET)]);
        command
    }
}

/// The model obeys the last message: `call TOOL ARGUMENTS`, `refuse` or `hang`. To all else it says
/// "Fine." Each round costs 110 tokens.
async fn answer(prompt: &Value) -> (StatusCode, [(&'static str, &'static str); 1], String) {
    let last = prompt["messages"].as_array().unwrap().last().unwrap();
    let text = last["content"].as_str().filter(|_| last["role"] == "user").unwrap_or_default();
    let (delta, finish) = match text.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["call", name, arguments] => {
            let function = json!({ "name": name, "arguments": arguments });
            (json!({ "tool_calls": [{ "index": 0, "function": function }] }), "tool_calls")
        }
        ["refuse"] => {
            let error = json!({ "error": { "message": format!("Wrong key: {MODEL_KEY}") } });
            let kind = [("content-type", "application/json")];
            return (StatusCode::UNAUTHORIZED, kind, error.to_string());
        }
        ["hang"] => std::future::pending().await,
        _ => (json!({ "content": "Fine." }), "stop"),
    };
    let chunk = json!({
        "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }],
        "usage": { "prompt_tokens": 100, "completion_tokens": 10 },
    });
    let events = format!("data: {chunk}\n\ndata: [DONE]\n\n");
    (StatusCode::OK, [("content-type", "text/event-stream")], events)
}

/// Serves on loopback until the test ends, and returns the URL.
pub(crate) async fn host(routes: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    url
}

/// Waits for a condition. The deadline only keeps a broken test from hanging.
pub(crate) async fn until<T>(mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let wait = async {
        loop {
            match look().await {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(90), wait).await.expect("it never happened")
}
