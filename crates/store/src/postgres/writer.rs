//! Group commit. All the appends that wait share one round trip, and so one fsync.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use kernel::{
    NodeId, TaskId,
    ports::{AppendError, Commit, StoreError},
};
use postgres_types::ToSql;
use tokio::sync::{Notify, mpsc, oneshot};
use uuid::Uuid;

use super::pool::{Failure, Pool};
use crate::columns::{day_code, details_json, state_code, token_count};

const MAX_GROUP: usize = 512;
const MAX_GROUP_BYTES: usize = 8 << 20;
/// How often one commit is tried when it keeps meeting another node's.
const ATTEMPTS: usize = 4;

pub(super) enum Outcome {
    Judged(Result<(), AppendError>),
    /// The author's lease has ended, and nothing was stored.
    Fenced,
}

#[derive(Debug, ToSql)]
#[postgres(name = "entry")]
struct Entry {
    task: Uuid,
    version: i64,
    batch: Vec<u8>,
    owner: Option<Uuid>,
    wake_at: Option<i64>,
    checkpoint: Option<Vec<u8>>,
    context: Option<Vec<u8>>,
    state: Option<i16>,
    updated: Option<i64>,
    details: Option<Vec<u8>>,
    participants: Option<Vec<Vec<u8>>>,
    sender: Option<Vec<u8>>,
    message: Option<Vec<u8>>,
    payer: Option<Vec<u8>>,
    day: Option<i32>,
    tokens: Option<i64>,
}

struct Job {
    entry: Entry,
    author: Option<NodeId>,
    attempts: usize,
    done: oneshot::Sender<Outcome>,
}

pub(super) struct Writer(mpsc::UnboundedSender<Job>);

impl Writer {
    pub(super) fn start(pool: Pool, origin: Uuid, webhooks_changed: Arc<Notify>) -> Self {
        let (sender, mut jobs) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let (committer, mut waiting) =
                (Committer { pool, origin, webhooks_changed }, Vec::new());
            while !waiting.is_empty() || jobs.recv_many(&mut waiting, MAX_GROUP).await > 0 {
                let room = MAX_GROUP.saturating_sub(waiting.len());
                waiting.extend(std::iter::from_fn(|| jobs.try_recv().ok()).take(room));
                committer.commit(take_group(&mut waiting)).await;
            }
        });
        Self(sender)
    }

    /// Without an `author`, no lease is checked.
    pub(super) async fn append(
        &self,
        commit: Commit,
        author: Option<NodeId>,
    ) -> Result<Outcome, StoreError> {
        let (done, outcome) = oneshot::channel();
        let _ = self.0.send(Job { entry: Entry::of(commit)?, author, attempts: 0, done });
        outcome.await.map_err(|_| StoreError("its writer has stopped".into()))
    }
}

/// Takes the oldest job, and with it those that do not depend on how an earlier one turns out.
fn take_group(waiting: &mut Vec<Job>) -> Vec<Job> {
    let author = waiting.first().and_then(|job| job.author);
    let (mut tasks, mut messages, mut bytes) = (HashSet::new(), HashSet::new(), 0);
    let joins = |Job { entry, author: its_author, .. }: &mut Job| {
        let has_room = bytes < MAX_GROUP_BYTES;
        bytes += entry.batch.len() + entry.checkpoint.as_ref().map_or(0, Vec::len);
        let message = entry.sender.clone().zip(entry.message.clone());
        let is_first = tasks.insert(entry.task) && message.is_none_or(|it| messages.insert(it));
        has_room && is_first && *its_author == author
    };
    waiting.extract_if(.., joins).collect()
}

struct Committer {
    pool: Pool,
    origin: Uuid,
    webhooks_changed: Arc<Notify>,
}

impl Committer {
    /// A group that is rolled back for something in it is halved, so one commit cannot fail others.
    async fn commit(&self, group: Vec<Job>) {
        let mut groups = vec![group];
        while let Some(mut group) = groups.pop() {
            match self.judge(&group).await {
                Ok(mut verdicts) => {
                    for job in group {
                        let verdict = verdicts.remove(&job.entry.task);
                        let _ = job.done.send(verdict.map_or(Outcome::Fenced, Outcome::Judged));
                    }
                }
                Err(failure) if is_about_the_content(&failure) && group[0].attempts < ATTEMPTS => {
                    match &mut group[..] {
                        [only] => only.attempts += 1,
                        _ => groups.push(group.split_off(group.len() / 2)),
                    }
                    groups.push(group);
                }
                Err(failure) => {
                    let error = StoreError::from(failure);
                    for job in group {
                        let _ = job.done.send(Outcome::Judged(Err(error.clone().into())));
                    }
                }
            }
        }
    }

    async fn judge(
        &self,
        group: &[Job],
    ) -> Result<HashMap<Uuid, Result<(), AppendError>>, Failure> {
        let entries: Vec<_> = group.iter().map(|job| &job.entry).collect();
        let author = group[0].author.map(|node| node.0);
        let sql = "SELECT * FROM append($1, $2, $3)";
        let rows = self.pool.query(sql, &[&self.origin, &author, &entries]).await?;
        if rows.first().map(|row| row.try_get("wakes_webhooks")).transpose()? == Some(true) {
            self.webhooks_changed.notify_one();
        }
        let verdicts = rows.iter().map(|row| {
            let verdict = match (row.try_get(1)?, row.try_get(2)?) {
                (true, _) => Ok(()),
                (false, Some(holder)) => Err(AppendError::Duplicate(TaskId(holder))),
                (false, None) => Err(AppendError::Conflict),
            };
            Ok((row.try_get(0)?, verdict))
        });
        verdicts.collect()
    }
}

/// Bad data, a key that another node has just taken, a deadlock, or a value over a limit.
fn is_about_the_content(failure: &Failure) -> bool {
    let class = failure.code.as_ref().and_then(|code| code.code().get(..2));
    matches!(class, Some("22" | "23" | "40" | "54"))
}

impl Entry {
    fn of(commit: Commit) -> Result<Self, StoreError> {
        let Commit { listing, message, spend, .. } = &commit;
        let (listing, message, spend) = (listing.as_ref(), message.as_ref(), spend.as_ref());
        Ok(Self {
            task: commit.task.0,
            version: commit.version.cast_signed(),
            owner: commit.owner.map(|node| node.0),
            wake_at: commit.wake_at.map(|at| at.as_microsecond()),
            context: listing.map(|it| it.context.as_str().into()),
            state: listing.map(|it| state_code(it.state)),
            updated: listing.map(|it| it.updated.as_microsecond()),
            details: details_json(&commit)?.map(String::into_bytes),
            participants: listing.map(|it| super::participants(&it.details)),
            sender: message.map(|(sender, _)| sender.as_str().into()),
            message: message.map(|(_, id)| id.as_str().into()),
            payer: spend.map(|it| it.payer.as_str().into()),
            day: spend.map(|it| day_code(it.day)),
            tokens: spend.map(|it| token_count(it.tokens)),
            batch: commit.batch,
            checkpoint: commit.checkpoint,
        })
    }
}
