//! A store that lives in memory, and fails when it is told to.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use async_trait::async_trait;
use jiff::{Timestamp, civil::Date};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    MessageId, NodeId, ParticipantId, TaskId,
    ports::{
        Admission, Allowances, AppendError, Commit, Credential, Credentials, Due, Leased, Listing,
        LoadFrom, Log, Page, Query, SlidingWindows, Spend, Store, StoreError, Webhook, Webhooks,
    },
};

pub struct MemoryStore {
    data: Arc<Mutex<Data>>,
    node: NodeId,
    windows: SlidingWindows,
    webhooks_changed: Notify,
    faults: Mutex<Box<dyn FnMut() -> Option<Fault> + Send>>,
}

/// How an append goes wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Lost,
    /// It is stored, and reported as failed.
    Unacknowledged,
}

#[derive(Default)]
struct Data {
    /// The one node that may append, once there has been a restart.
    successor: Option<NodeId>,
    tasks: HashMap<TaskId, Stored>,
    messages: HashMap<(ParticipantId, MessageId), TaskId>,
    spends: Vec<Spend>,
    credentials: HashMap<[u8; 32], Credential>,
}

#[derive(Default)]
struct Stored {
    batches: Vec<Vec<u8>>,
    checkpoint: Option<(usize, Vec<u8>)>,
    listing: Option<Listing>,
    wake_at: Option<Timestamp>,
    /// Each with the end of its hold.
    webhooks: BTreeMap<(ParticipantId, String), (Webhook, Timestamp)>,
}

impl Default for MemoryStore {
    fn default() -> Self {
        Self::over(Arc::default())
    }
}

impl MemoryStore {
    /// The same data as a new process would find it. This handle can append and load no more.
    pub fn restarted(&self) -> Self {
        let successor = Self::over(self.data.clone());
        self.data.lock().successor = Some(successor.node);
        successor
    }

    /// Asks `fault` about every append from now on.
    pub fn fail_when(&self, fault: impl FnMut() -> Option<Fault> + Send + 'static) {
        *self.faults.lock() = Box::new(fault);
    }

    fn over(data: Arc<Mutex<Data>>) -> Self {
        let faults = Mutex::new(Box::new(|| None) as Box<_>);
        let (windows, webhooks_changed) = Default::default();
        Self { data, node: NodeId::generate(), windows, webhooks_changed, faults }
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn append(&self, commit: Commit) -> Result<(), AppendError> {
        let failure = || Err(StoreError("the disk is full".into()).into());
        let fault = self.faults.lock()();
        let data = &mut *self.data.lock();
        if fault == Some(Fault::Lost) || data.successor.is_some_and(|node| node != self.node) {
            return failure();
        }
        if let Some(task) = commit.message.as_ref().and_then(|message| data.messages.get(message)) {
            return Err(AppendError::Duplicate(*task));
        }
        if data.tasks.get(&commit.task).map_or(0, |task| task.batches.len() as u64) + 1
            != commit.version
        {
            return Err(AppendError::Conflict);
        }
        let task = data.tasks.entry(commit.task).or_default();
        task.batches.push(commit.batch);
        task.wake_at = commit.wake_at;
        task.listing = commit.listing.or(task.listing.take());
        let checkpoint = commit.checkpoint.map(|checkpoint| (task.batches.len(), checkpoint));
        task.checkpoint = checkpoint.or(task.checkpoint.take());
        if !task.webhooks.is_empty() {
            self.webhooks_changed.notify_one();
        }
        data.messages.extend(commit.message.map(|message| (message, commit.task)));
        data.spends.extend(commit.spend);
        if fault.is_some() { failure() } else { Ok(()) }
    }

    async fn load(&self, task: TaskId, from: LoadFrom) -> Result<Log, StoreError> {
        let data = self.data.lock();
        if data.successor.is_some_and(|node| node != self.node) {
            return Err(StoreError("this process has ended".into()));
        }
        let Some(task) = data.tasks.get(&task) else { return Ok(Log::default()) };
        let (after, checkpoint) = match (from, &task.checkpoint) {
            (LoadFrom::After(version), _) => (version as usize, None),
            (LoadFrom::Checkpoint, Some((version, bytes))) => (*version, Some(bytes.clone())),
            (LoadFrom::Checkpoint, None) => (0, None),
        };
        Ok(Log { checkpoint, batches: task.batches.iter().skip(after).cloned().collect() })
    }

    async fn version(&self, task: TaskId) -> Result<u64, StoreError> {
        Ok(self.data.lock().tasks.get(&task).map_or(0, |task| task.batches.len() as u64))
    }

    async fn find_message(
        &self,
        sender: &ParticipantId,
        message: &MessageId,
    ) -> Result<Option<TaskId>, StoreError> {
        Ok(self.data.lock().messages.get(&(sender.clone(), message.clone())).copied())
    }

    async fn list(&self, query: &Query) -> Result<Page, StoreError> {
        let matches = |it: &&Listing| {
            query.participant.as_ref().is_none_or(|id| it.details.participant(id).is_some())
                && query.context.as_ref().is_none_or(|context| *context == it.context)
                && query.states.as_ref().is_none_or(|states| states.contains(&it.state))
                && query.since.is_none_or(|since| it.updated >= since)
        };
        let data = self.data.lock();
        let mut all: Vec<_> =
            data.tasks.values().flat_map(|task| &task.listing).filter(matches).collect();
        all.sort_by_key(|it| std::cmp::Reverse((it.updated, it.task)));
        let later =
            all.iter().filter(|it| query.after.is_none_or(|after| (it.updated, it.task) < after));
        Ok(Page {
            tasks: later.take(query.limit).copied().cloned().collect(),
            total: all.len() as u64,
        })
    }

    async fn due(&self, now: Timestamp) -> Result<Due, StoreError> {
        let data = self.data.lock();
        let alarms = data.tasks.iter().filter_map(|(id, task)| Some((*id, task.wake_at?)));
        let (mut due, later): (Vec<_>, Vec<_>) = alarms.partition(|(_, at)| *at <= now);
        due.sort();
        Ok(Due {
            tasks: due.into_iter().map(|(id, _)| id).collect(),
            next: later.into_iter().map(|(_, at)| at).min(),
        })
    }

    async fn purge(&self, task: TaskId, version: u64) -> Result<bool, StoreError> {
        let mut data = self.data.lock();
        if data.tasks.get(&task).is_none_or(|stored| stored.batches.len() as u64 != version) {
            return Ok(false);
        }
        data.tasks.remove(&task);
        data.messages.retain(|_, holder| *holder != task);
        Ok(true)
    }

    fn signing_key(&self) -> &[u8] {
        b"a key for tasks that never leave this process"
    }

    fn node(&self) -> NodeId {
        self.node
    }
}

#[async_trait]
impl Allowances for MemoryStore {
    async fn admit(&self, key: &str, limit: u32, now: Timestamp) -> Result<Admission, StoreError> {
        Ok(self.windows.admit(key, limit, now))
    }

