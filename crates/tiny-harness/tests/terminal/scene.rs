//! A served agent in a folder of its own, and the programs around it.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::program::{BINARY, Process, command};
use crate::terminal::Terminal;

pub(crate) const NODE_PROGRAMS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules/.bin");
/// To a number N it answers N chunks: `0000`, `0001` and so on.
pub(crate) const SYNTHETIC: &str = "[model]\nprovider = 'synthetic'\n";

impl Process {
    /// Starts a server, and waits until it listens on `address`.
    fn listening(command: &mut Command, address: &str) -> Self {
        let mut process = Self(command.stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap());
        while TcpStream::connect(address).is_err() {
            assert!(process.0.try_wait().unwrap().is_none(), "{command:?} exited");
            std::thread::sleep(Duration::from_millis(20));
        }
        process
    }

    /// Starts the agent on the official JavaScript SDK, and returns its URL too.
    pub(crate) fn other_agent() -> (Self, String) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/terminal/other-agent.mjs");
        Self::serving(Command::new("node").arg(script))
    }
}

pub(crate) struct Scene {
    server: Option<Process>,
    _model: Option<Process>,
    address: String,
    folder: TempDir,
}

impl Scene {
    pub(crate) fn serve(config: &str) -> Self {
        Self::start(tempfile::tempdir().unwrap(), config, None)
    }

    /// The model is aimock, which answers from `fixtures`.
    pub(crate) fn scripted(fixtures: Value, config: &str) -> Self {
        let (folder, address) = (tempfile::tempdir().unwrap(), free_address());
        let script = folder.path().join("model.json");
        std::fs::write(&script, json!({ "fixtures": fixtures }).to_string()).unwrap();
        let port = address.rsplit_once(':').unwrap().1;
        let mut mock = Command::new(Path::new(NODE_PROGRAMS).join("llmock"));
        let model =
            Process::listening(mock.args(["--port", port, "--fixtures"]).arg(script), &address);
        let section = format!(
            "provider = 'openai-compatible'\nname = 'scripted'\nbase_url = 'http://{address}/v1'"
        );
        Self::start(folder, &format!("[model]\n{section}\n{config}"), Some(model))
    }

    fn start(folder: TempDir, config: &str, model: Option<Process>) -> Self {
        std::fs::write(folder.path().join("tiny-harness.toml"), config).unwrap();
        let mut scene = Self { server: None, _model: model, address: free_address(), folder };
        scene.restart();
        scene
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Ends the server as `kill -9` does.
    pub(crate) fn crash(&mut self) {
        self.server = None;
    }

    pub(crate) fn restart(&mut self) {
        let mut serve = self.command(&["serve", "--bind", &self.address]);
        self.server = Some(Process::listening(&mut serve, &self.address));
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub(crate) fn run(&self, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Sends a message, and returns what was said on standard error.
    pub(crate) fn remarks_on(&self, text: &str) -> String {
        let output =
            self.command(&["send", "--participant", "alice", "--url", &self.url(), text]).output();
        String::from_utf8(output.unwrap().stderr).unwrap()
    }

    /// Starts the TUI with `flags`, and does not wait for it.
    pub(crate) fn tui(&self, flags: &[&str]) -> Terminal {
        Terminal::run(self.folder(), &[&["tui", "--url", &self.url()], flags].concat(), &[])
    }

    pub(crate) fn alice(&self) -> Terminal {
        let mut terminal = self.tui(&["--participant", "alice"]);
        terminal.shows("Enter to send as alice");
        terminal
    }

    fn command(&self, args: &[&str]) -> Command {
        command(BINARY, self.folder(), args)
    }
}

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}
