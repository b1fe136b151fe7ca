//! A folder of documents, and an embedder whose idea of meaning is a short list of synonyms.

use std::{
    fs,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use kernel::{
    ConfigError,
    ports::{Embedder, Knowledge, KnowledgeError},
};
use knowledge::Library;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path("docs")).unwrap();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn open(
        &self,
        config: Value,
        embedder: Option<Arc<dyn Embedder>>,
    ) -> Result<Arc<Library>, ConfigError> {
        let config = serde_json::from_value(config).unwrap();
        Library::open(&config, self.0.path(), &self.path("index.db"), embedder)
    }

    pub(crate) async fn indexed(&self) -> Arc<Library> {
        self.indexed_with(None).await
    }

    pub(crate) async fn indexed_with(&self, embedder: Option<Arc<dyn Embedder>>) -> Arc<Library> {
        let library = self.open(json!({ "paths": ["docs"] }), embedder).unwrap();
        library.indexed().await;
        library
    }
}

/// The sources of the best passages.
pub(crate) async fn find(library: &Library, query: &str) -> Vec<String> {
    let passages = library.search(query, 5, &[]).await.unwrap();
    passages.into_iter().map(|passage| passage.source).collect()
}

pub(crate) async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), wait).await.expect(what);
}

pub(crate) async fn until_found(library: &Library, query: &str, sources: &[&str]) {
    until(query, async || find(library, query).await == sources).await;
}

pub(crate) struct Thesaurus {
    name: &'static str,
    pub embedded: Mutex<Vec<String>>,
    pub is_down: AtomicBool,
}

impl Thesaurus {
    pub(crate) fn named(name: &'static str) -> Arc<Self> {
        Arc::new(Self { name, embedded: Mutex::default(), is_down: AtomicBool::default() })
    }
}

#[async_trait]
impl Embedder for Thesaurus {
    fn identity(&self) -> &str {
        self.name
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, KnowledgeError> {
        if self.is_down.load(Ordering::Relaxed) {
            return Err(KnowledgeError("the embedder is down".into()));
        }
        self.embedded.lock().extend_from_slice(texts);
        let senses = [["refund", "money"], ["lantern", "lamp"], ["order", "parcel"]];
        let vector = |text: &String| {
            senses.map(|words| f32::from(words.iter().any(|word| text.contains(word))) * 3.0).into()
        };
        Ok(texts.iter().map(vector).collect())
    }
}
