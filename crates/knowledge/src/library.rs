//! The knowledge port: search, list and read, each limited to what the audience may see.

use std::{
    path::Path,
    sync::{
        Arc,
        mpsc::{SyncSender, sync_channel},
    },
    thread,
    time::Duration,
};

use async_trait::async_trait;
use kernel::{
    ConfigError, ParticipantId,
    ports::{Collection, Embedder, Knowledge, KnowledgeError, Passage},
};
use parking_lot::RwLock;
use tokio::{runtime::Handle, sync::watch, time::timeout};

use crate::{
    cache,
    config::{Config, Root},
    embedding::Embedding,
    indexer::{Indexer, Stacks},
    progress::{Progress, Stage},
    ranking::{Ranking, rank, unit},
    shelf::Shelf,
    terms,
};

/// Together these two leave a search inside the default timeout of a tool.
const WAIT_FOR_START: Duration = Duration::from_secs(4);
const WAIT_FOR_VECTOR: Duration = Duration::from_secs(3);
const LONGEST_QUERY: usize = 8 << 10;
const LONGEST_EMBEDDED_QUERY: usize = 1000;

/// The configured collections, indexed in the background for as long as this value lives.
pub struct Library {
    stacks: Arc<Stacks>,
    embedder: Option<Arc<dyn Embedder>>,
    progress: watch::Receiver<Progress>,
    /// After `progress`, so that the thread wakes to find that closed.
    _wake: WakeOnDrop,
}

struct WakeOnDrop(SyncSender<()>);

impl Drop for WakeOnDrop {
    fn drop(&mut self) {
        let _ = self.0.try_send(());
    }
}

impl Library {
    /// Checks the configuration, starts indexing and returns at once. An embedder is run on the
    /// Tokio runtime from which this is called.
    pub fn open(
        config: &Config,
        base: &Path,
        index_path: &Path,
        embedder: Option<Arc<dyn Embedder>>,
    ) -> Result<Arc<Self>, ConfigError> {
        let roots = config.roots(base)?;
        let index = index_path.to_owned();
        let failed = |problem| ConfigError::new("knowledge", problem);
        cache::create(&index).map_err(|cause| {
            failed(format!("cannot create the search index {}: {cause}", index.display()))
        })?;
        let embedding = embedder.clone().map(|it| Embedding::new(it, Handle::current()));

        let shelves = RwLock::new(roots.iter().map(|_| Shelf::default()).collect());
        let stacks = Arc::new(Stacks { roots, shelves });
        let (report, progress) = watch::channel(Progress::default());
        let (wake, woken) = sync_channel(1);
        let library =
            Self { stacks: stacks.clone(), embedder, progress, _wake: WakeOnDrop(wake.clone()) };
        let work = move || Indexer::run(stacks, &index, embedding, report, (wake, woken));
        let indexer = thread::Builder::new().name("indexer".into()).spawn(work);
        indexer.map_err(|cause| failed(format!("cannot start indexing: {cause}")))?;
        Ok(Arc::new(library))
    }

    pub fn progress(&self) -> Progress {
        self.progress.borrow().clone()
    }

    /// Resolves once every file has been read, and every passage embedded or the embedder has failed.
    pub async fn indexed(&self) {
        self.reached(|stage| stage == Stage::Idle).await;
    }

    /// [`Knowledge::search`] with a chosen ranking, to compare them.
    pub async fn search_by(
        &self,
        ranking: Ranking,
        query: &str,
        limit: usize,
        audience: &[ParticipantId],
    ) -> Result<Vec<Passage>, KnowledgeError> {
        let query = &query[..query.floor_char_boundary(LONGEST_QUERY)];
        let is_whole = self.started().await;
        let (terms, vector) = match ranking {
            Ranking::Words => (terms::of_query(query), None),
            Ranking::Meaning => (Vec::new(), self.embed(query).await?),
            Ranking::Hybrid => {
                let warn = |error: &_| tracing::warn!("searching by words alone: {error}");
                (terms::of_query(query), self.embed(query).await.inspect_err(warn).ok().flatten())
            }
        };
        let search = move |roots: &[&Root], shelves: &[&Shelf]| {
            let hits = rank(shelves, &terms, vector.as_deref(), limit).into_iter();
            let passages = hits.filter_map(|hit| {
                let (document, index) = shelves[hit.shelf].locate(hit.passage)?;
                Some(Passage {
                    source: document.source.clone(),
                    title: document.content.heading(index),
                    text: document.content.passage(index).to_owned(),
                    readers: roots[hit.shelf].readers.clone(),
                })
            });
            passages.collect::<Vec<_>>()
        };
        let passages = self.consult(audience, search).await?;
        if passages.is_empty() && !is_whole { Err(still_indexing()) } else { Ok(passages) }
    }

