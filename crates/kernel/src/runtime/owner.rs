//! The one place where a task changes: decide, commit, publish, and then act.

mod acting;
mod callers;
mod catch_up;
mod peers;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

pub(super) use self::callers::{Follow, Opened, Reply};
use self::{acting::started_writes, peers::Peers};
use super::{
    deadline::Deadline,
    effects::Effect,
    feed::Feed,
    live::Live,
    loaded::Loaded,
    owners::{Owners, RETRY_PAUSE},
    round::Round,
};
use crate::{
    Batch, Event, NodeId, ParticipantId, Refusal, Status, TaskId,
    decide::{Command, Decision, Rejection},
    json,
    ports::{AppendError, Commit, Committed, Spend, Store, StoreError},
    task::{Change, RECENT},
};

pub(super) enum Mail {
    /// Without a reply, the command is tried until it is stored.
    Command(Command, Option<Reply>),
    Open(Option<ParticipantId>, Reply),
    /// Another process has changed the task.
    Moved,
    /// The same, or not; and whispers may have been lost.
    Missed,
    Whisper(String),
    Stop,
}

/// A channel allocates room for 32 of its items at a time.
pub(super) type Mailbox = mpsc::UnboundedReceiver<Box<Mail>>;

pub(super) struct Owner {
    owners: Arc<Owners>,
    loaded: Loaded,
    /// The version to go back to before `loaded` is used again, as it is ahead of the store.
    stale: Option<u64>,
    /// Whether it has been compared with the store since the mail in hand arrived.
    is_checked: bool,
    live: Live,
    feed: Feed,
    /// The callers who are waiting for the task to come to rest.
    waiting: Vec<Reply>,
    /// An effect stays here until it is no longer wanted, so it never runs twice.
    effects: Vec<(Effect, Option<AbortOnDropHandle<()>>)>,
    /// The id that this node had when it started them.
    node: NodeId,
    round: Option<Round>,
    deadline: Option<Deadline>,
    /// The newest turn that has waited for tool servers to start.
    awaited_tools: u32,
    /// Present in a cluster.
    peers: Option<Box<Peers>>,
}

impl Owner {
    /// An owner of a task that is `idle` in memory, or else new or still in the store.
    pub(super) fn new(
        owners: Arc<Owners>,
        id: TaskId,
        idle: Option<Loaded>,
        first: &Mail,
    ) -> Box<Self> {
        let is_new = matches!(first, Mail::Command(Command::Send(it), _) if it.origin.is_some());
        let store = &owners.setup.ports.store;
        Box::new(Self {
            stale: (idle.is_none() && !is_new).then_some(u64::MAX),
            loaded: idle.unwrap_or_else(|| Loaded::unborn(id)),
            is_checked: true,
            node: store.node(),
            peers: store.cluster().map(|_| Box::default()),
            owners,
            live: Live::default(),
            feed: Feed::default(),
            waiting: Vec::new(),
            effects: Vec::new(),
            round: None,
            deadline: None,
            awaited_tools: 0,
        })
    }

    /// What it holds and what it does are boxed, so that an owner which only waits is small.
    pub(super) async fn run(mut self: Box<Self>, first: Box<Mail>, mut mailbox: Mailbox) {
        let (id, version) = (self.loaded.task.id, self.loaded.task.version);
        if version > 0 && self.store().version(id).await != Ok(version) {
            self.stale = Some(u64::MAX);
        }
        let mut next = Some(first);
        loop {
            if let Some(mail) = next {
                Box::pin(self.take(*mail)).await;
            }
            if self.peers.is_some() {
                Box::pin(self.tend_peers()).await;
            }
            self.is_checked = false;
            if self.is_idle() && self.owners.retire(id, &mailbox) {
                break;
            }
            next = self.next(&mut mailbox).await;
        }
        if self.stale.is_none() && !self.loaded.is_short() {
            self.owners.keep_idle(self.loaded);
        }
    }

    fn is_idle(&self) -> bool {
        self.effects.is_empty() && self.waiting.is_empty() && !self.is_watched()
    }

    fn is_watched(&self) -> bool {
        self.feed.is_watched() || self.peers.as_ref().is_some_and(|peers| peers.holds_callers())
    }

    /// Waits for something to happen. The model's tokens are published on the way.
    async fn next(&mut self, mailbox: &mut Mailbox) -> Option<Box<Mail>> {
        let round = async {
            match &mut self.round {
                Some(round) => round.next().await,
                None => std::future::pending().await,
            }
        };
        let ready = tokio::select! {
            biased;
            passed = Deadline::passing(&mut self.deadline) => return Some(Mail::Command(passed, None).into()),
            mail = mailbox.recv() => return mail,
            ready = round => ready,
            () = self.feed.departure() => return None,
            () = Peers::impatience(self.peers.as_deref()) => return None,
        };
        let mut updates = Vec::with_capacity(ready.len());
        let end = self.round.as_mut()?.take(ready, &self.loaded.task, &mut self.live, &mut updates);
        self.feed.publish(updates);
        if end.is_some() {
            self.round = None;
        } else {
            // A model that is always ready must not keep this thread from the watchers.
            tokio::task::coop::consume_budget().await;
        }
        end.map(|command| Box::new(Mail::Command(command, None)))
    }

