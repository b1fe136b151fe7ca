//! The load: one task from its first message to its end, with each request sent to any node.

use std::cell::RefCell;

use fastrand::Rng;
use futures::{StreamExt, future::join_all};
use protocol::{ClientError, ErrorKind, Message, Part, Task, Text, extensions::TaskRef};
use tokio::time::{Instant, sleep};

use crate::{
    card::Card,
    fleet::{Fleet, PATIENCE, PAUSE},
    tally::Violation,
    watcher::Watcher,
};

/// More events than the sockets to a reader hold.
const FLOOD: &str = "30000";

/// What a person did and was told, for the audit.
#[derive(Default)]
pub(crate) struct Record {
    pub task: Text,
    /// The ids of the messages that a node said it had taken.
    pub acknowledged: Vec<Text>,
    pub writes: Vec<Write>,
    pub watchers: Vec<Watcher>,
}

pub(crate) struct Write {
    pub key: String,
    /// How many presses on Confirm were accepted.
    pub confirmations: usize,
}

pub(crate) struct Conversation<'a> {
    fleet: &'a Fleet,
    rng: RefCell<Rng>,
    record: RefCell<Record>,
}

/// Why a conversation cannot go on.
struct Halt(Violation, String);

impl From<ClientError> for Halt {
    fn from(error: ClientError) -> Self {
        let violation =
            if error.is_transient() { Violation::TaskStuck } else { Violation::Misbehaved };
        Self(violation, error.to_string())
    }
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(fleet: &'a Fleet, rng: Rng) -> Self {
        Self { fleet, rng: rng.into(), record: RefCell::default() }
    }

    /// A few replies, writes and sub-tasks, with two watchers.
    pub(crate) async fn chat(self) -> Record {
        let talk = async {
            for _ in 0..=self.roll(5) {
                match self.roll(6) {
                    0 | 1 => self.write().await?,
                    2 => self.delegate().await?,
                    // The next message comes in the middle of this reply.
                    3 => self.say(&self.prompt()).await?,
                    _ => self.ask(&self.prompt()).await.map(drop)?,
                }
            }
            self.end().await
        };
        let outcome = async {
            self.say(&self.prompt()).await?;
            let id = self.id();
            let watch = async || Ok(Watcher::default().follow(self.fleet, &id, None).await?);
            let (a, b, ()) = tokio::try_join!(watch(), watch(), talk)?;
            Ok(vec![a, b])
        };
        let outcome = outcome.await;
        self.close(outcome)
    }

    /// A long reply, which must finish while its watcher reads none of it.
    pub(crate) async fn flood(self) -> Record {
        let outcome = async {
            self.ask("1").await?;
            let id = self.id();
            let stalled = self.fleet.insist(async |client| client.subscribe(&id).await).await?;
            self.ask(FLOOD).await?;
            let watch =
                async { Ok(Watcher::default().follow(self.fleet, &id, Some(stalled)).await?) };
            Ok(vec![tokio::try_join!(watch, self.end())?.0])
        };
        let outcome = outcome.await;
        self.close(outcome)
    }

