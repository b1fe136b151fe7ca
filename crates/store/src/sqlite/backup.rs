//! A copy of the database as it was at one moment, made while others write to it.

use std::{fs, io, path::Path};

use super::open;

#[derive(Debug, thiserror::Error)]
#[error("cannot back up {from} to {to}: {cause}")]
pub struct BackupError {
    from: String,
    to: String,
    cause: String,
}

/// Writes a new file that only its owner can read. It appears whole and on disk, or not at all.
pub fn back_up(database: &Path, target: &Path) -> Result<(), BackupError> {
    copy(database, target).map_err(|cause| BackupError {
        from: database.display().to_string(),
        to: target.display().to_string(),
        cause: cause.to_string(),
    })
}

fn copy(database: &Path, target: &Path) -> Result<(), Box<dyn std::error::Error>> {
    if !database.exists() {
        return Err("the store does not exist".into());
    }
    if target.exists() {
        return Err("that file exists; name a new one".into());
    }
    let target = std::path::absolute(target)?;
    let folder = target.parent().ok_or("that is not the name of a file")?;
    fs::create_dir_all(folder)?;
    let partial = tempfile::Builder::new().suffix(".partial").tempfile_in(folder)?;
    // The format is not checked: a copy is what one wants before changing releases.
    let name = partial.path().to_str().ok_or("the path is not UTF-8")?;
    open::connect(database)?.execute("VACUUM INTO ?", [name])?;
    partial.as_file().sync_all()?;
    partial.persist_noclobber(&target).map_err(io::Error::from)?;
    #[cfg(unix)]
    fs::File::open(folder)?.sync_all()?;
    Ok(())
}
