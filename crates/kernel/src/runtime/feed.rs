//! Getting a task's updates to its watchers, without ever waiting for one.

use std::{
    collections::VecDeque,
    pin::Pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll, Waker},
    time::Duration,
};

use futures::Stream;
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use super::Update;
use crate::Refusal;

/// A watcher is cut off when it is this far behind and has read nothing for [`PATIENCE`],
const BACKLOG: usize = 4_096;
const PATIENCE: Duration = Duration::from_secs(10);
/// or when it is this far behind at all. Both count updates.
const MAX_BACKLOG: usize = 4 << 20;

/// Updates that were published together. Every watcher gets the same one.
#[derive(Debug)]
pub struct Burst {
    pub updates: Vec<Update>,
    encoded: OnceLock<Vec<u8>>,
}

impl Burst {
    pub(crate) fn new(updates: Vec<Update>) -> Arc<Self> {
        Arc::new(Self { updates, encoded: OnceLock::new() })
    }

    /// The updates as `encode` writes them. Only the first watcher to ask pays for that.
    pub fn encoded(&self, encode: impl FnOnce(&[Update]) -> Vec<u8>) -> &[u8] {
        self.encoded.get_or_init(|| encode(&self.updates))
    }
}

#[derive(Debug)]
struct Cursor {
    unread: VecDeque<Arc<Burst>>,
    backlog: usize,
    /// When it last read, or had nothing to read.
    kept_up: Instant,
    waker: Option<Waker>,
    /// How the stream ends, once `unread` is empty.
    end: Option<Result<(), Refusal>>,
}

impl Cursor {
    fn close(&mut self, end: Result<(), Refusal>) {
        self.end.get_or_insert(end);
        self.wake();
    }

    fn wake(&mut self) {
        if let Some(waker) = self.waker.take() {
            waker.wake();
        }
    }
}

/// The updates that follow a snapshot, with none missing. If it cannot go on, it ends with an
/// error; subscribing again catches up. Dropping it never stops the work.
#[derive(Debug)]
pub struct Watch {
    cursor: Arc<Mutex<Cursor>>,
    left: Arc<Notify>,
}

impl Stream for Watch {
    type Item = Result<Arc<Burst>, Refusal>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut cursor = self.cursor.lock();
        if let Some(burst) = cursor.unread.pop_front() {
            cursor.backlog -= burst.updates.len();
            if cursor.backlog > 0 {
                cursor.kept_up = Instant::now();
            }
            return Poll::Ready(Some(Ok(burst)));
        }
        match &mut cursor.end {
            Some(end) => Poll::Ready(std::mem::replace(end, Ok(())).err().map(Err)),
            None => {
                cursor.waker = Some(context.waker().clone());
                Poll::Pending
            }
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut cursor = self.cursor.lock();
        if cursor.end.replace(Ok(())).is_none() {
            self.left.notify_one();
        }
    }
}

#[derive(Debug)]
struct Watcher {
    cursor: Arc<Mutex<Cursor>>,
    /// It follows one message, and not the task's whole life.
    until_rest: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Feed {
    watchers: Vec<Watcher>,
    left: Arc<Notify>,
}

impl Feed {
    pub(crate) fn is_watched(&self) -> bool {
        !self.watchers.is_empty()
    }

    pub(crate) fn watch(&mut self, until_rest: bool) -> Watch {
        let cursor = Arc::new(Mutex::new(Cursor {
            unread: VecDeque::new(),
            backlog: 0,
            kept_up: Instant::now(),
            waker: None,
            end: None,
        }));
        self.watchers.push(Watcher { cursor: cursor.clone(), until_rest });
        Watch { cursor, left: self.left.clone() }
    }

    /// A watch that yields these updates and ends.
    pub(crate) fn once(updates: Vec<Update>) -> Watch {
        let mut feed = Self::default();
        let watch = feed.watch(true);
        feed.publish(updates);
        feed.close(Ok(()));
        watch
    }

    pub(crate) fn publish(&mut self, updates: Vec<Update>) {
        if updates.is_empty() || self.watchers.is_empty() {
            return;
        }
        let (burst, now) = (Burst::new(updates), Instant::now());
        self.watchers.retain(|watcher| {
            let mut cursor = watcher.cursor.lock();
            if cursor.backlog == 0 {
                cursor.kept_up = now;
            }
            let has_stalled = cursor.backlog > BACKLOG && now - cursor.kept_up > PATIENCE;
            if has_stalled || cursor.backlog > MAX_BACKLOG {
                cursor.unread = VecDeque::new();
                cursor.close(Err(Refusal::FellBehind));
            }
            if cursor.end.is_none() {
                cursor.backlog += burst.updates.len();
                cursor.unread.push_back(burst.clone());
                cursor.wake();
            }
            cursor.end.is_none()
        });
    }

    /// Ends the watches that follow one message.
    pub(crate) fn rest(&mut self) {
        for watcher in self.watchers.extract_if(.., |watcher| watcher.until_rest) {
            watcher.cursor.lock().close(Ok(()));
        }
    }

    pub(crate) fn close(&mut self, end: Result<(), Refusal>) {
        for watcher in self.watchers.drain(..) {
            watcher.cursor.lock().close(end.clone());
        }
    }

    /// Resolves when a watcher has gone away.
    pub(crate) async fn departure(&mut self) {
        self.left.notified().await;
        self.watchers.retain(|watcher| watcher.cursor.lock().end.is_none());
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.close(Err(Refusal::Stopping));
    }
}