    async fn spent(&self, payer: Option<&ParticipantId>, day: Date) -> Result<u64, StoreError> {
        let data = self.data.lock();
        let counts = |it: &&Spend| it.day == day && payer.is_none_or(|payer| *payer == it.payer);
        Ok(data.spends.iter().filter(counts).map(|spend| spend.tokens).sum())
    }
}

#[async_trait]
impl Credentials for MemoryStore {
    async fn add_credential(&self, hash: [u8; 32], it: Credential) -> Result<(), StoreError> {
        self.data.lock().credentials.insert(hash, it);
        Ok(())
    }

    async fn find_credential(&self, hash: [u8; 32]) -> Result<Option<Credential>, StoreError> {
        Ok(self.data.lock().credentials.get(&hash).cloned())
    }

    async fn credentials(&self, of: Option<&ParticipantId>) -> Result<Vec<Credential>, StoreError> {
        let mut all: Vec<_> = self.data.lock().credentials.values().cloned().collect();
        all.retain(|it| of.is_none_or(|of| *of == it.participant));
        all.sort_by(|a, b| (a.created, &a.id).cmp(&(b.created, &b.id)));
        Ok(all)
    }

    async fn revoke_credential(&self, id: &str) -> Result<bool, StoreError> {
        Ok(self.data.lock().credentials.extract_if(|_, it| it.id == id).count() > 0)
    }
}

#[async_trait]
impl Webhooks for MemoryStore {
    async fn put_webhook(&self, it: Webhook) -> Result<(), StoreError> {
        if let Some(task) = self.data.lock().tasks.get_mut(&it.task) {
            task.webhooks.insert((it.owner.clone(), it.id.clone()), (it, Timestamp::UNIX_EPOCH));
            self.webhooks_changed.notify_one();
        }
        Ok(())
    }

    async fn webhooks(&self, task: TaskId) -> Result<Vec<Webhook>, StoreError> {
        let data = self.data.lock();
        let held = data.tasks.get(&task).into_iter().flat_map(|task| task.webhooks.values());
        Ok(held.map(|(webhook, _)| webhook.clone()).collect())
    }

    async fn remove_webhook(
        &self,
        task: TaskId,
        owner: &ParticipantId,
        id: &str,
    ) -> Result<bool, StoreError> {
        let (mut data, key) = (self.data.lock(), (owner.clone(), id.to_owned()));
        Ok(data.tasks.get_mut(&task).is_some_and(|task| task.webhooks.remove(&key).is_some()))
    }

    async fn lease_webhooks(
        &self,
        now: Timestamp,
        until: Timestamp,
        limit: usize,
    ) -> Result<Leased, StoreError> {
        let mut data = self.data.lock();
        let behind = data.tasks.values_mut().flat_map(|task| {
            let version = task.batches.len() as u64;
            task.webhooks.values_mut().filter(move |(webhook, _)| webhook.delivered < version)
        });
        let mut behind: Vec<_> = behind.collect();
        behind.sort_by_key(|(_, held_until)| *held_until);
        let mut webhooks = Vec::new();
        for (webhook, held_until) in behind.iter_mut().filter(|it| it.1 <= now).take(limit) {
            *held_until = until;
            webhooks.push(webhook.clone());
        }
        let holds = behind.iter().map(|(_, held_until)| *held_until);
        Ok(Leased { webhooks, next: holds.filter(|held_until| *held_until > now).min() })
    }

    async fn settle_webhook(&self, it: &Webhook, not_before: Timestamp) -> Result<(), StoreError> {
        let (mut data, key) = (self.data.lock(), (it.owner.clone(), it.id.clone()));
        let stored = data.tasks.get_mut(&it.task).and_then(|task| task.webhooks.get_mut(&key));
        if let Some((webhook, held_until)) = stored {
            webhook.delivered = webhook.delivered.max(it.delivered);
            (webhook.failures, *held_until) = (it.failures, not_before);
            self.webhooks_changed.notify_one();
        }
        Ok(())
    }

    async fn webhooks_changed(&self) {
        self.webhooks_changed.notified().await;
    }
}
