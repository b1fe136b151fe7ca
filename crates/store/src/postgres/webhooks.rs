//! Webhooks. Whoever decides whether one is behind holds its task's row, as an append does.

use async_trait::async_trait;
use jiff::Timestamp;
use kernel::{
    ParticipantId, TaskId,
    ports::{Leased, StoreError, Webhook, Webhooks},
};
use tokio_postgres::Row;

use super::{Postgres, pool::Failure, text, timestamp};

#[async_trait]
impl Webhooks for Postgres {
    async fn put_webhook(&self, it: Webhook) -> Result<(), StoreError> {
        let sql = "INSERT INTO webhooks
            SELECT id, $2, $3, $4, $5, $6, 0, version > $5 FROM tasks WHERE id = $1 FOR SHARE
            ON CONFLICT (task, owner, id) DO UPDATE
            SET config = $4, delivered = $5, failures = $6, held_until = 0, behind = excluded.behind";
        let (owner, id) = (it.owner.as_str().as_bytes(), it.id.as_bytes());
        let (delivered, failures) = (it.delivered.cast_signed(), i64::from(it.failures));
        self.pool.query(sql, &[&it.task.0, &owner, &id, &it.config, &delivered, &failures]).await?;
        self.webhooks_changed.notify_one();
        Ok(())
    }

    async fn webhooks(&self, task: TaskId) -> Result<Vec<Webhook>, StoreError> {
        let sql = "SELECT * FROM webhooks WHERE task = $1 ORDER BY owner, id";
        Ok(self.pool.query(sql, &[&task.0]).await?.iter().map(webhook).collect::<Result<_, _>>()?)
    }

    async fn remove_webhook(
        &self,
        task: TaskId,
        owner: &ParticipantId,
        id: &str,
    ) -> Result<bool, StoreError> {
        let sql = "DELETE FROM webhooks WHERE (task, owner, id) = ($1, $2, $3) RETURNING true";
        let (owner, id) = (owner.as_str().as_bytes(), id.as_bytes());
        Ok(!self.pool.query(sql, &[&task.0, &owner, &id]).await?.is_empty())
    }

    async fn lease_webhooks(
        &self,
        now: Timestamp,
        until: Timestamp,
        limit: usize,
    ) -> Result<Leased, StoreError> {
        let lease = "WITH free AS MATERIALIZED (
                SELECT task, owner, id FROM webhooks WHERE behind AND held_until <= $1
                ORDER BY held_until LIMIT $3 FOR UPDATE SKIP LOCKED)
            UPDATE webhooks w SET held_until = $2 FROM free
            WHERE (w.task, w.owner, w.id) = (free.task, free.owner, free.id) RETURNING w.*";
        let (now, limit) = (now.as_microsecond(), i64::try_from(limit).unwrap_or(i64::MAX));
        let rows = self.pool.query(lease, &[&now, &until.as_microsecond(), &limit]).await?;
        let next = "SELECT min(held_until) FROM webhooks WHERE behind AND held_until > $1";
        Ok(Leased {
            webhooks: rows.iter().map(webhook).collect::<Result<_, _>>()?,
            next: self.pool.value(next, &[&now]).await?.map(timestamp).transpose()?,
        })
    }

    async fn settle_webhook(&self, it: &Webhook, not_before: Timestamp) -> Result<(), StoreError> {
        let sql = "WITH task AS MATERIALIZED (SELECT version FROM tasks WHERE id = $1 FOR SHARE)
            UPDATE webhooks w SET delivered = greatest(delivered, $4), failures = $5,
                held_until = $6, behind = version > greatest(delivered, $4)
            FROM task WHERE (w.task, owner, id) = ($1, $2, $3) RETURNING behind";
        let (owner, id) = (it.owner.as_str().as_bytes(), it.id.as_bytes());
        let (delivered, failures) = (it.delivered.cast_signed(), i64::from(it.failures));
        let until = not_before.as_microsecond();
        let is_behind =
            self.pool.value(sql, &[&it.task.0, &owner, &id, &delivered, &failures, &until]).await?;
        if is_behind == Some(true) {
            self.webhooks_changed.notify_one();
        }
        Ok(())
    }

    async fn webhooks_changed(&self) {
        self.webhooks_changed.notified().await;
    }
}

fn webhook(row: &Row) -> Result<Webhook, Failure> {
    Ok(Webhook {
        task: TaskId(row.try_get(0)?),
        owner: text(row, 1)?.into(),
        id: text(row, 2)?.into(),
        config: row.try_get(3)?,
        delivered: row.try_get::<_, i64>(4)?.cast_unsigned(),
        failures: row.try_get::<_, i64>(5)?.try_into().unwrap_or(u32::MAX),
    })
}
