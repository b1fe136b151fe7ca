//! Reads a file of any supported format into text and passages.

mod html;
mod pdf;
mod table;
mod word;

use std::{fs, panic, path::Path};

pub use pdf::isolate_pdf_reading;

use crate::{document::Content, passages};

/// The most bytes of a file, and of the text that comes out of it.
const LARGEST: usize = 128 << 20;
const TOO_LARGE: &str = "it is larger than 128 MiB; split it";

/// Ordered from the quickest to read to the slowest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    /// A document that people will expect to be found, and what to save it as.
    Unsupported(&'static str),
    Markdown,
    Text,
    Html,
    Table,
    Word,
    Pdf,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        // Word keeps a lock file of this name beside a document that is open.
        if path.file_name()?.as_encoded_bytes().starts_with(b"~$") {
            return None;
        }
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "md" | "markdown" | "mdx" => Self::Markdown,
            "txt" | "text" | "rst" | "adoc" => Self::Text,
            "html" | "htm" | "xhtml" => Self::Html,
            "csv" | "tsv" => Self::Table,
            "docx" => Self::Word,
            "pdf" => Self::Pdf,
            "doc" | "odt" | "rtf" => Self::Unsupported(".docx"),
            "xls" | "xlsx" | "ods" => Self::Unsupported(".csv"),
            "ppt" | "pptx" | "odp" => Self::Unsupported(".pdf"),
            _ => return None,
        })
    }

    /// The error says what is wrong with the file, in words that follow its name.
    pub(crate) fn read(self, path: &Path) -> Result<Content, String> {
        if fs::metadata(path).map_err(|error| error.to_string())?.len() > LARGEST as u64 {
            return Err(TOO_LARGE.into());
        }
        let read = || match self {
            Self::Unsupported(instead) => {
                Err(format!("its format is not read; save it as {instead}"))
            }
            Self::Markdown => text_of(path).map(passages::markdown),
            Self::Text => text_of(path).map(passages::plain),
            Self::Html => html::read(&text_of(path)?),
            Self::Table => table::read(&text_of(path)?),
            Self::Word => word::read(path),
            Self::Pdf => pdf::read(path),
        };
        let mut content = panic::catch_unwind(read).map_err(|_| "its reader failed on it")??;
        if content.title.is_empty() {
            content.title = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(content)
    }
}

fn text_of(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    files::text(&bytes).map_err(|error| format!("{error}, so it is left out; save it as UTF-8"))
}
