//! The store as a PostgreSQL database, which any number of nodes serve together.

mod address;
mod credentials;
mod listings;
mod open;
mod pool;
mod presence;
mod tls;
mod webhooks;
mod writer;

use std::sync::Arc;

use async_trait::async_trait;
use jiff::{Timestamp, civil::Date};
use kernel::{
    Details, MessageId, NodeId, ParticipantId, TaskId,
    ports::{
        Admission, Allowances, AppendError, Cluster, Commit, Due, LoadFrom, Log, Page, Query,
        RATE_WINDOW, Signal, Store, StoreError,
    },
};
use tokio::sync::Notify;
use tokio_postgres::Row;
use uuid::Uuid;

pub use self::address::Address;
use self::{
    pool::{Failure, Pool, cause},
    presence::Presence,
    writer::{Outcome, Writer},
};
use crate::{OpenError, columns::day_code};

/// With the writer's and the presence's, a node holds up to ten connections.
const POOLED_CONNECTIONS: usize = 8;

pub(crate) struct Postgres {
    pool: Pool,
    writer: Writer,
    key: Vec<u8>,
    /// Names this process in notices.
    origin: Uuid,
    /// Only a node has one.
    presence: Option<Presence>,
    webhooks_changed: Arc<Notify>,
}

impl Postgres {
    pub(crate) async fn open(address: &Address, as_node: bool) -> Result<Self, OpenError> {
        let place = address.to_string();
        let failed = |cause| OpenError::Failed { place: place.clone(), cause };
        let tls = address.tls.connector().map_err(|cause| failed(cause.to_string()))?;
        let pool_of = |size| Pool::new(address, &tls, size).map_err(|it| failed(it.cause));
        let (pool, origin) = (pool_of(POOLED_CONNECTIONS)?, Uuid::new_v4());
        let key = open::prepare(&pool, &place).await?;
        let webhooks_changed = Arc::new(Notify::new());
        let writer = Writer::start(pool_of(1)?, origin, webhooks_changed.clone());
        let mut presence = None;
        if as_node {
            let started = Presence::start(address.clone(), tls, origin, webhooks_changed.clone());
            presence = Some(started.await.map_err(|it| failed(it.cause))?);
        }
        Ok(Self { pool, writer, key, origin, presence, webhooks_changed })
    }
}

#[async_trait]
impl Store for Postgres {
    async fn append(&self, commit: Commit) -> Result<(), AppendError> {
        let author = self.presence.as_ref().map(Presence::node);
        if let Outcome::Judged(verdict) = self.writer.append(commit, author).await? {
            return verdict;
        }
        if let Some((presence, former)) = self.presence.as_ref().zip(author) {
            presence.replace(former).await?;
        }
        Err(AppendError::Conflict)
    }

    async fn load(&self, task: TaskId, from: LoadFrom) -> Result<Log, StoreError> {
        let (from_checkpoint, after) = match from {
            LoadFrom::Checkpoint => (true, 0),
            LoadFrom::After(version) => (false, version.cast_signed()),
        };
        let sql = "WITH base AS (SELECT version, body FROM checkpoints WHERE task = $1 AND $2)
            SELECT true, body, version FROM base
            UNION ALL SELECT false, body, version FROM batches
            WHERE task = $1 AND version > coalesce((SELECT version FROM base), $3) ORDER BY version";
        let mut log = Log::default();
        for row in self.pool.query(sql, &[&task.0, &from_checkpoint, &after]).await? {
            let body = row.try_get(1).map_err(Failure::from)?;
            match row.try_get(0).map_err(Failure::from)? {
                true => log.checkpoint = Some(body),
                false => log.batches.push(body),
            }
        }
        Ok(log)
    }

    async fn version(&self, task: TaskId) -> Result<u64, StoreError> {
        let version =
            self.pool.value("SELECT version FROM tasks WHERE id = $1", &[&task.0]).await?;
        Ok(version.map_or(0, i64::cast_unsigned))
    }

    async fn find_message(
        &self,
        sender: &ParticipantId,
        message: &MessageId,
    ) -> Result<Option<TaskId>, StoreError> {
        let sql = "SELECT task FROM messages WHERE (sender, id) = ($1, $2)";
        let (sender, id) = (sender.as_str().as_bytes(), message.as_str().as_bytes());
        Ok(self.pool.value(sql, &[&sender, &id]).await?.map(TaskId))
    }

