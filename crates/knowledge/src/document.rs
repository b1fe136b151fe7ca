//! A file's text, and the passages that it is cut into.

use std::{ops::Range, path::PathBuf, sync::OnceLock};

use serde::{Deserialize, Serialize};

const TITLE_SEPARATOR: &str = " › ";

/// What reading a file gives, whatever its format.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Content {
    pub title: String,
    pub text: String,
    pub spans: Vec<Span>,
    /// What was wrong with a file that could still be read in part.
    pub flaw: Option<String>,
}

/// One passage.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Span {
    /// A line for each, outermost first.
    pub headings: Box<str>,
    pub bytes: Range<usize>,
}

pub(crate) struct Document {
    pub path: PathBuf,
    pub source: String,
    pub content: Content,
    /// One for each passage, of length one, set as the embedder gets to them.
    pub vectors: Vec<OnceLock<Box<[f32]>>>,
}

impl Document {
    pub(crate) fn new(path: PathBuf, source: String, mut content: Content) -> Self {
        content.text.shrink_to_fit();
        content.spans.shrink_to_fit();
        let vectors = content.spans.iter().map(|_| OnceLock::new()).collect();
        Self { path, source, content, vectors }
    }
}

impl Content {
    pub(crate) fn passage(&self, index: usize) -> &str {
        &self.text[self.spans[index].bytes.clone()]
    }

    /// The document's title and the headings above a passage.
    pub(crate) fn heading(&self, index: usize) -> String {
        let below = self.spans[index].headings.lines().filter(|heading| *heading != self.title);
        below.fold(self.title.clone(), |trail, heading| trail + TITLE_SEPARATOR + heading)
    }

    /// A passage as it is indexed and embedded: on its own it may never name its subject.
    pub(crate) fn in_context(&self, index: usize) -> String {
        format!("{}\n{}", self.heading(index), self.passage(index))
    }
}
