//! What commits and purges write, within the transaction that they share.

use std::collections::HashMap;

use kernel::{
    ParticipantId, TaskId,
    ports::{AppendError, Commit, Listing, StoreError},
};
use rusqlite::{Connection, OptionalExtension, params};

use super::reads;
use crate::columns::{day_code, state_code, token_count};

/// A transaction in the making. One error fails all of it.
pub(super) struct Group<'a> {
    pub sql: &'a Connection,
    pub failure: Option<StoreError>,
    pub wakes_webhooks: bool,
    /// Counters are added up here and written once.
    counts: HashMap<(ParticipantId, i16), i64>,
    spends: HashMap<(i32, ParticipantId), i64>,
}

/// A task's row before a commit.
struct Stored {
    version: i64,
    last_batch: i64,
    state: i16,
    updated: i64,
    is_hooked: bool,
}

impl<'a> Group<'a> {
    pub(super) fn new(sql: &'a Connection) -> Self {
        let (counts, spends) = Default::default();
        Self { sql, failure: None, wakes_webhooks: false, counts, spends }
    }

    /// `details` is the JSON of its listing's. A commit that is refused has written nothing.
    pub(super) fn append(
        &mut self,
        commit: &Commit,
        details: Option<&str>,
    ) -> rusqlite::Result<Result<(), AppendError>> {
        let (id, version) = (commit.task.0.as_bytes(), commit.version.cast_signed());
        let stored = self.stored(commit.task)?;
        let message = commit.message.as_ref();
        let is_logged = stored.as_ref().map_or(0, |it| it.version) + 1 == version
            && self.run(
                "INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                params![
                    id,
                    stored.as_ref().map(|it| it.last_batch),
                    message.map(|(sender, _)| sender.as_str()),
                    message.map(|(_, id)| id.as_str()),
                    commit.batch
                ],
            )? > 0;
        if !is_logged {
            let holder = message.map(|(sender, id)| reads::find_message(self.sql, sender, id));
            let holder = holder.transpose()?.flatten();
            return Ok(Err(holder.map_or(AppendError::Conflict, AppendError::Duplicate)));
        }

        let batch = self.sql.last_insert_rowid();
        let wake_at = commit.wake_at.map(|at| at.as_microsecond());
        let listing = commit.listing.as_ref();
        let state = listing.map(|it| state_code(it.state));
        let updated = listing.map(|it| it.updated.as_microsecond());
        let context = listing.map(|it| it.context.as_str());
        let row = params![id, version, batch, context, state, updated, wake_at, details];
        self.run(
            match stored {
                None => "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0)",
                Some(_) => {
                    "UPDATE tasks SET version = ?2, last_batch = ?3, state = coalesce(?5, state),
                         updated = coalesce(?6, updated), wake_at = ?7, details = coalesce(?8, details)
                     WHERE id = ?1"
                }
            },
            row,
        )?;
        if let Some(listing) = listing {
            stored.iter().try_for_each(|stored| self.unlist(listing, stored))?;
            self.list(listing)?;
        }
        if stored.is_some_and(|it| it.is_hooked) {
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
        if let Some(spend) = &commit.spend {
            for payer in [spend.payer.clone(), "".into()] {
                let total = self.spends.entry((day_code(spend.day), payer)).or_default();
                *total += token_count(spend.tokens);
            }
        }
        Ok(Ok(()))
    }

    pub(super) fn purge(&mut self, task: TaskId, version: u64) -> rusqlite::Result<bool> {
        let stored = self.stored(task)?.filter(|it| it.version.cast_unsigned() == version);
        let Some(stored) = stored else { return Ok(false) };
        self.unlist(&reads::listing(self.sql, task)?, &stored)?;
        // What is purged must not linger in free pages.
        self.sql.pragma_update(None, "secure_delete", true)?;
        for sql in [
            "WITH RECURSIVE log (batch) AS (SELECT last_batch FROM tasks WHERE id = ?
                 UNION ALL SELECT previous FROM batches JOIN log ON id = batch)
             DELETE FROM batches WHERE id IN log",
            "DELETE FROM tasks WHERE id = ?",
            "DELETE FROM checkpoints WHERE task = ?",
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

    fn stored(&self, task: TaskId) -> rusqlite::Result<Option<Stored>> {
        let sql = "SELECT version, last_batch, state, updated, hooked FROM tasks WHERE id = ?";
        let stored = self.sql.prepare_cached(sql)?.query_row([task.0.as_bytes()], |row| {
            let (version, last_batch, state, updated, is_hooked) = row.try_into()?;
            Ok(Stored { version, last_batch, state, updated, is_hooked })
        });
        stored.optional()
    }

    fn list(&mut self, listing: &Listing) -> rusqlite::Result<()> {
        let (state, updated) = (state_code(listing.state), listing.updated.as_microsecond());
        for participant in &listing.details.participants {
            self.run(
                "INSERT INTO members VALUES (?, ?, ?, ?)",
                params![participant.id.as_str(), state, updated, listing.task.0.as_bytes()],
            )?;
            *self.counts.entry((participant.id.clone(), state)).or_default() += 1;
        }
        Ok(())
    }

    /// Nobody ever leaves a task, so its participants now include all who had it listed.
    fn unlist(&mut self, listing: &Listing, stored: &Stored) -> rusqlite::Result<()> {
        let Stored { state, updated, .. } = *stored;
        for participant in &listing.details.participants {
            let removed = self.run(
                "DELETE FROM members WHERE (participant, state, updated, task) = (?, ?, ?, ?)",
                params![participant.id.as_str(), state, updated, listing.task.0.as_bytes()],
            )?;
            *self.counts.entry((participant.id.clone(), state)).or_default() -= removed as i64;
        }
        Ok(())
    }

    pub(super) fn flush(&self) -> rusqlite::Result<()> {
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
