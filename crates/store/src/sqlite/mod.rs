//! The store as one SQLite file, for one server at a time.

mod backup;
mod credentials;
mod group;
mod open;
mod reads;
mod webhooks;
mod writer;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use jiff::{Timestamp, civil::Date};
use kernel::{
    MessageId, NodeId, ParticipantId, TaskId,
    ports::{
        Admission, Allowances, AppendError, Commit, Due, LoadFrom, Log, Page, Query,
        SlidingWindows, Store, StoreError,
    },
};
use parking_lot::Mutex;
use rusqlite::Connection;

pub use self::{
    backup::{BackupError, back_up},
    open::ServerLock,
};
use self::{group::Group, writer::Writer};
use crate::{OpenError, columns::details_json};

const IDLE_READERS: usize = 4;

/// Any number of processes may open the file. The one that runs its tasks holds a [`ServerLock`].
pub struct Sqlite {
    writer: Writer,
    readers: Arc<Readers>,
    key: Vec<u8>,
    node: NodeId,
    windows: SlidingWindows,
}

struct Readers {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let (connection, key) = open::prepare(path)?;
        Ok(Self {
            writer: Writer::start(connection).map_err(|cause| open::failure(path, cause))?,
            readers: Arc::new(Readers { path: path.to_owned(), idle: Mutex::default() }),
            key,
            node: NodeId::generate(),
            windows: SlidingWindows::default(),
        })
    }

    /// Runs queries that may take a while on one view of the database, off the async threads.
    async fn read<T: Send + 'static>(
        &self,
        queries: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let readers = self.readers.clone();
        let read = move || readers.look_up(|sql| queries(&*sql.unchecked_transaction()?));
        tokio::task::spawn_blocking(read).await.map_err(unavailable)?
    }
}

impl Readers {
    /// Runs a query on this thread. Fetching one row costs less than going to another thread.
    fn look_up<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let idle = self.idle.lock().pop();
        let connection = idle.map_or_else(|| open::connect(&self.path), Ok).map_err(unavailable)?;
        let result = query(&connection).map_err(unavailable);
        let mut idle = self.idle.lock();
        if idle.len() < IDLE_READERS {
            idle.push(connection);
        }
        result
    }
}

#[async_trait]
impl Store for Sqlite {
    async fn append(&self, commit: Commit) -> Result<(), AppendError> {
        // The writer's thread is the limit, so it neither writes this JSON nor frees the commit.
        let details = details_json(&commit)?;
        let append = move |group: &mut Group| {
            Ok((group.append(&commit, details.as_deref())?, commit, details))
        };
        self.writer.write(append).await?.0
    }

    async fn load(&self, task: TaskId, from: LoadFrom) -> Result<Log, StoreError> {
        self.read(move |sql| reads::load(sql, task, from)).await
    }

    async fn version(&self, task: TaskId) -> Result<u64, StoreError> {
        self.readers.look_up(|sql| reads::version(sql, task))
    }

    async fn find_message(
        &self,
        sender: &ParticipantId,
        message: &MessageId,
    ) -> Result<Option<TaskId>, StoreError> {
        self.readers.look_up(|sql| reads::find_message(sql, sender, message))
    }

    async fn list(&self, query: &Query) -> Result<Page, StoreError> {
        let query = query.clone();
        self.read(move |sql| reads::list(sql, &query)).await
    }

    async fn due(&self, now: Timestamp) -> Result<Due, StoreError> {
        self.read(move |sql| reads::due(sql, now)).await
    }

    async fn purge(&self, task: TaskId, version: u64) -> Result<bool, StoreError> {
        self.writer.write(move |group| group.purge(task, version)).await
    }

    fn signing_key(&self) -> &[u8] {
        &self.key
    }

    fn node(&self) -> NodeId {
        self.node
    }

    /// Empties the WAL, which the next start would have to read. If this fails, it does.
    async fn leave(&self) {
        let readers = self.readers.clone();
        let empty = |sql: &Connection| sql.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        let _ = tokio::task::spawn_blocking(move || readers.look_up(empty)).await;
    }
}

#[async_trait]
impl Allowances for Sqlite {
    async fn admit(&self, key: &str, limit: u32, now: Timestamp) -> Result<Admission, StoreError> {
        Ok(self.windows.admit(key, limit, now))
    }

    async fn spent(&self, payer: Option<&ParticipantId>, day: Date) -> Result<u64, StoreError> {
        self.readers.look_up(|sql| reads::spent(sql, payer, day))
    }
}

fn unavailable(cause: impl ToString) -> StoreError {
    StoreError(cause.to_string())
}
