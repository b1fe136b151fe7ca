//! `manual`: writes the shell completions and man pages that a release archive holds.

use std::{fs, path::Path, process::ExitCode};

use anyhow::{Context, Result};
use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;

use super::Cli;

pub(super) fn run(folder: &Path) -> Result<ExitCode> {
    write(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn write(folder: &Path) -> std::io::Result<()> {
    let (completions, man) = (folder.join("completions"), folder.join("man"));
    fs::create_dir_all(&completions)?;
    for shell in Shell::value_variants() {
        clap_complete::generate_to(*shell, &mut Cli::command(), "tiny-harness", &completions)?;
    }
    fs::create_dir_all(&man)?;
    clap_mangen::generate_to(Cli::command(), man)
}
