//! How far indexing has come, and what it could not read.

use std::fmt;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Progress {
    pub stage: Stage,
    /// The files that were found, and how many of them have been dealt with.
    pub files: usize,
    pub files_done: usize,
    /// What can be searched now.
    pub documents: usize,
    pub passages: usize,
    /// The passages that still lack a vector.
    pub to_embed: usize,
    /// Each file or folder that was passed over or read only in part, and why. Sorted.
    pub warnings: Vec<String>,
    /// Why the embedder last failed, until it works again.
    pub embedding_error: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    /// The files are being read for the first time since the start.
    #[default]
    Starting,
    /// Files that changed are being read again.
    Updating,
    /// Every passage can be found by its words, and more and more by their meaning.
    Embedding,
    /// Nothing is left to do until a file changes or a failing embedder is tried again.
    Idle,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { files, files_done, documents, passages, to_embed, .. } = *self;
        let plural = |count| if count == 1 { "" } else { "s" };
        if matches!(self.stage, Stage::Starting | Stage::Updating) {
            return write!(f, "reading documents, {files_done} of {files}");
        }
        let (s, t) = (plural(documents), plural(passages));
        write!(f, "{documents} document{s} in {passages} passage{t}")?;
        if to_embed > 0 {
            write!(f, ", {to_embed} still to embed")?;
        }
        Ok(())
    }
}