    async fn reached(&self, is_far_enough: impl Fn(Stage) -> bool) {
        // An error means that the indexer has ended, and then there is nothing to wait for.
        let _ = self.progress.clone().wait_for(|progress| is_far_enough(progress.stage)).await;
    }

    /// Waits a little for the first reading of the files, and says whether it is over.
    async fn started(&self) -> bool {
        timeout(WAIT_FOR_START, self.reached(|stage| stage != Stage::Starting)).await.is_ok()
    }

    async fn embed(&self, query: &str) -> Result<Option<Box<[f32]>>, KnowledgeError> {
        let Some(embedder) = self.embedder.as_ref().filter(|_| !query.trim().is_empty()) else {
            return Ok(None);
        };
        let texts = [query[..query.floor_char_boundary(LONGEST_EMBEDDED_QUERY)].to_owned()];
        let vectors = timeout(WAIT_FOR_VECTOR, embedder.embed(&texts)).await;
        let vectors =
            vectors.map_err(|_| KnowledgeError("the embedder did not answer in time".into()))??;
        Ok(vectors.first().map(|vector| unit(vector)))
    }

    /// The only way to the shelves. It runs off the runtime's threads, since it may wait for a lock.
    async fn consult<T: Send + 'static>(
        &self,
        audience: &[ParticipantId],
        work: impl FnOnce(&[&Root], &[&Shelf]) -> T + Send + 'static,
    ) -> Result<T, KnowledgeError> {
        let (stacks, audience) = (self.stacks.clone(), audience.to_vec());
        let task = tokio::task::spawn_blocking(move || {
            let shelves = stacks.shelves.read();
            let open =
                stacks.roots.iter().zip(&*shelves).filter(|(root, _)| root.admits(&audience));
            let (roots, shelves): (Vec<_>, Vec<_>) = open.unzip();
            work(&roots, &shelves)
        });
        task.await.map_err(|error| {
            KnowledgeError(format!("the documents could not be consulted: {error}"))
        })
    }
}

fn still_indexing() -> KnowledgeError {
    KnowledgeError("The documents are still being indexed. Try again in a moment.".into())
}

#[async_trait]
impl Knowledge for Library {
    async fn search(
        &self,
        query: &str,
        limit: usize,
        audience: &[ParticipantId],
    ) -> Result<Vec<Passage>, KnowledgeError> {
        self.search_by(Ranking::Hybrid, query, limit, audience).await
    }

    async fn collections(
        &self,
        audience: &[ParticipantId],
    ) -> Result<Vec<Collection>, KnowledgeError> {
        self.started().await;
        self.consult(audience, |roots, shelves| {
            let collections = roots.iter().zip(shelves).map(|(root, shelf)| Collection {
                name: root.name.clone(),
                documents: shelf.sources().cloned().collect(),
                readers: root.readers.clone(),
            });
            collections.collect()
        })
        .await
    }

    async fn read(
        &self,
        source: &str,
        audience: &[ParticipantId],
    ) -> Result<Passage, KnowledgeError> {
        let is_whole = self.started().await;
        let wanted = source.to_owned();
        let find = move |roots: &[&Root], shelves: &[&Shelf]| {
            roots.iter().zip(shelves).find_map(|(root, shelf)| {
                let document = shelf.document(&wanted)?;
                Some(Passage {
                    source: document.source.clone(),
                    title: document.content.title.clone(),
                    text: document.content.text.clone(),
                    readers: root.readers.clone(),
                })
            })
        };
        self.consult(audience, find).await?.ok_or_else(|| match is_whole {
            true => KnowledgeError(format!("There is no document {source:?}.")),
            false => still_indexing(),
        })
    }
}