    async fn list(&self, query: &Query) -> Result<Page, StoreError> {
        Ok(listings::list(&self.pool, query).await?)
    }

    async fn due(&self, now: Timestamp) -> Result<Due, StoreError> {
        let sql = "SELECT ARRAY(SELECT id FROM tasks WHERE wake_at <= $1 AND (owner IS NULL
                OR owner <> ALL (ARRAY(SELECT id FROM nodes WHERE id <> $2)))),
            (SELECT min(wake_at) FROM tasks WHERE wake_at > $1)";
        let read = |row: &Row| {
            Ok(Due {
                tasks: row.try_get::<_, Vec<_>>(0)?.into_iter().map(TaskId).collect(),
                next: row.try_get::<_, Option<_>>(1)?.map(timestamp).transpose()?,
            })
        };
        let due = self.pool.first(sql, &[&now.as_microsecond(), &self.node().0], read).await?;
        Ok(due.unwrap_or_default())
    }

    async fn purge(&self, task: TaskId, version: u64) -> Result<bool, StoreError> {
        let (sql, version) =
            ("SELECT details FROM tasks WHERE (id, version) = ($1, $2)", version.cast_signed());
        let details =
            self.pool.first(sql, &[&task.0, &version], |row| listings::details(row, 0)).await?;
        let Some(details) = details else { return Ok(false) };
        let sql = "SELECT purge($1, $2, $3, $4)";
        let is_purged = self
            .pool
            .value(sql, &[&self.origin, &task.0, &version, &participants(&details)])
            .await?;
        Ok(is_purged == Some(true))
    }

    fn signing_key(&self) -> &[u8] {
        &self.key
    }

    fn node(&self) -> NodeId {
        self.presence.as_ref().map_or(NodeId(self.origin), Presence::node)
    }

    async fn is_alive(&self, node: NodeId) -> Result<bool, StoreError> {
        Ok(!self.pool.query("SELECT FROM nodes WHERE id = $1", &[&node.0]).await?.is_empty())
    }

    async fn leave(&self) {
        let Some(presence) = &self.presence else { return };
        presence.retire();
        // If this fails, the lease runs out by itself.
        let _ = self.pool.query("DELETE FROM nodes WHERE id = $1", &[&self.node().0]).await;
    }

    fn cluster(&self) -> Option<&dyn Cluster> {
        self.presence.as_ref().map(|_| self as _)
    }
}

#[async_trait]
impl Cluster for Postgres {
    async fn signal(&self) -> Signal {
        match &self.presence {
            Some(presence) => presence.signal().await,
            None => std::future::pending().await,
        }
    }

    fn whisper(&self, task: TaskId, text: String) {
        if let Some(presence) = &self.presence {
            presence.whisper(task, text);
        }
    }
}

#[async_trait]
impl Allowances for Postgres {
    async fn admit(&self, key: &str, limit: u32, now: Timestamp) -> Result<Admission, StoreError> {
        let (moment, start) = (now.as_microsecond(), (now - RATE_WINDOW).as_microsecond());
        let sql = "SELECT admit($1, $2, $3, $4)";
        let blocker =
            self.pool.value(sql, &[&key.as_bytes(), &i64::from(limit), &moment, &start]).await?;
        Ok(blocker.map(timestamp).transpose()?.map_or(Admission::Admitted, |used| {
            Admission::RetryAfter((RATE_WINDOW - now.duration_since(used)).unsigned_abs())
        }))
    }

    async fn spent(&self, payer: Option<&ParticipantId>, day: Date) -> Result<u64, StoreError> {
        let sql = "SELECT tokens FROM spends WHERE (day, payer) = ($1, $2)";
        let payer = payer.map_or("", ParticipantId::as_str).as_bytes();
        Ok(self.pool.value(sql, &[&day_code(day), &payer]).await?.map_or(0, i64::cast_unsigned))
    }
}

fn participants(details: &Details) -> Vec<Vec<u8>> {
    details.participants.iter().map(|it| it.id.as_str().into()).collect()
}

fn text(row: &Row, column: usize) -> Result<&str, Failure> {
    str::from_utf8(row.try_get(column)?).map_err(|error| Failure::of(&error))
}

fn timestamp(microseconds: i64) -> Result<Timestamp, Failure> {
    Timestamp::from_microsecond(microseconds).map_err(|error| Failure::because(&error.to_string()))
}
