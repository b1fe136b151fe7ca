//! The one thread that writes. All that waits for it shares a transaction, and so one fsync.

use std::{
    collections::HashMap,
    sync::{Arc, mpsc},
};

use kernel::{
    ParticipantId, TaskId,
    ports::{AppendError, Commit, Listing, StoreError},
};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use tokio::sync::{Notify, oneshot};

use super::{reads, unavailable};
use crate::columns::{day_code, state_code, token_count};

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
    let mut group = Group {
        sql: connection,
        failure: None,
        wakes_webhooks: false,
        counts: HashMap::new(),
        spends: HashMap::new(),
    };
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

/// A transaction in the making. One error fails all of it.
pub(super) struct Group<'a> {
    pub sql: &'a Connection,
    failure: Option<StoreError>,
    pub wakes_webhooks: bool,
    /// Counters are added up here and written once.
    counts: HashMap<(ParticipantId, i16), i64>,
    spends: HashMap<(i32, ParticipantId), i64>,
}

impl Group<'_> {
    /// A commit that is refused has written nothing.
    pub(super) fn append(&mut self, commit: &Commit) -> rusqlite::Result<Result<(), AppendError>> {
        let id = commit.task.0.as_bytes();
        if let Some((sender, message)) = &commit.message
            && let Some(task) = reads::find_message(self.sql, sender, message)?
        {
            return Ok(Err(AppendError::Duplicate(task)));
        }
        let stored = self
            .sql
            .prepare_cached("SELECT version, state, updated, hooked FROM tasks WHERE id = ?")?
            .query_row([id], |row| <(i64, i16, i64, bool)>::try_from(row))
            .optional()?;
        let version = commit.version.cast_signed();
        if stored.map_or(0, |(version, ..)| version) + 1 != version {
            return Ok(Err(AppendError::Conflict));
        }

        self.run("INSERT INTO batches VALUES (?, ?, ?)", params![id, version, commit.batch])?;
        let wake_at = commit.wake_at.map(|at| at.as_microsecond());
        match &commit.listing {
            Some(listing) => {
                let details = serde_json::to_string(&listing.details)
                    .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
                let (state, updated) =
                    (state_code(listing.state), listing.updated.as_microsecond());
                self.run(
                    "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0) ON CONFLICT DO UPDATE
                     SET version = ?2, state = ?4, updated = ?5, wake_at = ?6, details = ?7",
                    params![
                        id,
                        version,
                        listing.context.as_str(),
                        state,
                        updated,
                        wake_at,
                        details
                    ],
                )?;
                if let Some((_, state, updated, _)) = stored {
                    self.unlist(listing, state, updated)?;
                }
                for participant in &listing.details.participants {
                    self.run(
                        "INSERT INTO members VALUES (?, ?, ?, ?)",
                        params![participant.id.as_str(), state, updated, id],
                    )?;
                    *self.counts.entry((participant.id.clone(), state)).or_default() += 1;
                }
            }
            None => {
                self.run(
                    "UPDATE tasks SET version = ?, wake_at = ? WHERE id = ?",
                    params![version, wake_at, id],
                )?;
            }
        }
        if stored.is_some_and(|(.., is_hooked)| is_hooked) {
            let sql =
                "UPDATE webhooks SET behind = 1 WHERE task = ? AND NOT behind AND delivered < ?";
            self.wakes_webhooks |= self.run(sql, params![id, version])? > 0;
        }
        if let Some(checkpoint) = &commit.checkpoint {
            self.run(
                "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)",
                params![id, version, checkpoint],
            )?;
        }
        if let Some((sender, message)) = &commit.message {
            self.run(
                "INSERT INTO messages VALUES (?, ?, ?)",
                params![sender.as_str(), message.as_str(), id],
            )?;
        }
        if let Some(spend) = &commit.spend {
            for payer in [spend.payer.clone(), "".into()] {
                let total = self.spends.entry((day_code(spend.day), payer)).or_default();
                *total += token_count(spend.tokens);
            }
        }
        Ok(Ok(()))
    }

    pub(super) fn purge(&mut self, task: TaskId, version: u64) -> rusqlite::Result<bool> {
        if version == 0 || reads::version(self.sql, task)? != version {
            return Ok(false);
        }
        let listing = reads::listing(self.sql, task)?;
        self.unlist(&listing, state_code(listing.state), listing.updated.as_microsecond())?;
        // What is purged must not linger in free pages.
        self.sql.pragma_update(None, "secure_delete", true)?;
        for sql in [
            "DELETE FROM tasks WHERE id = ?",
            "DELETE FROM batches WHERE task = ?",
            "DELETE FROM checkpoints WHERE task = ?",
            "DELETE FROM messages WHERE task = ?",
            "DELETE FROM webhooks WHERE task = ?",
        ] {
            self.run(sql, params![task.0.as_bytes()])?;
        }
        self.sql.pragma_update(None, "secure_delete", false)?;
        Ok(true)
    }

    pub(super) fn run(
        &self,
        sql: &str,
        values: &[&dyn rusqlite::ToSql],
    ) -> rusqlite::Result<usize> {
        self.sql.prepare_cached(sql)?.execute(values)
    }

    /// Nobody ever leaves a task, so its participants now include all who had it listed.
    fn unlist(&mut self, listing: &Listing, state: i16, updated: i64) -> rusqlite::Result<()> {
        for participant in &listing.details.participants {
            let removed = self.run(
                "DELETE FROM members WHERE (participant, state, updated, task) = (?, ?, ?, ?)",
                params![participant.id.as_str(), state, updated, listing.task.0.as_bytes()],
            )?;
            *self.counts.entry((participant.id.clone(), state)).or_default() -= removed as i64;
        }
        Ok(())
    }

    fn flush(&self) -> rusqlite::Result<()> {
        for ((participant, state), change) in self.counts.iter().filter(|(_, change)| **change != 0)
        {
            self.run(
                "INSERT INTO member_counts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET tasks = tasks + ?3",
                params![participant.as_str(), state, change],
            )?;
        }
        for ((day, payer), tokens) in &self.spends {
            self.run(
                "INSERT INTO spends VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET tokens = tokens + ?3",
                params![day, payer.as_str(), tokens],
            )?;
        }
        Ok(())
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
