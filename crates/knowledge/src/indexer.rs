//! The background thread that keeps the shelves the same as the files.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::RwLock;
use tokio::sync::watch;

use crate::{
    cache::Cache,
    config::Root,
    document::Document,
    embedding::Embedding,
    progress::{Progress, Stage},
    reading,
    shelf::{Analyzed, Shelf},
    terms::Analyzer,
    walk::{Found, survey},
    watch::Watch,
};

/// Saving a file takes several steps, and a checkout many.
const SETTLE: Duration = Duration::from_millis(100);
/// New documents share a commit to the cache for this long.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);
const LOG_INTERVAL: Duration = Duration::from_secs(5);

/// The collections, each with its shelf at the same index.
pub(crate) struct Stacks {
    pub roots: Vec<Root>,
    pub shelves: RwLock<Vec<Shelf>>,
}

pub(crate) struct Indexer {
    stacks: Arc<Stacks>,
    cache: Arc<Cache>,
    watch: Watch,
    embedding: Option<Embedding>,
    /// Closed when the library is dropped, which ends the thread.
    progress: watch::Sender<Progress>,
    /// By collection and source.
    known: HashMap<(usize, String), Known>,
    logged: Instant,
}

/// What came of the last reading of a file.
struct Known {
    stamp: String,
    document: Option<Arc<Document>>,
    problem: Option<String>,
}

impl Indexer {
    pub(crate) fn run(
        stacks: Arc<Stacks>,
        index: &Path,
        embedding: Option<Embedding>,
        progress: watch::Sender<Progress>,
        (wake, woken): (SyncSender<()>, Receiver<()>),
    ) {
        let (watch, cache) = (Watch::new(&stacks.roots, &wake), Arc::new(Cache::open(index)));
        let (known, logged) = (HashMap::new(), Instant::now());
        Self { stacks, cache, watch, embedding, progress, known, logged }.follow(&woken);
    }

    fn follow(mut self, wake: &Receiver<()>) {
        self.synchronize();
        while !self.progress.is_closed() {
            let due_in = self.embedding.as_ref().and_then(Embedding::due_in);
            self.rest(due_in);
            match wake.recv_timeout(due_in.unwrap_or(Duration::MAX)) {
                Ok(()) if !self.progress.is_closed() => {
                    self.report(|progress| progress.stage = Stage::Updating);
                    thread::sleep(SETTLE);
                    let _also_covered = wake.try_recv();
                    self.synchronize();
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.embedding.iter_mut().for_each(|embedding| embedding.step(&self.cache));
                }
                _ => return,
            }
        }
    }

    /// Publishes the state between two pieces of work.
    fn rest(&mut self, due_in: Option<Duration>) {
        let stage = if due_in == Some(Duration::ZERO) { Stage::Embedding } else { Stage::Idle };
        let to_embed = self.embedding.as_ref().map_or(0, Embedding::backlog);
        let embedding_error = self.embedding.as_ref().and_then(Embedding::error).cloned();
        let was = self.progress.borrow().stage;
        self.report(|progress| {
            (progress.stage, progress.to_embed) = (stage, to_embed);
            progress.embedding_error = embedding_error;
        });
        if was == Stage::Starting || (was, stage) == (Stage::Embedding, Stage::Idle) {
            tracing::info!("knowledge: {}", *self.progress.borrow());
        }
    }

    fn report(&mut self, change: impl FnOnce(&mut Progress)) {
        self.progress.send_modify(change);
        if self.logged.elapsed() > LOG_INTERVAL {
            self.logged = Instant::now();
            tracing::info!("knowledge: {}", *self.progress.borrow());
        }
    }

