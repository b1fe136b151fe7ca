//! Gives passages their vectors, a batch at a time, from the cache or else from the embedder.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use kernel::ports::Embedder;
use tokio::runtime::Handle;

use crate::{cache::Cache, document::Document, ranking::unit};

const BATCH: usize = 32;
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

pub(crate) struct Embedding {
    embedder: Arc<dyn Embedder>,
    runtime: Handle,
    /// A document that has been replaced drops out by itself.
    queue: VecDeque<(Weak<Document>, usize)>,
    setback: Option<Setback>,
}

struct Setback {
    error: String,
    pause: Duration,
    until: Instant,
}

struct Job {
    document: Arc<Document>,
    index: usize,
    text: String,
}

impl Embedding {
    pub(crate) fn new(embedder: Arc<dyn Embedder>, runtime: Handle) -> Self {
        Self { embedder, runtime, queue: VecDeque::new(), setback: None }
    }

    pub(crate) fn enqueue(&mut self, document: &Arc<Document>) {
        self.queue
            .extend((0..document.vectors.len()).map(|index| (Arc::downgrade(document), index)));
    }

    pub(crate) fn forget_replaced(&mut self) {
        self.queue.retain(|(document, _)| document.strong_count() > 0);
    }

    pub(crate) fn backlog(&self) -> usize {
        self.queue.len()
    }

    pub(crate) fn error(&self) -> Option<&String> {
        self.setback.as_ref().map(|setback| &setback.error).filter(|_| !self.queue.is_empty())
    }

    /// How long until the next batch is due; `None` when there is no work.
    pub(crate) fn due_in(&self) -> Option<Duration> {
        let wait = self.setback.as_ref().map(|s| s.until.saturating_duration_since(Instant::now()));
        (!self.queue.is_empty()).then(|| wait.unwrap_or_default())
    }

    pub(crate) fn step(&mut self, cache: &Cache) {
        let jobs = self.next_batch(cache);
        if jobs.is_empty() {
            return;
        }
        match self.embed(jobs.iter().map(|job| job.text.clone()).collect()) {
            Ok(vectors) => {
                self.setback = None;
                let done = jobs.iter().zip(vectors).map(|(job, vector)| {
                    let vector = job.document.vectors[job.index].get_or_init(|| unit(&vector));
                    (job.document.path.as_path(), job.text.as_str(), &**vector)
                });
                cache.store_vectors(self.embedder.identity(), done.collect::<Vec<_>>().into_iter());
            }
            Err(error) => {
                if self.setback.is_none() {
                    tracing::warn!("passages are found by their words alone for now: {error}");
                }
                let pause =
                    self.setback.take().map_or(FIRST_PAUSE, |s| (s.pause * 2).min(LONGEST_PAUSE));
                self.setback = Some(Setback { error, pause, until: Instant::now() + pause });
                // To the back, so that one text that the embedder refuses holds up no others.
                self.queue
                    .extend(jobs.iter().map(|job| (Arc::downgrade(&job.document), job.index)));
            }
        }
    }

    fn next_batch(&mut self, cache: &Cache) -> Vec<Job> {
        let mut jobs = Vec::new();
        while jobs.len() < BATCH
            && let Some((document, index)) = self.queue.pop_front()
        {
            let Some(document) = document.upgrade() else { continue };
            let text = document.content.in_context(index);
            match cache.vector(self.embedder.identity(), &document.path, &text) {
                Some(vector) => drop(document.vectors[index].set(vector)),
                None => jobs.push(Job { document, index, text }),
            }
        }
        jobs
    }

    fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>, String> {
        let (embedder, count) = (self.embedder.clone(), texts.len());
        // As a task, the work ends cleanly when the runtime shuts down under this thread.
        let task = self.runtime.spawn(async move { embedder.embed(&texts).await });
        match futures::executor::block_on(task).map_err(|error| error.to_string())? {
            Ok(vectors) if vectors.len() == count => Ok(vectors),
            Ok(vectors) => {
                Err(format!("the embedder gave {} vectors for {count} texts", vectors.len()))
            }
            Err(error) => Err(error.0),
        }
    }
}
