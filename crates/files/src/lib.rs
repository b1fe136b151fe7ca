//! Paths and text files as people write them, and files for their owner alone.
//!
//! No error names its path, so each is safe to show to a model.

use std::{
    env,
    ffi::OsStr,
    fs::{self, File, OpenOptions},
    io::{self, Read},
    path::{Path, PathBuf},
};

/// Where a path in a configuration leads: from `base`, or from the home folder if it starts with `~`.
pub fn resolve(base: &Path, written: impl AsRef<Path>) -> PathBuf {
    let written = written.as_ref();
    let at_home = written.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
    at_home.unwrap_or_else(|| base.join(written))
}

/// Our folder in the OS data directory, if this account has one.
pub fn data_folder() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", "tiny-harness")?.data_local_dir().to_owned())
}

/// Whether a file or folder of this name is one that nobody means to share.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// A folder's entries that are not hidden, by name.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.flatten().filter(|entry| !is_hidden(&entry.file_name()));
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

/// The text of UTF-8, or of UTF-16 with its byte order mark, with `\n` for every line's end.
pub fn text(bytes: &[u8]) -> io::Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(io::Error::other("it is not text in UTF-8"));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    })
}

/// The [`text`] of a file or a pipe.
pub fn read_text(path: &Path) -> io::Result<String> {
    text(&fs::read(path)?)
}

/// The [`text`] of a file that somebody else chose, who must not make us wait or run out of memory.
pub fn read_text_within(path: &Path, max_bytes: u64) -> io::Result<String> {
    // Opening a named pipe would wait for a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    if File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::other(format!("it is larger than {} KiB", max_bytes / 1024)));
    }
    text(&bytes)
}

/// Opens a file for writing. If it is missing, it is made with its folder, and only its owner can
/// read it. `options` says what becomes of one that exists.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.write(true).create(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_however_an_editor_saved_it() {
        let utf16: Vec<_> =
            "\u{feff}é\r\n計\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["é\n計\n".as_bytes(), "\u{feff}é\r\n計\r".as_bytes(), &utf16] {
            assert_eq!(text(bytes).unwrap(), "é\n計\n");
        }
    }

    #[test]
    fn other_encodings_are_refused() {
        assert!(text(b"caf\xe9").is_err() && text(b"h\0i\0").is_err());
    }

    #[test]
    fn only_a_leading_tilde_of_its_own_is_the_home_folder() {
        let (base, home) = (Path::new("base"), env::home_dir().unwrap());
        let found = ["~", "~/docs", "~docs", "docs/~", "./~"].map(|path| resolve(base, path));
        let kept = ["~docs", "docs/~", "~"].map(|path| base.join(path));
        assert_eq!(found[..2], [home.clone(), home.join("docs")]);
        assert_eq!(found[2..], kept);
    }

    #[cfg(unix)]
    #[test]
    fn a_private_file_is_its_owners_alone() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let file = open_private(&folder.path().join("new/file"), &mut File::options()).unwrap();
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}
