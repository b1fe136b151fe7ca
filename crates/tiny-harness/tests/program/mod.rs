//! Running programs apart from this account's keys and settings, for each suite here.

#![allow(dead_code, reason = "no suite needs all of it")]

use std::{
    ffi::OsStr,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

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
