//! The tasks that have an owner on this node, the idle ones in memory, and the alarm that wakes them.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use quick_cache::{Weighter, unsync::Cache};
use tokio::sync::{Notify, mpsc, oneshot};

use super::{
    loaded::Loaded,
    owner::{Follow, Mail, Mailbox, Opened, Owner, Reply},
};
use crate::{
    ParticipantId, Refusal, TaskId,
    decide::{Command, Rejection},
    ports::Signal,
    setup::Setup,
};

pub(super) const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// How often a node of a cluster looks for the tasks of those that have died.
const SWEEP_PAUSE: Duration = Duration::from_secs(2);
const IDLE_BYTES: u64 = 16 << 20;

pub(super) struct Owners {
    pub setup: Arc<Setup>,
    mailboxes: Mutex<HashMap<TaskId, mpsc::UnboundedSender<Box<Mail>>>>,
    /// Not the sharded cache, which turns away whatever outweighs one of its shards.
    idle: Mutex<Cache<TaskId, Box<Loaded>, ByWeight>>,
    /// Each running turn holds a clone.
    pub turn_ticket: Arc<()>,
    stopping: AtomicBool,
    all_retired: Notify,
    /// When the alarm will next look for tasks that are due.
    alarm: Mutex<Option<Timestamp>>,
    alarm_moved: Notify,
}

struct ByWeight;

impl Weighter<TaskId, Box<Loaded>> for ByWeight {
    fn weight(&self, _: &TaskId, loaded: &Box<Loaded>) -> u64 {
        loaded.weight()
    }
}

impl Owners {
    pub(super) fn new(setup: Setup) -> Arc<Self> {
        Arc::new(Self {
            setup: Arc::new(setup),
            mailboxes: Mutex::default(),
            idle: Cache::with_weighter(IDLE_BYTES, ByWeight).into(),
            turn_ticket: Arc::default(),
            stopping: AtomicBool::new(false),
            all_retired: Notify::new(),
            alarm: Mutex::default(),
            alarm_moved: Notify::new(),
        })
    }

    pub(super) async fn execute(
        self: &Arc<Self>,
        task: TaskId,
        command: Command,
    ) -> Result<Opened, Rejection> {
        self.ask(task, Follow::Now, |reply| Mail::Command(command, Some(reply))).await
    }

    /// `viewer` must be on the task; `None` is the operator.
    pub(super) async fn open(
        self: &Arc<Self>,
        task: TaskId,
        viewer: Option<&ParticipantId>,
        follow: Follow,
    ) -> Result<Opened, Refusal> {
        Ok(self.ask(task, follow, |reply| Mail::Open(viewer.cloned(), reply)).await?)
    }

    pub(super) async fn ask(
        self: &Arc<Self>,
        task: TaskId,
        follow: Follow,
        mail: impl FnOnce(Reply) -> Mail,
    ) -> Result<Opened, Rejection> {
        let (sender, answer) = oneshot::channel();
        self.post(task, mail(Reply { follow, sender }));
        answer.await.unwrap_or(Err(Refusal::Stopping.into()))
    }

    /// Hands mail to the task's owner, and starts one if it has none.
    pub(super) fn post(self: &Arc<Self>, task: TaskId, mail: Mail) {
        let mut mail = Box::new(mail);
        let mut mailboxes = self.mailboxes.lock();
        if let Some(mailbox) = mailboxes.get(&task) {
            let Err(mpsc::error::SendError(returned)) = mailbox.send(mail) else { return };
            mail = returned;
        }
        if self.is_stopping() {
            return;
        }
        let (sender, mailbox) = mpsc::unbounded_channel();
        mailboxes.insert(task, sender);
        drop(mailboxes);
        let idle = self.idle.lock().remove(&task).map(|(_, loaded)| *loaded);
        tokio::spawn(Owner::new(self.clone(), task, idle, &mail).run(mail, mailbox));
    }

