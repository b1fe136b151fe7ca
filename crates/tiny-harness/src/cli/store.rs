//! `store`: looking after the database as a whole.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;

use super::print;
use crate::{Config, Error};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Copy the SQLite store to a new file; safe while it is being served
    Backup {
        /// The file to write
        file: PathBuf,
    },
}

pub(super) fn run(config: &Config, Command::Backup { file }: &Command) -> Result<ExitCode> {
    let location = config.store_location()?;
    let Some(database) = location.file() else {
        let advice = "this store is PostgreSQL; back it up with pg_dump --schema tiny_harness";
        return Err(Error::Config(advice.into()).into());
    };
    store::back_up(database, file)?;
    print(format!("Backed up {} to {}.", database.display(), file.display()))?;
    Ok(ExitCode::SUCCESS)
}
