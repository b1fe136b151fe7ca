//! Where the log goes.

use std::{
    fs::OpenOptions,
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::{Context, Result};
use tracing_subscriber::EnvFilter;

pub(super) fn to_stderr() {
    let is_coloured = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    tracing_subscriber::fmt()
        .with_env_filter(filter())
        .with_ansi(is_coloured)
        .with_writer(io::stderr)
        .init();
}

/// For when the terminal belongs to the TUI. The file holds the latest run.
pub(super) fn to_file(path: &Path) -> Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create(true).truncate(true).open(path);
    let file = file.with_context(|| format!("cannot write the log {}", path.display()))?;
    tracing_subscriber::fmt().with_env_filter(filter()).with_ansi(false).with_writer(file).init();
    Ok(())
}

fn filter() -> EnvFilter {
    EnvFilter::try_from_default_env().unwrap_or_else(|_| "info,rmcp=error".into())
}
