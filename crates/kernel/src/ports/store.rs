//! The persistence port: each task's log, and the indexes that find tasks.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::{Timestamp, civil::Date};

use crate::{ContextId, Details, MessageId, NodeId, ParticipantId, State, TaskId};

/// Batches and checkpoints are bytes that come back unchanged.
#[async_trait]
pub trait Store: Send + Sync {
    /// Applies a commit whole or not at all, and resolves only once it would survive a power cut.
    async fn append(&self, commit: Commit) -> Result<(), AppendError>;

    /// A task that does not exist has an empty log.
    async fn load(&self, task: TaskId, from: LoadFrom) -> Result<Log, StoreError>;

    /// The number of batches in a task's log.
    async fn version(&self, task: TaskId) -> Result<u64, StoreError>;

    /// The task that accepted this message.
    async fn find_message(
        &self,
        sender: &ParticipantId,
        message: &MessageId,
    ) -> Result<Option<TaskId>, StoreError>;

    async fn list(&self, query: &Query) -> Result<Page, StoreError>;

    /// Leaves out the tasks whose owner is another node that is alive.
    async fn due(&self, now: Timestamp) -> Result<Due, StoreError>;

    /// Removes a task and all that is stored about it, if it is still at `version`.
    async fn purge(&self, task: TaskId, version: u64) -> Result<bool, StoreError>;

    /// A secret that is made with the store and never changes.
    fn signing_key(&self) -> &[u8];

    /// This process, among those that use the store. Once the others have given it up for dead,
    /// its appends are refused as conflicts, and it goes on under a new id.
    fn node(&self) -> NodeId;

    /// Whether another node may still be working. A store with one server at a time says no.
    async fn is_alive(&self, _node: NodeId) -> Result<bool, StoreError> {
        Ok(false)
    }

    /// This node has stopped for good, and may tidy up so that others take over sooner.
    async fn leave(&self) {}

    /// Present when other nodes may be serving the same tasks.
    fn cluster(&self) -> Option<&dyn Cluster> {
        None
    }
}

/// The longest text that [`Cluster::whisper`] carries.
pub const MAX_WHISPER_BYTES: usize = 7_800;

/// How the nodes of one store hear from each other. Nothing that is said here is stored.
#[async_trait]
pub trait Cluster: Send + Sync {
    /// The next thing that this node should know. It has one caller.
    async fn signal(&self) -> Signal;

    /// Tells every other node, in order, and after the commits that this one has made so far.
    /// The text holds no zero byte.
    fn whisper(&self, task: TaskId, text: String);
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Signal {
    /// Another process has appended to the task, or purged it.
    Moved(TaskId),
    Whisper(TaskId, String),
    /// Signals have been lost, or this node has a new id. It follows every loss.
    Missed,
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub task: TaskId,
    /// The number of this batch, from 1. It must be the next one.
    pub version: u64,
    pub batch: Vec<u8>,
    /// Present in the first commit, and whenever it changes.
    pub listing: Option<Listing>,
    /// The node that is running the task's effects.
    pub owner: Option<NodeId>,
    /// When the task needs attention if nobody writes to it.
    pub wake_at: Option<Timestamp>,
    /// The task's state after this batch, to load in place of the log so far.
    pub checkpoint: Option<Vec<u8>>,
    /// The message that this batch accepts. No other commit may have accepted it.
    pub message: Option<(ParticipantId, MessageId)>,
    pub spend: Option<Spend>,
}

/// What a list of tasks shows, without opening any.
#[derive(Debug, Clone, PartialEq)]
pub struct Listing {
    pub task: TaskId,
    pub context: ContextId,
    pub state: State,
    /// When the status last changed, in whole microseconds.
    pub updated: Timestamp,
    /// Its participants are the people for whom the task is listed.
    pub details: Arc<Details>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spend {
    pub payer: ParticipantId,
    pub day: Date,
    pub tokens: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LoadFrom {
    /// The newest checkpoint, if there is one, and the batches after it.
    Checkpoint,
    /// The batches after this version.
    After(u64),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Log {
    pub checkpoint: Option<Vec<u8>>,
    pub batches: Vec<Vec<u8>>,
}

#[derive(Debug, Clone, Default)]
pub struct Query {
    /// `None` is the operator, who sees every task.
    pub participant: Option<ParticipantId>,
    pub context: Option<ContextId>,
    /// `None` is every state.
    pub states: Option<Vec<State>>,
    /// Only tasks updated at this time or later.
    pub since: Option<Timestamp>,
    /// Go on after the task with this `updated` and id.
    pub after: Option<(Timestamp, TaskId)>,
    pub limit: usize,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Page {
    /// By `updated` and then id, both descending.
    pub tasks: Vec<Listing>,
    /// How many tasks match, on all pages together.
    pub total: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Due {
    /// The tasks whose `wake_at` has come.
    pub tasks: Vec<TaskId>,
    /// The earliest `wake_at` that is still to come.
    pub next: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AppendError {
    #[error("the task has moved on since it was read")]
    Conflict,
    #[error("task {0} has already accepted this message")]
    Duplicate(TaskId),
    /// The commit may or may not have been applied.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Shown to the operator, so it names the cause and holds no secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the store is unavailable: {0}")]
pub struct StoreError(pub String);
