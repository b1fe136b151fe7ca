//! The identity port: the bearer tokens that have been issued. Only their hashes are stored.

use async_trait::async_trait;
use jiff::Timestamp;

use super::StoreError;
use crate::{Kind, ParticipantId};

/// A change by any process is seen by the next call in every other.
#[async_trait]
pub trait Credentials: Send + Sync {
    async fn add_credential(
        &self,
        hash: [u8; 32],
        credential: Credential,
    ) -> Result<(), StoreError>;

    /// An expired credential is found too.
    async fn find_credential(&self, hash: [u8; 32]) -> Result<Option<Credential>, StoreError>;

    /// One participant's, or everybody's. Oldest first.
    async fn credentials(&self, of: Option<&ParticipantId>) -> Result<Vec<Credential>, StoreError>;

    /// Says whether there was one with this id.
    async fn revoke_credential(&self, id: &str) -> Result<bool, StoreError>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Credential {
    /// Names the token in lists, and is no secret.
    pub id: String,
    pub participant: ParticipantId,
    pub kind: Kind,
    /// In whole microseconds, as is `expires`.
    pub created: Timestamp,
    pub expires: Option<Timestamp>,
}