    /// Has a write proposed, and answers it twice at once, or once, or not at all.
    async fn write(&self) -> Result<(), Halt> {
        self.rest().await?;
        let key = format!("key-{:016x}", self.rng.borrow_mut().u64(..));
        self.record.borrow_mut().writes.push(Write { key: key.clone(), confirmations: 0 });
        let task = self.ask(&format!(r#"call ledger__record {{"key":"{key}"}}"#)).await?;
        let cards = Card::all_for(&task, &key);
        let [card] = &cards[..] else {
            return Err(Halt(Violation::Misbehaved, format!("{key} has {} cards", cards.len())));
        };
        const CONFIRM: &str = "harness.confirm";
        const DISMISS: &str = "harness.dismiss";
        let choices: [&[&str]; 6] = [
            &[CONFIRM],
            &[CONFIRM, CONFIRM],
            &[CONFIRM, CONFIRM],
            &[CONFIRM, DISMISS],
            &[DISMISS],
            &[],
        ];
        let presses = choices[self.roll(choices.len())].iter().map(async |event| {
            match self.send(card.press(event).into_iter().collect()).await {
                Ok(()) => Ok(usize::from(*event == CONFIRM)),
                // The other press came first.
                Err(error) if error.kind() == Some(ErrorKind::InvalidParams) => Ok(0),
                Err(error) => Err(error),
            }
        });
        let confirmations = join_all(presses).await.into_iter().sum::<Result<_, _>>()?;
        if let Some(write) = self.record.borrow_mut().writes.last_mut() {
            write.confirmations = confirmations;
        }
        Ok(())
    }

    /// Has a sub-task started, which a fault may leave on another node than its parent.
    async fn delegate(&self) -> Result<(), Halt> {
        self.rest().await?;
        self.say(&format!(r#"call spawn_subtask {{"name":"Count","goal":"{}"}}"#, self.prompt()))
            .await
    }

    /// Cancels the task wherever it is, or completes it once it is at rest.
    async fn end(&self) -> Result<(), Halt> {
        let id = self.id();
        if self.roll(4) == 0 {
            let canceled = self.fleet.insist(async |client| client.cancel(&id).await).await;
            // An earlier try may have done it.
            if canceled.as_ref().err().and_then(ClientError::kind)
                != Some(ErrorKind::TaskNotCancelable)
            {
                canceled?;
            }
        } else {
            self.rest().await?;
            self.deliver(vec![Part::complete()]).await?;
        }
        Ok(())
    }

    async fn ask(&self, text: &str) -> Result<Task, Halt> {
        self.say(text).await?;
        self.rest().await
    }

    async fn say(&self, text: &str) -> Result<(), Halt> {
        Ok(self.send(vec![Part::text(text)]).await?)
    }

    /// Sends a message that the task's history must hold from then on.
    async fn send(&self, parts: Vec<Part>) -> Result<(), ClientError> {
        let id = self.deliver(parts).await?;
        self.record.borrow_mut().acknowledged.push(id);
        Ok(())
    }

    /// Repeats a message under one id until a stream's first event acknowledges it.
    async fn deliver(&self, parts: Vec<Part>) -> Result<Text, ClientError> {
        let message = Message { task_id: self.id(), ..Message::user(parts) };
        let first = self.fleet.insist(async |client| {
            client.stream(message.clone()).await?.next().await.ok_or(ClientError::Dropped)?
        });
        let task = first.await?.task_id().cloned().unwrap_or_default();
        self.record.borrow_mut().task = task;
        Ok(message.message_id)
    }

    /// Waits by reading only, so that the nodes must resume the work without being prodded.
    async fn rest(&self) -> Result<Task, Halt> {
        let (id, deadline) = (self.id(), Instant::now() + PATIENCE);
        while Instant::now() < deadline {
            let task = self.fleet.insist(async |client| client.get(&id, Some(0)).await).await?;
            if !task.status.state.is_active() && sub_tasks(&task).iter().all(has_ended) {
                return Ok(task);
            }
            sleep(PAUSE * 2).await;
        }
        Err(Halt(Violation::TaskStuck, "it or a sub-task is still working".into()))
    }

    fn close(self, outcome: Result<Vec<Watcher>, Halt>) -> Record {
        let mut record = self.record.into_inner();
        match outcome {
            Ok(watchers) => record.watchers = watchers,
            Err(Halt(violation, why)) => {
                self.fleet.tally.report(violation, format!("{}: {why}", record.task))
            }
        }
        record
    }

    /// Asks the synthetic model for a reply that takes up to a second.
    fn prompt(&self) -> String {
        format!("{}@50", 1 + self.roll(50))
    }

    fn roll(&self, sides: usize) -> usize {
        self.rng.borrow_mut().usize(..sides)
    }

    fn id(&self) -> Text {
        self.record.borrow().task.clone()
    }
}

pub(crate) fn sub_tasks(task: &Task) -> &[TaskRef] {
    task.metadata.task.as_ref().map_or(&[], |details| &details.sub_tasks)
}

pub(crate) fn has_ended(sub_task: &TaskRef) -> bool {
    matches!(sub_task.state.as_deref(), Some("COMPLETED" | "CANCELED"))
}
