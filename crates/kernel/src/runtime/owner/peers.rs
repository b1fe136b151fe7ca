//! What an owner does only in a cluster, where other nodes append to its task and watch it.

use super::{Owner, Reply};
use crate::{
    Refusal,
    decide::{Command, Rejection},
    runtime::{
        Update,
        live::Live,
        relay::{Link, Relay},
    },
};

#[derive(Default)]
pub(super) struct Peers {
    relay: Relay,
    /// Those who want a snapshot, which should hold the text that another node has written so far.
    held: Vec<Reply>,
}

impl Peers {
    pub(super) fn hold(&mut self, reply: Reply) {
        self.held.push(reply);
    }

    pub(super) fn holds_callers(&self) -> bool {
        !self.held.is_empty()
    }

    pub(super) fn release(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.held)
    }

    /// Resolves when those who are held have waited long enough.
    pub(super) async fn impatience(peers: Option<&Self>) {
        match peers.filter(|peers| peers.holds_callers()).map(|peers| peers.relay.awaited_until()) {
            Some(Some(until)) => Box::pin(tokio::time::sleep_until(until)).await,
            Some(None) => {}
            None => std::future::pending().await,
        }
    }
}

impl Owner {
    /// Runs after all that happens: brings the relay up to date, and answers those who need not wait.
    pub(super) async fn tend_peers(&mut self) {
        self.track_round();
        let is_ready = |peers: &&mut Box<Peers>| peers.relay.awaited_until().is_none();
        for reply in self.peers.as_mut().filter(is_ready).map(|it| it.release()).unwrap_or_default()
        {
            match self.refresh().await {
                Ok(()) => self.answer(reply).await,
                Err(error) => drop(reply.sender.send(Err(Refusal::from(error).into()))),
            }
        }
        self.track_round();
    }

    /// Shows what another node has committed and, if this one runs the task, acts on it.
    pub(super) async fn take_news(&mut self, has_missed_some: bool) {
        if let Some(peers) = self.peers.as_mut().filter(|_| has_missed_some) {
            peers.relay.doubt();
        }
        if self.stale.is_none() && self.check_store().await.is_err() {
            self.stale.get_or_insert(self.loaded.task.version);
        }
        if self.stale.is_none() && self.loaded.task.owner != Some(self.node) {
            return self.act(&[]);
        }
        if let Err(Rejection::Refused(Refusal::Store(error))) = self.execute(&Command::Wake).await {
            self.retry(Command::Wake, error);
        }
    }

    pub(super) fn hear(&mut self, whisper: &str) {
        self.relay(|relay, link, live| relay.hear(whisper, link, live));
    }

    fn track_round(&mut self) {
        // A task that is ahead of the store may be in a round that will never be.
        let (is_stored, is_wanted) = (self.stale.is_none(), self.is_watched());
        self.relay(|relay, link, live| {
            relay.send(link, live);
            if is_stored { relay.track(link, live, is_wanted) } else { Vec::new() }
        });
    }

    fn relay(&mut self, work: impl FnOnce(&mut Relay, &Link, &mut Live) -> Vec<Update>) {
        let Some((peers, cluster)) =
            self.peers.as_mut().zip(self.owners.setup.ports.store.cluster())
        else {
            return;
        };
        let link = Link { cluster, node: self.node, task: &self.loaded.task };
        self.feed.publish(work(&mut peers.relay, &link, &mut self.live));
    }
}
