//! The example agent on disk.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::FILE_NAME;
use crate::Error;

/// Writes the example agent's files into `folder`, leaving alone those that are already right.
pub(crate) fn write_example(folder: &Path) -> io::Result<()> {
    for (name, content) in desk::files() {
        let path = folder.join(&*name);
        if fs::read(&path).is_ok_and(|found| found == *content) {
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, content)?;
    }
    Ok(())
}

/// Brings the copy in the OS data directory up to date, and returns its configuration file.
pub(super) fn install() -> Result<PathBuf, Error> {
    let advice = "run `tiny-harness init` or pass --config";
    let folder = files::data_folder()
        .ok_or_else(|| Error::Config(format!("this account has no data directory; {advice}")))?;
    write_example(&folder).map_err(|cause| {
        Error::Config(format!(
            "cannot write the example agent to {}: {cause}; {advice}",
            folder.display()
        ))
    })?;
    Ok(folder.join(FILE_NAME))
}