    /// Takes the task from an owner that has nothing to do, unless mail has just come for it.
    pub(super) fn retire(&self, task: TaskId, mailbox: &Mailbox) -> bool {
        let mut mailboxes = self.mailboxes.lock();
        if !mailbox.is_empty() {
            return false;
        }
        mailboxes.remove(&task);
        if mailboxes.is_empty() && self.is_stopping() {
            self.all_retired.notify_one();
        }
        true
    }

    /// An owner checks what it finds here against the store, so a stale entry does no harm.
    pub(super) fn keep_idle(&self, loaded: Loaded) {
        self.idle.lock().insert(loaded.task.id, loaded.into());
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Relaxed)
    }

    /// Resolves when every owner has finished its writes and gone, and other nodes may take over.
    pub(super) async fn stop(&self) {
        self.retire_all().await;
        self.setup.ports.store.leave().await;
    }

    async fn retire_all(&self) {
        {
            let mailboxes = self.mailboxes.lock();
            self.stopping.store(true, Ordering::Relaxed);
            self.alarm_moved.notify_one();
            if mailboxes.is_empty() {
                return;
            }
            for mailbox in mailboxes.values() {
                let _ = mailbox.send(Mail::Stop.into());
            }
        }
        self.all_retired.notified().await;
    }

    pub(super) fn wake_by(&self, at: Timestamp) {
        let mut alarm = self.alarm.lock();
        if alarm.is_none_or(|set| at < set) {
            *alarm = Some(at);
            self.alarm_moved.notify_one();
        }
    }

    /// Wakes the tasks that are due, and those that other nodes have news for, until it is stopped.
    pub(super) async fn keep_time(self: Arc<Self>) {
        tokio::select! {
            biased;
            () = self.ring_alarms() => {}
            () = self.pass_on_signals() => {}
        }
    }

    /// A task without an owner here needs no news: the next one will check the store.
    async fn pass_on_signals(&self) {
        let Some(cluster) = self.setup.ports.store.cluster() else {
            return std::future::pending().await;
        };
        loop {
            let (task, mail) = match cluster.signal().await {
                Signal::Moved(task) => (task, Mail::Moved),
                Signal::Whisper(task, text) => (task, Mail::Whisper(text)),
                Signal::Missed => {
                    for mailbox in self.mailboxes.lock().values() {
                        let _ = mailbox.send(Mail::Missed.into());
                    }
                    continue;
                }
            };
            if let Some(mailbox) = self.mailboxes.lock().get(&task) {
                let _ = mailbox.send(mail.into());
            }
        }
    }

    /// Wakes what a crash left unfinished, and from then on each proposal as it expires.
    async fn ring_alarms(self: &Arc<Self>) {
        self.wake_by(Timestamp::UNIX_EPOCH);
        while !self.is_stopping() {
            let (alarm, now) = (*self.alarm.lock(), self.setup.now());
            match alarm {
                Some(at) if at <= now => self.wake_due(now).await,
                Some(at) => {
                    let _ = tokio::time::timeout(
                        at.duration_since(now).unsigned_abs(),
                        self.alarm_moved.notified(),
                    )
                    .await;
                }
                None => self.alarm_moved.notified().await,
            }
        }
    }

    async fn wake_due(self: &Arc<Self>, now: Timestamp) {
        self.alarm.lock().take();
        let next = match self.setup.ports.store.due(now).await {
            Ok(due) => {
                for task in due.tasks {
                    self.post(task, Mail::Command(Command::Wake, None));
                }
                due.next
            }
            Err(error) => {
                tracing::warn!(%error, "cannot look for tasks to resume");
                now.checked_add(RETRY_PAUSE).ok()
            }
        };
        let sweep = self.setup.ports.store.cluster().and(now.checked_add(SWEEP_PAUSE).ok());
        for at in next.into_iter().chain(sweep) {
            self.wake_by(at);
        }
    }
}
