//! `replay`: plays a stored task again, or keeps it as a golden case.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, anyhow};
use kernel::{TaskId, ports::Tools};
use tools::McpServers;
use workbench::Recording;

use super::{
    eval::{self, suite},
    print, remark,
};
use crate::{Config, Error};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The task's id, as `tasks list` prints it
    task: TaskId,
    /// Print the outcome as JSON
    #[arg(long, conflicts_with = "save")]
    json: bool,
    /// Add the task to this suite file as a golden case, and do not play it
    #[arg(long, value_name = "SUITE")]
    save: Option<PathBuf>,
    /// The name of the saved case [default: the task's name]
    #[arg(long, requires = "save")]
    name: Option<String>,
}

pub(super) async fn run(config: &Config, args: &Args) -> Result<ExitCode> {
    let store = config.open_store().await?;
    let recording = Recording::load(&*store, args.task).await;
    let recording = recording.with_context(|| format!("task {}", args.task))?;
    if recording.task != args.task {
        remark(format!("That is a sub-task, so this takes all of task {}.", recording.task));
    }
    if let Some(path) = &args.save {
        save(&recording, path, args.name.as_ref().unwrap_or(&recording.name))?;
        return Ok(ExitCode::SUCCESS);
    }

    let mut profile = eval::profile("", config, eval::model(config, false)?)?;
    // A server on this machine is asked which tools it has today. None is ever called.
    let mut local = config.mcp_servers()?;
    let remote = local.extract_if(.., |_, server| server.command.is_none());
    let mut absent: Vec<_> = remote.map(|(name, _)| name).collect();
    let has_local = !local.is_empty();
    let mcp = McpServers::start(local, &config.base).map_err(Error::config)?;
    mcp.ready().await;
    let down = mcp.status().into_iter().filter(|it| it.failure.is_some());
    absent.extend(down.map(|server| server.name));
    profile.tools = has_local.then(|| mcp.clone() as _);
    for name in &mut absent {
        remark(format!("mcp.{name} is remote or down, so its tools are taken from the log."));
        *name = tools::tool_prefix(name);
    }
    let replay =
        workbench::replay(&recording, &profile, !config.knowledge.is_empty(), &absent).await;
    mcp.shutdown().await;
    eval::conclude(&replay, args.json, replay.same)
}

fn save(recording: &Recording, path: &Path, name: &str) -> Result<()> {
    let golden = recording.to_golden(name);
    let golden = golden.map_err(|reason| anyhow!("its first turn cannot be scripted: {reason}"))?;
    let unreadable = |cause| suite::unreadable(path, cause);
    let bytes = match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.map_err(unreadable)?,
    };
    let before = files::text(&bytes).map_err(unreadable)?;
    let Ok(as_saved) = str::from_utf8(&bytes) else {
        let fault = format!("cannot add to {}, which is UTF-16; save it as UTF-8", path.display());
        return Err(Error::Config(fault).into());
    };
    if suite::parse_file(path, &before)?.cases.iter().any(|case| case.name == name) {
        let fault = format!("{} has a case named {name:?}; pass another --name", path.display());
        return Err(Error::Config(fault).into());
    }
    let gap = match before.chars().next_back() {
        None => "",
        Some('\n') => "\n",
        Some(_) => "\n\n",
    };
    let mut addition = format!("{gap}{}", golden.toml);
    suite::parse_file(path, &(before + &addition))?;
    if as_saved.contains("\r\n") {
        addition = addition.replace('\n', "\r\n");
    }
    let append = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::File::options().create(true).append(true).open(path)?.write_all(addition.as_bytes())
    };
    append().with_context(|| format!("cannot write {}", path.display()))?;

    if let Some(reason) = golden.cut_short {
        remark(format!("The case ends after turn {}, because in the next {reason}.", golden.turns));
    }
    Ok(print(format!(
        "Added {name:?} to {}. It holds the conversation and its tool results, so read it before \
         you share it.",
        path.display()
    ))?)
}
