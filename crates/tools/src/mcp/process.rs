//! The child process of a stdio server, from its start to its last words.

use std::{collections::VecDeque, process::Stdio, sync::Arc, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use super::{endpoint::Launch, group::Group};
use crate::secrets::Secrets;

/// How long a server gets after its input closes, and again after SIGTERM.
const GRACE: Duration = Duration::from_millis(500);
const LOG_LINE_BYTES: u64 = 4096;
const LINES_KEPT: usize = 20;

pub(super) struct Process {
    child: Child,
    group: Group,
    last_words: JoinHandle<String>,
}

impl Process {
    pub(super) fn spawn(
        server: &str,
        launch: &Launch,
        secrets: &Arc<Secrets>,
    ) -> Result<(Self, ChildStdout, ChildStdin), String> {
        let Launch { program, args, cwd, env } = launch;
        if !cwd.is_dir() {
            return Err(format!("its working folder {} does not exist", cwd.display()));
        }
        let path = which::which_in(program, env.get("PATH"), cwd).map_err(|_| {
            let program = format!("{program:?}");
            let hint = if program.contains(' ') { "; its arguments go in `args`" } else { "" };
            format!("the command {program} was not found or is not executable{hint}")
        })?;
        let mut command = Command::new(path);
        command.args(args).current_dir(cwd).env_clear().envs(env).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (group, mut child) = Group::spawn(&mut command)
            .map_err(|error| format!("the command {program:?} could not be started: {error}"))?;

        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all three streams are piped");
        };
        let last_words = tokio::spawn(log(server.to_owned(), stderr, secrets.clone()));
        Ok((Self { child, group, last_words }, stdout, stdin))
    }

    pub(super) async fn exited(&mut self) {
        self.child.wait().await.ok();
    }

    /// Ends the process and all that it started; the caller has closed its input. For a process
    /// that failed by itself, this says how.
    pub(super) async fn stop(mut self) -> Option<String> {
        let exit = timeout(GRACE, self.child.wait()).await;
        if exit.is_err() {
            self.group.terminate();
            timeout(GRACE, self.child.wait()).await.ok();
        }
        self.group.kill().await;
        self.child.kill().await.ok();

        let status = exit.ok()?.ok().filter(|status| !status.success())?;
        let words = timeout(GRACE, self.last_words).await.ok().and_then(Result::ok);
        Some(format!("it stopped with {status}{}", words.unwrap_or_default()))
    }
}

/// Logs what the server prints, which would otherwise scribble over the TUI, and returns the end.
async fn log(server: String, stderr: ChildStderr, secrets: Arc<Secrets>) -> String {
    let mut stderr = BufReader::new(stderr);
    let mut kept = VecDeque::new();
    let mut bytes = Vec::new();
    while let Ok(1..) = (&mut stderr).take(LOG_LINE_BYTES).read_until(b'\n', &mut bytes).await {
        let line = secrets.masked(String::from_utf8_lossy(&bytes).replace(char::is_control, ""));
        bytes.clear();
        if line.trim().is_empty() {
            continue;
        }
        tracing::debug!(server, "{line}");
        if kept.len() == LINES_KEPT {
            kept.pop_front();
        }
        kept.push_back(format!("\n  {line}"));
    }
    kept.into_iter().collect()
}
