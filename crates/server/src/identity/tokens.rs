//! Token mode: bearer tokens that the operator issues, of which only hashes are stored.

use std::{collections::HashMap, sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use kernel::{
    Caller, Kind, Refusal,
    ports::{Credential, Credentials, StoreError},
};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::time::{Instant, sleep};

use super::{Proof, participant, unauthorized};
use crate::error::Failure;

/// Lets a secret scanner know a token when it sees one.
const PREFIX: &str = "thk_";
/// How long a server believes what it last read about a token.
const BELIEF: Duration = Duration::from_millis(250);
/// How often an open stream asks whether its token still stands.
const RECHECK: Duration = Duration::from_secs(2);

pub(super) type Hash = [u8; 32];

/// A token is 256 random bits, so a fast hash keeps it as safe as a slow one would.
pub(super) fn hash(token: &str) -> Hash {
    Sha256::digest(token).into()
}

#[derive(Debug, thiserror::Error)]
pub enum IssueError {
    #[error("{0}")]
    Participant(String),
    #[error("the system gave no random bytes: {0}")]
    Random(getrandom::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Makes a token, which can never be read again, and the record that names it.
pub async fn issue_token(
    store: &dyn Credentials,
    id: &str,
    kind: Kind,
    expires: Option<Timestamp>,
) -> Result<(String, Credential), IssueError> {
    let participant = participant(id).map_err(IssueError::Participant)?.into();
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(IssueError::Random)?;
    let token = format!("{PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(secret));
    let hash = hash(&token);
    let whole = |at: Timestamp| Timestamp::from_microsecond(at.as_microsecond()).unwrap_or(at);
    let credential = Credential {
        id: hash[..6].iter().map(|byte| format!("{byte:02x}")).collect(),
        participant,
        kind,
        created: whole(Timestamp::now()),
        expires: expires.map(whole),
    };
    store.add_credential(hash, credential.clone()).await?;
    Ok((token, credential))
}

/// Says whether there was a token with this id. Once it returns, no server accepts that token.
pub async fn revoke_token(store: &dyn Credentials, id: &str) -> Result<bool, StoreError> {
    let was_there = store.revoke_credential(id).await?;
    sleep(BELIEF).await;
    Ok(was_there)
}

pub(super) struct Tokens {
    store: Option<Arc<dyn Credentials>>,
    /// Only tokens that were issued come in, so callers cannot grow it.
    read: Mutex<HashMap<Hash, (Credential, Instant)>>,
}

impl Tokens {
    pub(super) fn new(store: Option<Arc<dyn Credentials>>) -> Self {
        Self { store, read: Mutex::default() }
    }

    pub(super) async fn verify(&self, token: &str, now: Timestamp) -> Result<Proof, Failure> {
        let hash = hash(token);
        let found = self.find(hash).await.map_err(Refusal::from)?;
        let Credential { participant: id, kind, expires, .. } =
            found.ok_or_else(|| unauthorized("this token is unknown, or has been revoked"))?;
        if expires.is_some_and(|expires| expires <= now) {
            return Err(unauthorized("this token has expired"));
        }
        Ok(Proof { caller: Caller { id, kind, visitor: false }, expires, token: Some(hash) })
    }

    /// Resolves once the token is gone. A store that cannot be reached revokes nothing.
    pub(super) async fn revocation(&self, hash: Hash) {
        loop {
            sleep(RECHECK).await;
            if let Ok(None) = self.find(hash).await {
                return;
            }
        }
    }

    async fn find(&self, hash: Hash) -> Result<Option<Credential>, StoreError> {
        let Some(store) = &self.store else { return Ok(None) };
        let now = Instant::now();
        if let Some((credential, _)) = self.read.lock().get(&hash).filter(|it| now < it.1 + BELIEF)
        {
            return Ok(Some(credential.clone()));
        }
        let found = store.find_credential(hash).await?;
        match &found {
            Some(credential) => self.read.lock().insert(hash, (credential.clone(), now)),
            None => self.read.lock().remove(&hash),
        };
        Ok(found)
    }
}
