//! What an owner's callers ask for, and how they are answered.

use tokio::sync::oneshot;

use super::Owner;
use crate::{
    ParticipantId, Refusal, Snapshot,
    decide::Rejection,
    ports::StoreError,
    runtime::{Update, Watch, feed::Feed, loaded::Loaded},
    task::RECENT,
};

pub(crate) struct Reply {
    pub follow: Follow,
    pub sender: oneshot::Sender<Result<Opened, Rejection>>,
}

/// What a caller wants back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Follow {
    Now,
    /// Every entry, not only the newest.
    Whole,
    /// A snapshot once the task is at rest.
    AtRest,
    UntilRest,
    UntilEnd,
}

pub(crate) struct Opened {
    pub snapshot: Snapshot,
    pub watch: Option<Watch>,
}

impl Owner {
    pub(super) fn dismiss_callers(&mut self, refusal: &Refusal) {
        self.feed.close(Err(refusal.clone()));
        let held = self.peers.iter_mut().flat_map(|peers| peers.release());
        for reply in self.waiting.drain(..).chain(held) {
            let _ = reply.sender.send(Err(refusal.clone().into()));
        }
    }

    pub(super) async fn admit(&mut self, viewer: Option<&ParticipantId>) -> Result<(), Refusal> {
        if self.owners.is_stopping() {
            return Err(Refusal::Stopping);
        }
        self.refresh().await?;
        // Even the only server of a store shares it with the operator, who can purge.
        if self.check_store().await? {
            self.act(&[]);
        }
        let task = &self.loaded.task;
        let is_on_it = viewer.is_none_or(|viewer| task.details.participant(viewer).is_some());
        if task.version > 0 && is_on_it { Ok(()) } else { Err(Refusal::NotFound) }
    }

    pub(super) async fn answer(&mut self, reply: Reply) {
        let status = &self.loaded.task.status;
        let watch = match reply.follow {
            Follow::AtRest if !status.state.is_at_rest() => {
                self.waiting.retain(|reply| !reply.sender.is_closed());
                return self.waiting.push(reply);
            }
            Follow::Whole => {
                let whole =
                    self.whole_snapshot().await.map_err(|error| Refusal::from(error).into());
                return drop(
                    reply.sender.send(whole.map(|snapshot| Opened { snapshot, watch: None })),
                );
            }
            Follow::UntilEnd if status.state.is_terminal() => {
                return drop(reply.sender.send(Err(Refusal::Ended.into())));
            }
            Follow::UntilRest if status.state.is_at_rest() => {
                let details = Some(self.loaded.task.details.clone());
                Some(Feed::once(vec![Update::Status {
                    status: status.clone(),
                    details,
                    activity: None,
                }]))
            }
            Follow::UntilRest | Follow::UntilEnd => {
                Some(self.feed.watch(reply.follow == Follow::UntilRest))
            }
            Follow::Now | Follow::AtRest => None,
        };
        let _ = reply.sender.send(Ok(Opened { snapshot: self.snapshot(RECENT), watch }));
    }

    pub(super) fn snapshot(&self, count: usize) -> Snapshot {
        let mut snapshot = self.loaded.task.snapshot(count);
        snapshot.entries.extend(self.live.entries());
        snapshot
    }

    async fn whole_snapshot(&self) -> Result<Snapshot, StoreError> {
        let task = &self.loaded.task;
        if task.transcript.is_whole() {
            return Ok(self.snapshot(usize::MAX));
        }
        let mut snapshot =
            Loaded::whole(self.store(), task.id, task.version).await?.task.snapshot(usize::MAX);
        snapshot.entries.extend(self.live.entries());
        Ok(snapshot)
    }
}
