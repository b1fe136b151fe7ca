//! Where push notifications go. A webhook is a durable cursor into its task's log.

use async_trait::async_trait;
use jiff::Timestamp;

use super::StoreError;
use crate::{ParticipantId, TaskId};

/// A webhook is *behind* while its task's version is past `delivered`. Purging a task removes its
/// webhooks.
#[async_trait]
pub trait Webhooks: Send + Sync {
    /// Adds one, in place of any with the same task, owner and id.
    async fn put_webhook(&self, webhook: Webhook) -> Result<(), StoreError>;

    /// By owner and then id.
    async fn webhooks(&self, task: TaskId) -> Result<Vec<Webhook>, StoreError>;

    async fn remove_webhook(
        &self,
        task: TaskId,
        owner: &ParticipantId,
        id: &str,
    ) -> Result<bool, StoreError>;

    /// Takes up to `limit` webhooks that are behind and not held, and holds them until `until`,
    /// against this node and every other.
    async fn lease_webhooks(
        &self,
        now: Timestamp,
        until: Timestamp,
        limit: usize,
    ) -> Result<Leased, StoreError>;

    /// Records the `delivered` and `failures` of a webhook that still exists, and holds it only
    /// until `not_before`. `delivered` never goes down.
    async fn settle_webhook(
        &self,
        webhook: &Webhook,
        not_before: Timestamp,
    ) -> Result<(), StoreError>;

    /// Resolves once a webhook may have fallen behind since this last resolved. It has one caller.
    async fn webhooks_changed(&self);
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Webhook {
    pub task: TaskId,
    /// Who registered it.
    pub owner: ParticipantId,
    pub id: String,
    /// The binding's own description of it, which comes back unchanged.
    pub config: Vec<u8>,
    /// The version of the task up to which everything has been delivered.
    pub delivered: u64,
    /// Attempts that have failed in a row.
    pub failures: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Leased {
    pub webhooks: Vec<Webhook>,
    /// When the first hold ends among the webhooks that are behind, these included.
    pub next: Option<Timestamp>,
}
