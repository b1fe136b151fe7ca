//! Keeps one stream open on a conversation: a message's own, and then a subscription.

use std::convert::Infallible;
use std::time::Duration;

use futures::{StreamExt, future, stream};
use protocol::extensions::ActivityParams;
use protocol::{
    Client, ClientError, ErrorKind, Events, SendMessageRequest, StreamResponse, TaskState, Text,
};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};

use super::{Link, News};

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// How long a message waits for an agent that is restarting, before it goes back to its author.
const SEND_PATIENCE: Duration = Duration::from_secs(20);

pub(super) struct Follower {
    client: Client,
    task: Option<Text>,
    context_id: Text,
    state: TaskState,
    stream: Option<Events>,
    /// How long to wait before the next subscription.
    pause: Duration,
    news: mpsc::Sender<News>,
    /// Still read after the person has moved on, so that an unsent message is never lost.
    report: mpsc::UnboundedSender<News>,
}

impl Follower {
    pub(super) fn new(
        client: Client,
        task: Option<Text>,
        context_id: Text,
        news: mpsc::Sender<News>,
        report: mpsc::UnboundedSender<News>,
    ) -> Self {
        let state = TaskState::Unspecified;
        Self { client, task, context_id, state, stream: None, pause: Duration::ZERO, news, report }
    }

    /// Runs until `outbox` is closed and everything in it has been sent.
    pub(super) async fn run(mut self, mut outbox: mpsc::UnboundedReceiver<SendMessageRequest>) {
        loop {
            let request = tokio::select! {
                biased;
                request = outbox.recv() => request,
                never = self.follow() => match never {},
            };
            let Some(request) = request else { return };
            self.send(request).await;
        }
    }

    /// Hands over to the message's stream once the agent accepts it. Its snapshot makes up for
    /// whatever the old stream had not delivered.
    async fn send(&mut self, mut request: SendMessageRequest) {
        let message = &mut request.message;
        message.context_id = self.context_id.clone();
        if message.task_id.is_empty() && !self.state.is_terminal() {
            message.task_id = self.task.clone().unwrap_or_default();
        }
        let answer = self.open_patiently(&request).await;
        let message = Box::new(request.message);
        match answer {
            Ok((first, rest)) => {
                self.track(&first);
                (self.stream, self.pause) = (Some(rest), Duration::ZERO);
                _ = self.news.send(News::Accepted(message, first)).await;
            }
            Err(error) => _ = self.report.send(News::Unsent(message, error)),
        }
    }

    async fn open_patiently(
        &mut self,
        request: &SendMessageRequest,
    ) -> Result<(StreamResponse, Events), ClientError> {
        // Only a tiny-harness promises that a repeated message has no second effect.
        let may_repeat = self.client.card().params::<ActivityParams>().is_some();
        let deadline = Instant::now() + SEND_PATIENCE;
        loop {
            let error = match self.client.stream(request.clone()).await {
                Ok(mut events) => {
                    return Ok((events.next().await.ok_or(ClientError::Dropped)??, events));
                }
                Err(error) => error,
            };
            let is_down = error.is_transient() && !matches!(error, ClientError::RateLimited { .. });
            if !(may_repeat && is_down) || Instant::now() > deadline {
                return Err(error);
            }
            self.tell(Link::Reconnecting(error)).await;
            sleep(SHORTEST_PAUSE * 2).await;
        }
    }

    /// Safe to cancel at any point: an event is read only when there is room to pass it on.
    async fn follow(&mut self) -> Infallible {
        loop {
            self.drain().await;
            let is_settled = self.state.is_terminal()
                || !(self.client.streams()
                    || self.state.is_active()
                    || self.state == TaskState::Unspecified);
            let Some(task) = self.task.clone().filter(|_| !is_settled) else { break };
            sleep(self.pause).await;
            self.pause = (self.pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            match self.subscribe(&task).await {
                Ok(events) => {
                    self.stream = Some(events);
                    self.tell(Link::Connected).await;
                }
                Err(error) if error.is_transient() => {
                    self.pause = error.retry_after().unwrap_or_default().max(self.pause);
                    self.tell(Link::Reconnecting(error)).await;
                }
                Err(error) => break self.tell(Link::Lost(error)).await,
            }
        }
        future::pending().await
    }

    async fn drain(&mut self) {
        let news = self.news.clone();
        let opened = Instant::now();
        while let Some(events) = &mut self.stream
            && let Ok(room) = news.reserve().await
        {
            match events.next().await {
                Some(Ok(event)) => {
                    self.track(&event);
                    room.send(News::Event(event));
                }
                Some(Err(error)) if self.task.is_some() && !self.state.is_terminal() => {
                    room.send(News::Link(Link::Reconnecting(error)));
                }
                Some(Err(_)) => {}
                None => self.stream = None,
            }
        }
        if opened.elapsed() > LONGEST_PAUSE {
            self.pause = Duration::ZERO;
        }
    }

    /// A task that has ended cannot be subscribed to, and is read instead.
    async fn subscribe(&mut self, task: &str) -> Result<Events, ClientError> {
        if self.client.streams() {
            match self.client.subscribe(task).await {
                Err(error) if error.kind() == Some(ErrorKind::UnsupportedOperation) => {}
                opened => return opened,
            }
        }
        let task = self.client.get(task, None).await?;
        Ok(stream::iter([Ok(StreamResponse::Task(task))]).boxed())
    }

    fn track(&mut self, event: &StreamResponse) {
        if let Some(context_id) = event.context_id() {
            self.context_id = context_id.clone();
        }
        if let Some(status) = event.status() {
            (self.task, self.state) = (event.task_id().cloned(), status.state);
        }
    }

    async fn tell(&mut self, link: Link) {
        _ = self.news.send(News::Link(link)).await;
    }
}
