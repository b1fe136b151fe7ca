//! Follows one remote task to its end, through dropped streams and outages.
//!
//! A stream only says when to look. What is reported comes from reading the task, so a missed
//! event loses nothing, and an agent that cannot stream takes the same path.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use kernel::ports::{Delegation, RemoteReport, RemoteState};
use protocol::{
    Client, ClientError, ErrorKind, Events, Message, Part, SendMessageConfiguration,
    SendMessageRequest, StreamResponse,
};
use tokio::time::{Instant, sleep, timeout};

use super::{Remote, outcome};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Someone is waiting to hear whether a new sub-task began, so it fails fast.
const START_PATIENCE: Duration = Duration::from_secs(3);
/// A connection can die without closing, so a stream this quiet is opened again.
const SILENCE: Duration = Duration::from_secs(120);

pub(super) struct Follower {
    remote: Arc<Remote>,
    task: Option<String>,
    /// Until the agent has accepted it.
    message: Option<Message>,
    events: Option<Events>,
    /// The snapshot that opens the stream of an answer may still show the question.
    skips_snapshot: bool,
    /// Before the next connection: none at first, then growing while nothing changes.
    pause: Duration,
    reported: Option<RemoteState>,
}

impl Follower {
    pub(super) fn new(remote: Arc<Remote>, delegation: Delegation) -> Self {
        let Delegation { remote_task: task, message } = delegation;
        let message = message.map(|(id, text)| Message {
            message_id: id.as_str().into(),
            task_id: task.as_deref().unwrap_or_default().into(),
            ..Message::user(vec![Part::text(text)])
        });
        let pause = Duration::ZERO;
        Self { remote, task, message, events: None, skips_snapshot: false, pause, reported: None }
    }

    /// The next change, or `None` after the last.
    pub(super) async fn next_report(&mut self) -> Option<RemoteReport> {
        use RemoteState::{Answered, Canceled, Failed};
        if matches!(self.reported, Some(Answered { .. } | Failed { .. } | Canceled)) {
            return None;
        }
        loop {
            let state = self.observe_patiently().await;
            if self.reported.as_ref() != Some(&state) {
                self.pause = FIRST_PAUSE;
                self.reported = Some(state.clone());
                return Some(RemoteReport { remote_task: self.task.clone(), state });
            }
        }
    }

    async fn observe_patiently(&mut self) -> RemoteState {
        let mut failing_since = None;
        loop {
            let error = match self.observe().await {
                Ok(state) => return state,
                Err(error) => error,
            };
            let patience = match (&self.task, error.retry_after()) {
                (None, None) => START_PATIENCE.min(self.remote.reconnect_timeout),
                _ => self.remote.reconnect_timeout,
            };
            self.pause = self.pause.max(error.retry_after().unwrap_or_default());
            let waited = failing_since.get_or_insert_with(Instant::now).elapsed();
            if !error.is_transient() || waited.saturating_add(self.pause) > patience {
                return RemoteState::Failed { cause: self.remote.describe(&error) };
            }
        }
    }

    /// Waits for a sign that the task may have changed, and says how it stands.
    async fn observe(&mut self) -> Result<RemoteState, ClientError> {
        let remote = self.remote.clone();
        if self.events.is_none() {
            sleep(self.pause).await;
            self.pause = (self.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        }
        let client = remote.client().await?;
        let mut events = match self.events.take() {
            Some(events) => events,
            None => self.open(client).await?,
        };
        // However a stream ends, the task is read next, and that tells an outage from an ending.
        while let Ok(Some(Ok(event))) = timeout(SILENCE, events.next()).await {
            let is_stale = std::mem::take(&mut self.skips_snapshot);
            let (id, status) = match &event {
                StreamResponse::Message(reply) if self.task.is_none() || is_stale => {
                    return Ok(RemoteState::Answered { text: outcome::text_of(&reply.parts) });
                }
                StreamResponse::Message(_) | StreamResponse::ArtifactUpdate(_) => continue,
                StreamResponse::Task(task) if is_stale && !task.status.state.is_active() => {
                    continue;
                }
                StreamResponse::Task(task) => (&task.id, &task.status),
                StreamResponse::StatusUpdate(update) => (&update.task_id, &update.status),
            };
            self.task.get_or_insert_with(|| id.to_string());
            self.events = Some(events);
            if status.state.is_active() {
                return Ok(RemoteState::Working);
            }
            break;
        }
        let Some(id) = &self.task else {
            return Ok(RemoteState::Failed { cause: format!("{} began no task", remote.name) });
        };
        let task = client.get(id, None).await.inspect_err(|_| self.events = None)?;
        Ok(outcome::of(&task, || outcome::link(&remote, client, id)))
    }

    async fn open(&mut self, client: &Client) -> Result<Events, ClientError> {
        let opening = async {
            match (&self.message, &self.task) {
                (Some(message), _) => client.stream(request(client, message)).await,
                (None, Some(id)) if client.streams() => client.subscribe(id).await,
                (None, _) => Ok(stream::empty().boxed()),
            }
        };
        let events = match timeout(self.remote.reconnect_timeout, opening).await {
            // A task that has ended takes no message and no subscriber, but it can be read.
            Ok(Err(error))
                if self.task.is_some() && error.kind() == Some(ErrorKind::UnsupportedOperation) =>
            {
                stream::empty().boxed()
            }
            Ok(opened) => opened?,
            Err(_) if self.task.is_some() => stream::empty().boxed(),
            Err(_) => {
                let (url, cause) = (self.remote.url.to_string(), "it did not answer".into());
                return Err(ClientError::Unreachable { url, cause });
            }
        };
        self.skips_snapshot = self.message.take().is_some() && self.task.is_some();
        Ok(events)
    }
}

fn request(client: &Client, message: &Message) -> SendMessageRequest {
    // Without a stream, only an early return names a new task in time to cancel it.
    let return_immediately = !client.streams() && message.task_id.is_empty();
    // Only its words reach our model and our people, so it should draw no cards.
    let accepted_output_modes = vec!["text/plain".into(), "application/json".into()];
    let configuration = SendMessageConfiguration {
        return_immediately,
        accepted_output_modes,
        ..Default::default()
    };
    SendMessageRequest { configuration: Some(configuration), ..message.clone().into() }
}
