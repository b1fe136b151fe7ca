//! Reading a file that a person has written.

use std::{fs, io, path::Path};

/// The text of a file in UTF-8, or in UTF-16 with its byte order mark, with `\n` for a line's end.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&fs::read(path)?) {
        (text, _, false) => Ok(text.replace("\r\n", "\n")),
        (_, _, true) => Err(io::Error::other("it is not text in UTF-8; save it as that")),
    }
}
