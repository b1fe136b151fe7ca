//! The command line.

mod client;
mod doctor;
mod eval;
mod init;
mod logging;
mod manual;
mod replay;
mod send;
mod serve;
mod store;
mod tasks;
mod token;
mod ui;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use anyhow::Result;
use clap::{Parser, Subcommand};
use jiff::{Timestamp, tz::TimeZone};
use kernel::Period;

use crate::{Config, Error};

/// Turns a model, MCP tools and a folder of documents into an agent that people can trust with writes.
///
/// With no command, it hosts the agent and its web UI, and opens the terminal UI.
#[derive(Debug, Parser)]
#[command(name = "tiny-harness", version)]
pub struct Cli {
    /// The configuration [default: ./tiny-harness.toml if there is one, else the example agent]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Host the agent and its web UI
    Serve(serve::Args),
    /// Talk to an A2A agent in the terminal
    Tui(client::Args),
    /// Send one message, and print the answer
    Send(send::Args),
    /// Look at the stored tasks, or remove them
    #[command(subcommand)]
    Tasks(tasks::Command),
    /// Write a commented agent folder to start from
    Init(init::Args),
    /// Check the configuration, the model, the MCP servers and the store
    Doctor,
    /// Check or draw a file of A2UI messages
    #[command(subcommand)]
    Ui(ui::Command),
    /// Create, list and revoke bearer tokens
    #[command(subcommand)]
    Token(token::Command),
    /// Run a golden set, and compare its profiles
    Eval(eval::Args),
    /// Play a stored task again, or keep it as a golden case
    Replay(replay::Args),
    /// Back up the store
    #[command(subcommand)]
    Store(store::Command),
    /// Write shell completions and man pages into a folder
    #[command(hide = true)]
    Manual { folder: PathBuf },
    /// Run the example agent's MCP server on standard input and output
    #[command(hide = true)]
    Desk {
        #[arg(long, value_name = "FILE")]
        database: PathBuf,
    },
}

/// Exit 0 is success, 1 a failure of the work, and 2 a mistake in the flags or the configuration.
pub fn main() -> ExitCode {
    let error = match run(Cli::parse()) {
        Ok(code) => return code,
        Err(error) => error,
    };
    // The reader has seen enough, as `head` does.
    if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    remark(format!("error: {error:#}"));
    ExitCode::from(if matches!(error.downcast_ref(), Some(Error::Config(_))) { 2 } else { 1 })
}

fn run(cli: Cli) -> Result<ExitCode> {
    let config = || Config::find(cli.config.as_deref());
    let runs_an_agent = matches!(cli.command, None | Some(Command::Serve(_) | Command::Eval(_)));
    let mut runtime = match runs_an_agent {
        true => tokio::runtime::Builder::new_multi_thread(),
        false => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let code = match &cli.command {
        None => runtime.block_on(serve::with_tui(config()?)),
        Some(Command::Serve(args)) => runtime.block_on(serve::run(config()?, args)),
        Some(Command::Tui(args)) => runtime.block_on(client::open_tui(args.target(config)?)),
        Some(Command::Send(args)) => runtime.block_on(send::run(args.client.target(config)?, args)),
        Some(Command::Tasks(command)) => runtime.block_on(tasks::run(&config()?, command)),
        Some(Command::Init(args)) => init::run(args),
        Some(Command::Doctor) => runtime.block_on(doctor::run(&config()?)),
        Some(Command::Ui(command)) => ui::run(command),
        Some(Command::Token(command)) => runtime.block_on(token::run(&config()?, command)),
        Some(Command::Store(command)) => store::run(&config()?, command),
        Some(Command::Eval(args)) => runtime.block_on(eval::run(config, args)),
        Some(Command::Replay(args)) => runtime.block_on(replay::run(&config()?, args)),
        Some(Command::Manual { folder }) => manual::run(folder),
        Some(Command::Desk { database }) => {
            runtime.block_on(desk::serve(database)).map(|()| ExitCode::SUCCESS).map_err(Into::into)
        }
    };
    runtime.shutdown_timeout(Duration::from_millis(100));
    code
}

fn period(text: &str) -> Result<Period, String> {
    Period::try_from(text.to_owned())
}

fn local(moment: Timestamp) -> String {
    moment.to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string()
}

/// Writes a line to stdout. Text from people, models and tools cannot control a terminal with it.
fn print(line: impl AsRef<str>) -> io::Result<()> {
    writeln!(io::stdout(), "{}", plain(line.as_ref()))
}

/// The same, to stderr.
fn remark(line: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", plain(line.as_ref()));
}

/// Writes JSON to stdout, with the controls that JSON allows in a string escaped as well.
fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value)?;
    let (mut out, mut written) = (io::stdout().lock(), 0);
    for (at, control) in json.char_indices().filter(|(_, it)| matches!(it, '\u{7f}'..='\u{9f}')) {
        write!(out, "{}\\u{:04x}", &json[written..at], u32::from(control))?;
        written = at + control.len_utf8();
    }
    Ok(writeln!(out, "{}", &json[written..])?)
}

fn plain(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "")
}
