//! A node's one standing connection: it renews the lease, listens, and carries whispers.
//!
//! Notices can be lost only while a node is without this connection. So whenever one comes back it
//! says so, and every node, itself included, takes that as [`Signal::Missed`].

use std::{
    future::poll_fn,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use jiff::Timestamp;
use kernel::{
    NodeId, TaskId,
    ports::{RATE_WINDOW, Signal, StoreError},
};
use tokio::{
    sync::{Mutex, Notify, mpsc, watch},
    time::{Instant, MissedTickBehavior, timeout},
};
use tokio_postgres::{AsyncMessage, Client, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::{
    Address,
    pool::{Failure, PATIENCE},
};

const BEAT: Duration = Duration::from_secs(1);
const LEASE: Duration = Duration::from_secs(5);
/// A node ends the leases of others only when it has been in touch for this long itself. After an
/// outage of the database they have all expired, and each node gets the time to renew its own.
const GRACE: Duration = Duration::from_millis(2_500);
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);
const QUEUED_WHISPERS: usize = 8_192;
const WHISPERS_AT_ONCE: usize = 256;

const RENEW: &str = "
    WITH renewed AS (
        UPDATE nodes SET expires = now() + make_interval(secs => $2) WHERE id = $1 RETURNING 1
    ), ended AS (
        DELETE FROM nodes WHERE id IN (
            SELECT id FROM nodes WHERE $3 AND id <> $1 AND expires < now() FOR UPDATE SKIP LOCKED)
    )
    SELECT EXISTS (TABLE renewed), EXISTS (SELECT FROM webhooks WHERE behind AND held_until <= $4)";

pub(super) struct Presence {
    shared: Arc<Shared>,
    whispers: mpsc::Sender<(TaskId, String)>,
    signals: Mutex<mpsc::UnboundedReceiver<Signal>>,
    _keeper: AbortOnDropHandle<()>,
}

struct Shared {
    address: Address,
    tls: MakeRustlsConnect,
    /// Names this process in notices, whatever its id as a node.
    origin: Uuid,
    node: watch::Sender<NodeId>,
    signals: mpsc::UnboundedSender<Signal>,
    webhooks_changed: Arc<Notify>,
    fenced: Notify,
    has_dropped_whispers: AtomicBool,
    has_left: AtomicBool,
}

impl Presence {
    /// Resolves once the node has a lease and is listening.
    pub(super) async fn start(
        address: Address,
        tls: MakeRustlsConnect,
        origin: Uuid,
        webhooks_changed: Arc<Notify>,
    ) -> Result<Self, Failure> {
        let (whispers, outbox) = mpsc::channel(QUEUED_WHISPERS);
        let (sender, signals) = mpsc::unbounded_channel();
        let shared = Arc::new(Shared {
            address,
            tls,
            origin,
            node: watch::Sender::new(NodeId::generate()),
            signals: sender,
            webhooks_changed,
            fenced: Notify::new(),
            has_dropped_whispers: AtomicBool::new(false),
            has_left: AtomicBool::new(false),
        });
        let session = timeout(PATIENCE, Session::open(&shared)).await??;
        timeout(PATIENCE, session.enrol()).await??;
        let keeper = AbortOnDropHandle::new(tokio::spawn(keep(session, outbox)));
        Ok(Self { shared, whispers, signals: Mutex::new(signals), _keeper: keeper })
    }

    pub(super) fn node(&self) -> NodeId {
        *self.shared.node.borrow()
    }

    /// Resolves once this node, which was fenced as `former`, has a new id.
    pub(super) async fn replace(&self, former: NodeId) -> Result<(), StoreError> {
        self.shared.fenced.notify_one();
        let mut node = self.shared.node.subscribe();
        let is_back = !self.shared.has_left.load(Ordering::SeqCst)
            && timeout(PATIENCE, node.wait_for(|node| *node != former)).await.is_ok();
        is_back.then_some(()).ok_or_else(|| StoreError("this node has lost its lease".into()))
    }

    pub(super) async fn signal(&self) -> Signal {
        self.signals.lock().await.recv().await.unwrap_or(Signal::Missed)
    }

    pub(super) fn whisper(&self, task: TaskId, text: String) {
        if self.whispers.try_send((task, text)).is_err() {
            self.shared.has_dropped_whispers.store(true, Ordering::Relaxed);
        }
    }

    /// From now on a lease that has ended is not replaced.
    pub(super) fn retire(&self) {
        self.shared.has_left.store(true, Ordering::SeqCst);
    }
}

async fn keep(mut session: Session, mut outbox: mpsc::Receiver<(TaskId, String)>) {
    let shared = session.shared.clone();
    while let Err(Failure { cause, .. }) = session.serve(&mut outbox).await {
        tracing::warn!(%cause, "lost the database; trying again");
        drop(session);
        session = loop {
            tokio::time::sleep(RECONNECT_PAUSE).await;
            if let Ok(Ok(session)) = timeout(PATIENCE, Session::open(&shared)).await {
                break session;
            }
        };
        tracing::info!("the database is back");
        while outbox.try_recv().is_ok() {}
        shared.has_dropped_whispers.store(true, Ordering::Relaxed);
        let _ = shared.signals.send(Signal::Missed);
        shared.webhooks_changed.notify_one();
    }
}

struct Session {
    shared: Arc<Shared>,
    client: Client,
    renew: Statement,
    notify: Statement,
    listener: AbortOnDropHandle<Failure>,
    in_touch_since: Instant,
    renewed: Instant,
    swept: Instant,
}

impl Session {
    async fn open(shared: &Arc<Shared>) -> Result<Self, Failure> {
        let (client, mut connection) = shared.address.config.connect(shared.tls.clone()).await?;
        let (origin, signals) = (shared.origin.to_string(), shared.signals.clone());
        let listener = AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                match poll_fn(|context| connection.poll_message(context)).await {
                    Some(Ok(AsyncMessage::Notification(it))) => {
                        read_notice(it.payload(), &origin, |signal| drop(signals.send(signal)));
                    }
                    Some(Ok(_)) => {}
                    Some(Err(error)) => return error.into(),
                    None => return Failure::because("the connection was closed"),
                }
            }
        }));
        // A lease that a crash forgets only makes its node take another.
        client.batch_execute("SET synchronous_commit = off; LISTEN tiny_harness").await?;
        let renew = client.prepare(RENEW).await?;
        let notify = "SELECT pg_notify('tiny_harness', notice) FROM unnest($1::text[]) notice";
        let notify = client.prepare(notify).await?;
        let (shared, now) = (shared.clone(), Instant::now());
        Ok(Self {
            shared,
            client,
            renew,
            notify,
            listener,
            in_touch_since: now,
            renewed: now,
            swept: now,
        })
    }

    /// Takes a lease under a new id.
    async fn enrol(&self) -> Result<(), Failure> {
        let node = NodeId::generate();
        let sql = "INSERT INTO nodes VALUES ($1, now() + make_interval(secs => $2))";
        self.client.execute(sql, &[&node.0, &LEASE.as_secs_f64()]).await?;
        self.shared.node.send_replace(node);
        Ok(())
    }

    /// Runs until the node has left, or the connection fails.
    async fn serve(
        &mut self,
        outbox: &mut mpsc::Receiver<(TaskId, String)>,
    ) -> Result<(), Failure> {
        let mut beats = tokio::time::interval(BEAT);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (shared, mut whispers) = (self.shared.clone(), Vec::new());
        while !shared.has_left.load(Ordering::SeqCst) {
            tokio::select! {
                biased;
                ended = &mut self.listener => return Err(ended.unwrap_or_else(|it| Failure::of(&it))),
                _ = beats.tick() => timeout(LEASE, self.beat()).await??,
                () = shared.fenced.notified() => beats.reset_immediately(),
                _ = outbox.recv_many(&mut whispers, WHISPERS_AT_ONCE) => {
                    // PostgreSQL drops a notice that is the same as another in its transaction.
                    let numbered = whispers.drain(..).enumerate();
                    let notices = numbered.map(|(at, (task, text))| format!("whisper {at} {task} {text}"));
                    timeout(LEASE, self.send(notices)).await??;
                }
            }
        }
        Ok(())
    }

    async fn beat(&mut self) -> Result<(), Failure> {
        let (shared, now) = (&self.shared, Timestamp::now());
        if self.renewed.elapsed() > GRACE {
            self.in_touch_since = Instant::now();
        }
        self.renewed = Instant::now();
        let (node, may_end_others) =
            (shared.node.borrow().0, self.in_touch_since.elapsed() > GRACE);
        let lease = LEASE.as_secs_f64();
        let row = self
            .client
            .query_one(&self.renew, &[&node, &lease, &may_end_others, &now.as_microsecond()])
            .await?;
        if !row.try_get::<_, bool>(0)? && !shared.has_left.load(Ordering::SeqCst) {
            tracing::warn!("this node was given up for dead; it goes on as a new one");
            self.enrol().await?;
            let _ = shared.signals.send(Signal::Missed);
        }
        // The node that would have delivered them may have died.
        if row.try_get(1)? {
            shared.webhooks_changed.notify_one();
        }
        if shared.has_dropped_whispers.swap(false, Ordering::Relaxed) {
            self.send(["missed".into()].into_iter()).await?;
        }
        if self.swept.elapsed() > RATE_WINDOW.unsigned_abs() {
            self.swept = Instant::now();
            let sql = "DELETE FROM uses WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM uses WHERE at < $1 FOR UPDATE SKIP LOCKED))";
            self.client.execute(sql, &[&(now - RATE_WINDOW * 2).as_microsecond()]).await?;
        }
        Ok(())
    }

    async fn send(&self, notices: impl Iterator<Item = String>) -> Result<(), Failure> {
        let notices: Vec<_> = notices.map(|it| format!("{} {it}", self.shared.origin)).collect();
        self.client.execute(&self.notify, &[&notices]).await?;
        Ok(())
    }
}

/// A notice is its origin, its kind, and the rest. One from this process says nothing new.
fn read_notice(notice: &str, origin: &str, mut signal: impl FnMut(Signal)) {
    let Some((_, notice)) = notice.split_once(' ').filter(|(from, _)| *from != origin) else {
        return;
    };
    match notice.split_once(' ').unwrap_or((notice, "")) {
        ("moved", tasks) => {
            tasks.split(' ').flat_map(str::parse).map(Signal::Moved).for_each(signal)
        }
        ("whisper", rest) => {
            let mut fields = rest.splitn(3, ' ').skip(1);
            if let (Some(Ok(task)), Some(text)) = (fields.next().map(str::parse), fields.next()) {
                signal(Signal::Whisper(task, text.into()));
            }
        }
        _ => signal(Signal::Missed),
    }
}
