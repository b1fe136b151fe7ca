//! The one thread that writes. All that waits for it shares a transaction, and so one fsync.

use std::sync::{Arc, mpsc};

use kernel::ports::StoreError;
use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::{Notify, oneshot};

use super::{group::Group, unavailable};

const MAX_GROUP: usize = 1_024;

/// Does its part of a transaction, and returns what tells its caller how the transaction ended.
type Job = Box<dyn FnOnce(&mut Group) -> Done + Send>;
type Done = Box<dyn FnOnce(Result<(), StoreError>)>;

pub(super) struct Writer {
    jobs: mpsc::Sender<Job>,
    pub webhooks_changed: Arc<Notify>,
}

impl Writer {
    pub(super) fn start(mut connection: Connection) -> std::io::Result<Self> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let webhooks_changed = Arc::new(Notify::new());
        let changed = webhooks_changed.clone();
        std::thread::Builder::new().name("store".into()).spawn(move || {
            while let Ok(first) = jobs.recv() {
                // Jobs that arrive while the group is being written join it too.
                write_group(
                    &mut connection,
                    std::iter::once(first).chain(jobs.try_iter()).take(MAX_GROUP),
                    &changed,
                );
            }
        })?;
        Ok(Self { jobs: sender, webhooks_changed })
    }

    /// Runs `work` in a transaction, and resolves once that is on disk.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Group) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (sender, outcome) = oneshot::channel();
        let job: Job = Box::new(move |group| {
            let result =
                group.failure.clone().map_or_else(|| work(group).map_err(unavailable), Err);
            group.failure = result.as_ref().err().cloned();
            Box::new(move |committed| drop(sender.send(committed.and(result))))
        });
        let _ = self.jobs.send(job);
        outcome.await.unwrap_or_else(|_| Err(StoreError("its writer has stopped".into())))
    }
}

fn write_group(
    connection: &mut Connection,
    jobs: impl Iterator<Item = Job>,
    webhooks_changed: &Notify,
) {
    let mut group = Group::new(connection);
    let transaction =
        rusqlite::Transaction::new_unchecked(connection, TransactionBehavior::Immediate)
            .map_err(unavailable);
    group.failure = transaction.as_ref().err().cloned();
    let done: Vec<Done> = jobs.map(|job| job(&mut group)).collect();
    let committed = match group.failure.take() {
        Some(failure) => {
            drop(transaction);
            Err(failure)
        }
        None => {
            transaction.and_then(|it| group.flush().and_then(|()| it.commit()).map_err(unavailable))
        }
    };
    if group.wakes_webhooks {
        webhooks_changed.notify_one();
    }
    for tell in done {
        tell(committed.clone());
    }
}

#[cfg(test)]
mod tests {
    use kernel::{
        State, TaskId,
        ports::{AppendError, Commit, Listing, LoadFrom, Store, StoreError},
    };

    use crate::Sqlite;

    /// A limit on pages fails a write as a full disk does. Only the writer's connection can set it.
    #[tokio::test]
    async fn a_full_disk_is_named_and_loses_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("harness.db");
        let (store, task) = (Sqlite::open(&path).unwrap(), TaskId::generate());
        let leave_room = |pages: u32| {
            store.writer.write(move |group| group.sql.pragma_update(None, "max_page_count", pages))
        };
        let batch = |version| vec![version as u8; 10_000];
        let append = |version| {
            let (context, updated, details) = ("c".into(), Default::default(), Default::default());
            store.append(Commit {
                task,
                version,
                batch: batch(version),
                listing: Some(Listing { task, context, state: State::Working, updated, details }),
                owner: None,
                wake_at: None,
                checkpoint: None,
                message: None,
                spend: None,
            })
        };

        leave_room(50).await.unwrap();
        let mut next = 1;
        while next < 100 && append(next).await.is_ok() {
            next += 1;
        }
        let full = AppendError::Store(StoreError("database or disk is full".into()));
        assert_eq!(append(next).await, Err(full));
        assert_eq!(store.version(task).await, Ok(next - 1));
        leave_room(1_000).await.unwrap();
        append(next).await.unwrap();

        let log = Sqlite::open(&path).unwrap().load(task, LoadFrom::After(0)).await.unwrap();
        assert!(next > 1 && log.batches.into_iter().eq((1..=next).map(batch)));
    }
}
