//! The knowledge port: documents to search, read and cite, and the embedder that search may use.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::ParticipantId;

/// A private collection takes part only when every one of `audience` may read it. Otherwise it is
/// as if it did not exist.
#[async_trait]
pub trait Knowledge: Send + Sync {
    /// The best passages for any text at all, best first.
    async fn search(
        &self,
        query: &str,
        limit: usize,
        audience: &[ParticipantId],
    ) -> Result<Vec<Passage>, KnowledgeError>;

    async fn collections(
        &self,
        audience: &[ParticipantId],
    ) -> Result<Vec<Collection>, KnowledgeError>;

    /// The whole text of the document whose [`Passage::source`] is `source`.
    async fn read(
        &self,
        source: &str,
        audience: &[ParticipantId],
    ) -> Result<Passage, KnowledgeError>;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// The collection's name and the file's path in it, such as `docs/returns.md`; or a URL.
    pub source: String,
    /// The document's title and the headings above the passage.
    pub title: String,
    pub text: String,
    /// Who may read it; `None` is everyone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub readers: Option<Vec<ParticipantId>>,
}

/// A passage that a task has retrieved, under the number by which answers cite it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    pub n: u32,
    pub passage: Arc<Passage>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Collection {
    pub name: String,
    /// The `source` of each document, sorted.
    pub documents: Vec<String>,
    pub readers: Option<Vec<ParticipantId>>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct KnowledgeError(pub String);

#[async_trait]
pub trait Embedder: Send + Sync {
    /// Changes whenever vectors stop being comparable with earlier ones.
    fn identity(&self) -> &str;

    /// One vector for each text, in order, all of one length.
    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, KnowledgeError>;
}