    async fn take(&mut self, mail: Mail) {
        match mail {
            Mail::Command(command, reply) => match (self.execute(&command).await, reply) {
                (Ok(()), Some(reply)) => self.answer(reply).await,
                (Err(rejection), Some(reply)) => drop(reply.sender.send(Err(rejection))),
                (Err(Rejection::Refused(Refusal::Store(error))), None) => {
                    self.retry(command, error)
                }
                (_, None) => {}
            },
            Mail::Open(viewer, reply) => match self.admit(viewer.as_ref()).await {
                Ok(()) => match &mut self.peers {
                    Some(peers) => peers.hold(reply),
                    None => self.answer(reply).await,
                },
                Err(refusal) => drop(reply.sender.send(Err(refusal.into()))),
            },
            Mail::Moved => self.take_news(false).await,
            Mail::Missed => self.take_news(true).await,
            Mail::Whisper(text) => self.hear(&text),
            Mail::Stop => {
                self.keep_effects(|effect| matches!(effect, Effect::Write(_)));
                self.dismiss_callers(&Refusal::Stopping);
            }
        }
    }

    async fn execute(&mut self, command: &Command) -> Result<(), Rejection> {
        if self.owners.is_stopping() && !matches!(command, Command::WriteEnded { .. }) {
            return Err(Refusal::Stopping.into());
        }
        loop {
            self.refresh().await.map_err(Refusal::from)?;
            let may_own = self.may_own().await.map_err(Refusal::from)?;
            let (setup, task) = (&self.owners.setup, &mut self.loaded.task);
            let (version, before, now) = (task.version, task.status.clone(), setup.now());
            let mut decision = Decision::new(task, setup, now, &self.live.text);
            let result = decision.run(command, may_own);
            let Decision { events, changes, .. } = decision;

            if self.loaded.task.missed_archive() || !self.loaded.task.memory.history.is_readable() {
                self.stale = Some(version);
                let whole = Loaded::whole(self.store(), self.loaded.task.id, version).await;
                (self.loaded, self.stale) = (whole.map_err(Refusal::from)?, None);
                continue;
            }
            if events.is_empty() {
                // No append will show whether this was decided on all that is stored. The sweep
                // wakes every running task, and for those the next append is soon enough.
                let is_sweep = matches!(command, Command::Wake) && !self.effects.is_empty();
                if self.peers.is_some()
                    && !is_sweep
                    && self.check_store().await.map_err(Refusal::from)?
                {
                    continue;
                }
                self.act(&[]);
                return result;
            }
            let batch = Batch { at: now, events };
            let commit = self.commit(&batch, &changes, result.is_ok().then_some(command));
            let started = Instant::now();
            if let Err(error) = self.store().append(commit).await {
                self.stale = Some(version);
                match error {
                    AppendError::Conflict => continue,
                    AppendError::Duplicate(task) => return Err(Rejection::Duplicate(task)),
                    AppendError::Store(error) => return Err(Refusal::Store(error).into()),
                }
            }
            self.observe(&batch, &changes, started.elapsed());
            self.publish(&before, changes);
            self.act(&started_writes(&batch));
            return result;
        }
    }

    async fn may_own(&self) -> Result<bool, StoreError> {
        Ok(match self.loaded.task.owner {
            _ if self.owners.is_stopping() => false,
            Some(node) if node != self.store().node() => !self.store().is_alive(node).await?,
            _ => true,
        })
    }

    fn commit(&mut self, batch: &Batch, changes: &[Change], accepted: Option<&Command>) -> Commit {
        let bytes = json::encode(batch);
        let checkpoint = self.loaded.seal(bytes.len());
        let task = &self.loaded.task;
        let is_relisted = changes.iter().any(|it| matches!(it, Change::Status | Change::Details));
        let tokens = batch.events.iter().map(Event::tokens).sum();
        Commit {
            task: task.id,
            version: task.version,
            batch: bytes,
            listing: is_relisted.then(|| task.listing()),
            owner: task.owner,
            wake_at: task.wake_at(),
            checkpoint,
            message: match accepted {
                Some(Command::Send(it)) => {
                    Some((it.incoming.caller.id.clone(), it.incoming.id.clone()))
                }
                _ => None,
            },
            spend: (tokens > 0).then(|| Spend {
                payer: task.payer.clone(),
                day: crate::day_of(batch.at),
                tokens,
            }),
        }
    }

    fn observe(&self, batch: &Batch, changes: &[Change], took: Duration) {
        let Some(observer) = &self.owners.setup.ports.observer else { return };
        let task = &self.loaded.task;
        let traces = changes.iter().filter_map(|change| match change {
            Change::Trace(trace) => Some(trace.clone()),
            _ => None,
        });
        observer.committed(&Committed {
            task: task.id,
            context: &task.context,
            parent: task.details.parent,
            turn: task.turns,
            model: task.model.as_deref(),
            batch,
            traces: traces.collect(),
            took,
        });
    }

    fn publish(&mut self, before: &Status, changes: Vec<Change>) {
        let task = &self.loaded.task;
        self.feed.publish(self.live.project(task, before, changes));
        if task.status.state.is_terminal() {
            self.feed.close(Ok(()));
        }
        if task.status.state.is_at_rest() {
            self.feed.rest();
            for reply in std::mem::take(&mut self.waiting) {
                let _ =
                    reply.sender.send(Ok(Opened { snapshot: self.snapshot(RECENT), watch: None }));
            }
        }
    }

    /// Keeps an outcome that could not be stored, and tells those who wait why they should not.
    fn retry(&mut self, command: Command, error: StoreError) {
        let (owners, id) = (self.owners.clone(), self.loaded.task.id);
        tracing::error!(task = %id, %error, "cannot save the task; trying again");
        self.dismiss_callers(&Refusal::Store(error));
        tokio::spawn(async move {
            tokio::time::sleep(RETRY_PAUSE).await;
            owners.post(id, Mail::Command(command, None));
        });
    }

    fn store(&self) -> &dyn Store {
        &*self.owners.setup.ports.store
    }
}
