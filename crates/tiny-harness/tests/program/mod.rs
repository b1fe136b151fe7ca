//! What the suites here share: running programs apart from this account's keys and settings, and
//! pressing Confirm.

#![allow(dead_code, reason = "no suite needs all of it")]

use std::{
    ffi::OsStr,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_tiny-harness");

/// `program`, with `folder` as its home and its working folder.
pub(crate) fn command(program: impl AsRef<OsStr>, folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).current_dir(folder).stdin(Stdio::null()).env_clear();
    command.env("HOME", folder).env("PATH", std::env::var_os("PATH").unwrap());
    command
}

/// A process that ends with the test.
pub(crate) struct Process(pub Child);

impl Process {
    /// Starts a server, and returns the URL that ends its first line too.
    pub(crate) fn serving(command: &mut Command) -> (Self, String) {
        let mut process = Self(command.stdout(Stdio::piped()).spawn().unwrap());
        let line = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next();
        let line = line.unwrap_or_else(|| panic!("{command:?} exited")).unwrap();
        (process, line.rsplit(' ').next().unwrap().into())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The part that presses Confirm on a task's newest card.
pub(crate) fn confirmation(task: &Value) -> Value {
    let artifacts = task["artifacts"].as_array().unwrap().iter();
    let messages = artifacts.filter_map(|it| it["parts"][0]["data"].as_array()).flatten();
    let card = messages.filter_map(|it| it.get("updateComponents")).next_back().unwrap();
    let mut components = card["components"].as_array().unwrap().iter();
    let button = components.find(|it| it["action"]["event"]["name"] == "harness.confirm").unwrap();
    let action = json!({
        "name": "harness.confirm",
        "surfaceId": card["surfaceId"],
        "sourceComponentId": button["id"],
        "timestamp": "2026-01-01T00:00:00Z",
        "context": { "token": button["action"]["event"]["context"]["token"] },
    });
    json!({ "mediaType": "application/a2ui+json", "data": [{ "version": "v0.9", "action": action }] })
}
