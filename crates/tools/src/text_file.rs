//! Reads a text file as editors save it: with or without a byte order mark, with any line ending.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// Errors do not name the path, so they are safe to show to a model.
pub(crate) fn read(path: &Path, max_bytes: u64) -> io::Result<String> {
    // Opening a named pipe would wait for a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(io::Error::other(format!("it is larger than {} KiB", max_bytes / 1024)));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(io::Error::other("it is not text in UTF-8"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
