//! The allowances port: what a caller has used of the limits on messages and tokens.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp, civil::Date};
use parking_lot::Mutex;

use super::StoreError;
use crate::ParticipantId;

/// The length of the window in which messages are counted.
pub const RATE_WINDOW: SignedDuration = SignedDuration::from_secs(60);

#[async_trait]
pub trait Allowances: Send + Sync {
    /// Counts one use of `key`, unless the [`RATE_WINDOW`] before `now` already holds `limit`.
    async fn admit(&self, key: &str, limit: u32, now: Timestamp) -> Result<Admission, StoreError>;

    /// The sum of the committed [`Spend`](super::Spend)s of one payer, or of all, on a day.
    async fn spent(&self, payer: Option<&ParticipantId>, day: Date) -> Result<u64, StoreError>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    Admitted,
    RetryAfter(Duration),
}

/// [`Allowances::admit`] for a single process.
#[derive(Debug, Default)]
pub struct SlidingWindows(Mutex<Windows>);

#[derive(Debug, Default)]
struct Windows {
    uses: HashMap<String, VecDeque<Timestamp>>,
    swept: Timestamp,
}

impl SlidingWindows {
    pub fn admit(&self, key: &str, limit: u32, now: Timestamp) -> Admission {
        let has_passed = |used: &Timestamp| now.duration_since(*used) >= RATE_WINDOW;
        let mut windows = self.0.lock();
        if has_passed(&windows.swept) {
            windows.uses.retain(|_, uses| !uses.back().is_none_or(has_passed));
            windows.swept = now;
        }
        let uses = windows.uses.entry(key.to_owned()).or_default();
        while uses.pop_front_if(|used| has_passed(used)).is_some() {}
        if uses.len() < limit as usize {
            uses.push_back(now);
            return Admission::Admitted;
        }
        let oldest = uses.front().copied().unwrap_or(now);
        Admission::RetryAfter((RATE_WINDOW - now.duration_since(oldest)).unsigned_abs())
    }
}
