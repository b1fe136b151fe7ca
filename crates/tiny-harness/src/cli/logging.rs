//! Where the log goes, and in what form.

use std::{
    fs::File,
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::{Context, Result};
use telemetry::{Config, LogFormat, LogLevel};
use tracing_subscriber::{EnvFilter, fmt::writer::BoxMakeWriter};

pub(super) fn on_stderr(config: &Config) {
    let is_coloured = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    start(config, BoxMakeWriter::new(io::stderr), is_coloured);
}

/// For when the terminal belongs to the TUI. The file holds the latest run.
pub(super) fn in_file(config: &Config, path: &Path) -> Result<()> {
    let file = files::open_private(path, File::options().truncate(true));
    let file = file.with_context(|| format!("cannot write the log {}", path.display()))?;
    start(config, BoxMakeWriter::new(file), false);
    Ok(())
}

fn start(config: &Config, writer: BoxMakeWriter, is_coloured: bool) {
    // Libraries stay quiet at every level: what they would log is what goes over the wire.
    let configured = match config.log_level {
        LogLevel::Warn => "warn,rmcp=error",
        LogLevel::Info => "info,rmcp=error",
        LogLevel::Debug => "info,rmcp=error,telemetry=debug",
    };
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| configured.into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(writer);
    match config.log_format {
        LogFormat::Text => log.with_ansi(is_coloured).init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
}
