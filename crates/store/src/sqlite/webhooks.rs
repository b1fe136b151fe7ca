//! Webhooks. Each records whether it is behind, so finding work never reads those that are not.

use async_trait::async_trait;
use jiff::Timestamp;
use kernel::{
    ParticipantId, TaskId,
    ports::{Leased, StoreError, Webhook, Webhooks},
};
use rusqlite::{Row, params};

use super::{
    Sqlite,
    reads::{self, task_id, timestamp},
};

#[async_trait]
impl Webhooks for Sqlite {
    async fn put_webhook(&self, it: Webhook) -> Result<(), StoreError> {
        self.writer
            .write(move |group| {
                let task = it.task.0.as_bytes();
                group.run("UPDATE tasks SET hooked = 1 WHERE id = ?", params![task])?;
                group.run(
                    "INSERT OR REPLACE INTO webhooks
                     SELECT id, ?2, ?3, ?4, ?5, ?6, 0, version > ?5 FROM tasks WHERE id = ?1",
                    params![
                        task,
                        it.owner.as_str(),
                        it.id,
                        it.config,
                        it.delivered.cast_signed(),
                        it.failures
                    ],
                )?;
                group.wakes_webhooks = true;
                Ok(())
            })
            .await
    }

    async fn webhooks(&self, task: TaskId) -> Result<Vec<Webhook>, StoreError> {
        self.readers.look_up(|sql| {
            let mut statement =
                sql.prepare_cached("SELECT * FROM webhooks WHERE task = ? ORDER BY owner, id")?;
            statement.query_map([task.0.as_bytes()], webhook)?.collect()
        })
    }

    async fn remove_webhook(
        &self,
        task: TaskId,
        owner: &ParticipantId,
        id: &str,
    ) -> Result<bool, StoreError> {
        let (owner, id) = (owner.clone(), id.to_owned());
        let removed = self.writer.write(move |group| {
            group.run(
                "DELETE FROM webhooks WHERE (task, owner, id) = (?, ?, ?)",
                params![task.0.as_bytes(), owner.as_str(), id],
            )
        });
        Ok(removed.await? > 0)
    }

    async fn lease_webhooks(
        &self,
        now: Timestamp,
        until: Timestamp,
        limit: usize,
    ) -> Result<Leased, StoreError> {
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        let (now, until) = (now.as_microsecond(), until.as_microsecond());
        self.writer
            .write(move |group| {
                let mut lease = group.sql.prepare_cached(
                    "UPDATE webhooks SET held_until = ?2 WHERE rowid IN (
                         SELECT rowid FROM webhooks WHERE behind AND held_until <= ?1
                         ORDER BY held_until LIMIT ?3)
                     RETURNING *",
                )?;
                let webhooks =
                    lease.query_map([now, until, limit], webhook)?.collect::<Result<_, _>>()?;
                let mut next = group.sql.prepare_cached(
                    "SELECT min(held_until) FROM webhooks WHERE behind AND held_until > ?",
                )?;
                let next = next.query_row([now], |row| row.get::<_, Option<i64>>(0))?;
                Ok(Leased { webhooks, next: next.map(timestamp).transpose()? })
            })
            .await
    }

    async fn settle_webhook(&self, it: &Webhook, not_before: Timestamp) -> Result<(), StoreError> {
        let it = it.clone();
        self.writer
            .write(move |group| {
                let version = reads::version(group.sql, it.task)?;
                group.wakes_webhooks |= version > it.delivered;
                group.run(
                    "UPDATE webhooks SET delivered = max(delivered, ?4), failures = ?5,
                         held_until = ?6, behind = ?7 > max(delivered, ?4)
                     WHERE (task, owner, id) = (?1, ?2, ?3)",
                    params![
                        it.task.0.as_bytes(),
                        it.owner.as_str(),
                        it.id,
                        it.delivered.cast_signed(),
                        it.failures,
                        not_before.as_microsecond(),
                        version.cast_signed()
                    ],
                )?;
                Ok(())
            })
            .await
    }

    async fn webhooks_changed(&self) {
        self.writer.webhooks_changed.notified().await;
    }
}

fn webhook(row: &Row) -> rusqlite::Result<Webhook> {
    Ok(Webhook {
        task: task_id(row, 0)?,
        owner: row.get_ref(1)?.as_str()?.into(),
        id: row.get(2)?,
        config: row.get(3)?,
        delivered: row.get::<_, i64>(4)?.cast_unsigned(),
        failures: row.get(5)?,
    })
}
