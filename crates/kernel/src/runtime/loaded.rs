//! Reading a task from its log, and keeping that cheap with checkpoints.

use crate::{
    Batch, TaskId, json,
    ports::{LoadFrom, Store, StoreError},
    task::{Change, History, Task},
};

/// A checkpoint is only a shortcut: one in another layout is passed over for the log.
const LAYOUT: u32 = 1;
const CHECKPOINT_BATCHES: usize = 32;
const CHECKPOINT_BYTES: usize = 1 << 20;
const SHORT_LOG_BYTES: usize = 4 << 10;

pub(crate) struct Loaded {
    pub task: Task,
    /// The size of the last checkpoint, and of the log since.
    base_bytes: usize,
    tail_bytes: usize,
    tail_batches: usize,
}

impl Loaded {
    pub(crate) fn unborn(id: TaskId) -> Self {
        Self { task: Task::unborn(id), base_bytes: 0, tail_bytes: 0, tail_batches: 0 }
    }

    /// The task as it was at `version`, or as it is now if that comes first.
    pub(crate) async fn recent(
        store: &dyn Store,
        id: TaskId,
        version: u64,
    ) -> Result<Self, StoreError> {
        let log = store.load(id, LoadFrom::Checkpoint).await?;
        let mut loaded = Self::unborn(id);
        if let Some(checkpoint) = log.checkpoint {
            let base_bytes = checkpoint.len();
            match restore(checkpoint) {
                Some(task) if task.version <= version => {
                    loaded = Self { task, base_bytes, ..loaded }
                }
                _ => return Self::whole(store, id, version).await,
            }
        }
        loaded.fold(&log.batches, version)?;
        let task = &mut loaded.task;
        if task.missed_archive() || task.turn.is_some() && !task.memory.history.is_readable() {
            return Self::whole(store, id, version).await;
        }
        Ok(loaded)
    }

    /// The same, with nothing left in the archive.
    pub(crate) async fn whole(
        store: &dyn Store,
        id: TaskId,
        version: u64,
    ) -> Result<Self, StoreError> {
        let mut loaded = Self::unborn(id);
        loaded.fold(&store.load(id, LoadFrom::After(0)).await?.batches, version)?;
        Ok(loaded)
    }

    /// Applies the log's next batch, and returns what that changed.
    pub(crate) async fn follow(
        &mut self,
        store: &dyn Store,
        bytes: &[u8],
    ) -> Result<Vec<Change>, StoreError> {
        let (version, mut changes) = (self.task.version, Vec::new());
        self.apply(bytes, &mut changes)?;
        if self.task.missed_archive() {
            changes.clear();
            *self = Self::whole(store, self.task.id, version).await?;
            self.apply(bytes, &mut changes)?;
        }
        Ok(changes)
    }

    fn apply(&mut self, bytes: &[u8], changes: &mut Vec<Change>) -> Result<(), StoreError> {
        self.task.apply_batch(&decode(self.task.id, bytes)?, changes);
        self.count(bytes.len());
        Ok(())
    }

    /// Notes a batch whose events have been applied, and returns a checkpoint if one is due.
    /// The tail must be a fair share of the last one, so their total cost stays linear.
    pub(crate) fn seal(&mut self, batch_bytes: usize) -> Option<Vec<u8>> {
        self.task.version += 1;
        self.count(batch_bytes);
        let is_long =
            self.tail_batches >= CHECKPOINT_BATCHES || self.tail_bytes >= CHECKPOINT_BYTES;
        if !(is_long && self.tail_bytes >= self.base_bytes / 8 && self.task.turn.is_none()) {
            return None;
        }
        self.task.archive();
        let checkpoint = save(&self.task);
        (self.base_bytes, self.tail_bytes, self.tail_batches) = (checkpoint.len(), 0, 0);
        Some(checkpoint)
    }

    /// Whether reading it again costs little. Most tasks are short, and are never opened again.
    pub(crate) fn is_short(&self) -> bool {
        self.base_bytes + self.tail_bytes < SHORT_LOG_BYTES
    }

    /// About what it takes in memory.
    pub(crate) fn weight(&self) -> u64 {
        (size_of::<Self>() + 2_048 + self.base_bytes + self.tail_bytes) as u64
    }

    fn fold(&mut self, batches: &[Vec<u8>], version: u64) -> Result<(), StoreError> {
        let mut unseen = Vec::new();
        for bytes in batches {
            if self.task.version < version {
                self.apply(bytes, &mut unseen)?;
                unseen.clear();
            }
        }
        Ok(())
    }

    fn count(&mut self, batch_bytes: usize) {
        self.tail_bytes += batch_bytes;
        self.tail_batches += 1;
    }
}

/// Two lines of JSON, so that opening the task need not even scan the second: the model's history.
fn save(task: &Task) -> Vec<u8> {
    [json::encode(&(LAYOUT, task)), json::encode(&task.memory.history.items())].join(&b'\n')
}

fn restore(mut checkpoint: Vec<u8>) -> Option<Task> {
    let end = memchr::memchr(b'\n', &checkpoint)?;
    let (LAYOUT, mut task) = json::decode::<(u32, Task)>(&checkpoint[..end]).ok()? else {
        return None;
    };
    checkpoint.drain(..end);
    task.memory.history = History::unparsed(checkpoint);
    Some(task)
}

pub(super) fn decode(id: TaskId, bytes: &[u8]) -> Result<Batch, StoreError> {
    json::decode(bytes).map_err(|error| StoreError(format!("task {id} cannot be read: {error}")))
}