    fn synchronize(&mut self) {
        self.logged = Instant::now();
        let found = survey(&self.stacks.roots, |folder| self.watch.add(folder));
        let mut analyzer = Analyzer::default();

        let present: HashSet<_> =
            found.files.iter().map(|file| (file.root, &file.source)).collect();
        let gone = self.known.extract_if(|(root, source), _| !present.contains(&(*root, source)));
        for ((root, _), known) in gone.collect::<Vec<_>>() {
            self.replace(root, known.document, None, &mut analyzer);
        }
        let is_stale = |file: &&Found| {
            let known = self.known.get(&(file.root, file.source.clone()));
            known.is_none_or(|known| known.stamp != file.stamp)
        };
        let stale: Vec<_> = found.files.iter().filter(is_stale).collect();
        let count = found.files.len();
        self.report(|progress| {
            (progress.files, progress.files_done) = (count, count - stale.len())
        });
        self.read(&stale, &mut analyzer);
        if self.progress.is_closed() {
            return;
        }

        self.cache.retain(found.files.iter().map(|file| file.path.as_path()));
        self.embedding.iter_mut().for_each(Embedding::forget_replaced);
        self.warn(found.warnings);
    }

    fn read(&mut self, files: &[&Found], analyzer: &mut Analyzer) {
        let cache = self.cache.clone();
        let (mut unsaved, mut saved) = (Vec::new(), Instant::now());
        thread::scope(|scope| {
            for (file, reading) in files.iter().zip(reading::read(scope, files, &cache)) {
                let fresh = reading.as_ref().ok().filter(|reading| !reading.is_cached);
                unsaved.extend(fresh.map(|it| (it.analyzed.document.clone(), file.stamp.as_str())));
                self.update(file, reading.map(|reading| reading.analyzed), analyzer);
                self.report(|progress| progress.files_done += 1);
                if self.progress.is_closed() {
                    break;
                }
                if !unsaved.is_empty() && saved.elapsed() > SAVE_INTERVAL {
                    cache.store_contents(&std::mem::take(&mut unsaved));
                    saved = Instant::now();
                }
            }
        });
        cache.store_contents(&unsaved);
    }

    fn update(&mut self, file: &Found, read: Result<Analyzed, String>, analyzer: &mut Analyzer) {
        let problem = match &read {
            Ok(new) => new.document.content.flaw.clone(),
            Err(problem) => Some(problem.clone()),
        };
        let new = read.ok().filter(|new| !new.document.content.spans.is_empty());
        let document = new.as_ref().map(|new| new.document.clone());
        let known = Known { stamp: file.stamp.clone(), document, problem };
        let old = self.known.insert((file.root, file.source.clone()), known);
        self.replace(file.root, old.and_then(|known| known.document), new, analyzer);
    }

    /// A search sees the old document or the new one, never both or neither.
    fn replace(
        &mut self,
        root: usize,
        old: Option<Arc<Document>>,
        new: Option<Analyzed>,
        analyzer: &mut Analyzer,
    ) {
        if let (Some(embedding), Some(new)) = (&mut self.embedding, &new) {
            embedding.enqueue(&new.document);
        }
        let (lost, gained) = (usize::from(old.is_some()), usize::from(new.is_some()));
        let old = old.map(|document| Analyzed::new(document, analyzer));
        let mut shelves = self.stacks.shelves.write();
        if let Some(old) = old {
            shelves[root].remove(old);
        }
        if let Some(new) = new {
            shelves[root].add(new);
        }
        let passages = shelves.iter().map(|shelf| shelf.passages as usize).sum();
        drop(shelves);
        self.progress.send_modify(|progress| {
            progress.documents = progress.documents + gained - lost;
            progress.passages = passages;
        });
    }

    /// Logs each warning once, for as long as it holds.
    fn warn(&mut self, mut warnings: Vec<String>) {
        warnings.extend(self.known.iter().filter_map(|((_, source), known)| {
            Some(format!("{source}: {}", known.problem.as_ref()?))
        }));
        warnings.sort();
        self.progress.send_modify(|progress| {
            for warning in warnings.iter().filter(|w| progress.warnings.binary_search(w).is_err()) {
                tracing::warn!("{warning}");
            }
            progress.warnings = warnings;
        });
    }
}
