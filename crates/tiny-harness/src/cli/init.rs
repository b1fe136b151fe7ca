//! `init`: the example agent as a folder to edit.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail};

use super::print;
use crate::config::{FILE_NAME, write_example};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The folder to write to. No file in it is overwritten
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub(super) fn run(Args { dir }: &Args) -> Result<ExitCode> {
    if let Some(taken) = desk::files().map(|(name, _)| dir.join(&*name)).find(|path| path.exists())
    {
        bail!("{} already exists, so nothing was written; choose another folder", taken.display());
    }
    write_example(dir).with_context(|| format!("cannot write to {}", dir.display()))?;
    print(format!(
        "Wrote {} and the files that it names.\nIn that folder, `tiny-harness doctor` checks the agent and `tiny-harness` starts it.",
        dir.join(FILE_NAME).display()
    ))?;
    Ok(ExitCode::SUCCESS)
}
