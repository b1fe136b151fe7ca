//! Does the I/O that the application asks for, and reports back as [`News`].

mod follower;
mod session;

use protocol::extensions::{Command, CommandsParams};
use protocol::{
    Client, ClientError, ListTasksRequest, ListTasksResponse, Message, SendMessageRequest,
    StreamResponse, Task, Text,
};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tui_cards::media::{self, Picture};
use url::Url;

use self::follower::Follower;
pub use self::session::connect;
use crate::conversation::Key;

/// How many events may wait for the screen before the stream is left unread.
const BACKLOG: usize = 1024;
/// What A2A allows. A filter may have to read every page.
const LARGEST_PAGE: i32 = 100;

pub(crate) enum Request {
    /// Follows this task, or with `None` a conversation that has yet to begin.
    Open(Option<Text>),
    /// Goes on in the conversation of a task that has ended.
    Leave {
        context_id: Text,
    },
    /// Sends to the open task, or starts one if the message names none and none is open.
    Send(Box<SendMessageRequest>),
    /// Sends a message whose outcome is of no interest.
    Report(Box<SendMessageRequest>),
    Cancel(Text),
    Backfill(Text),
    /// Reads a sub-task for its goal.
    Describe(Text),
    List {
        page_token: Text,
    },
    /// Reads the commands again: a tool server that starts slowly adds its own late.
    Commands,
    LoadImage(Key, Url),
}

pub(crate) enum News {
    Event(StreamResponse),
    /// The agent took a message, and this is the first event of its answer.
    Accepted(Box<Message>, StreamResponse),
    Unsent(Box<Message>, ClientError),
    Link(Link),
    Canceled(Result<Task, ClientError>),
    Backfill(Result<Task, ClientError>),
    Described(Task),
    Commands(Vec<Command>),
    Listed(Result<ListTasksResponse, ClientError>),
    Image(Key, Url, Result<Picture, media::Error>),
}

/// The state of the connection to the agent.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Link {
    #[default]
    Connected,
    Reconnecting(ClientError),
    /// Trying again would not help.
    Lost(ClientError),
}

/// Dropping it ends all of its work.
pub(crate) struct Network {
    client: Client,
    jobs: JoinSet<()>,
    report: mpsc::UnboundedSender<News>,
    reports: mpsc::UnboundedReceiver<News>,
    /// The two ends of the follower. Both are replaced with it, so no event of a task that was
    /// left can reach the next.
    outbox: mpsc::UnboundedSender<SendMessageRequest>,
    events: mpsc::Receiver<News>,
}

impl Network {
    /// It follows nothing until it gets [`Request::Open`].
    pub(crate) fn new(client: Client) -> Self {
        let (report, reports) = mpsc::unbounded_channel();
        let (outbox, events) = (mpsc::unbounded_channel().0, mpsc::channel(1).1);
        Self { client, jobs: JoinSet::new(), report, reports, outbox, events }
    }

    pub(crate) async fn next(&mut self) -> News {
        tokio::select! {
            biased;
            Some(news) = self.reports.recv() => news,
            Some(news) = self.events.recv() => news,
        }
    }

    pub(crate) fn start(&mut self, request: Request) {
        while self.jobs.try_join_next().is_some() {}
        let client = self.client.clone();
        match request {
            Request::Open(task) => self.follow(task, Text::default()),
            Request::Leave { context_id } => self.follow(None, context_id),
            Request::Send(request) => _ = self.outbox.send(*request),
            Request::Report(request) => {
                _ = self.jobs.spawn(async move { _ = client.send(*request).await })
            }
            Request::Cancel(id) => {
                self.ask(async move { Some(News::Canceled(client.cancel(&id).await)) })
            }
            Request::Backfill(id) => {
                self.ask(async move { Some(News::Backfill(client.get(&id, None).await)) });
            }
            Request::Describe(id) => {
                self.ask(async move { client.get(&id, Some(0)).await.ok().map(News::Described) });
            }
            Request::List { page_token } => {
                let request = ListTasksRequest {
                    page_token,
                    page_size: Some(LARGEST_PAGE),
                    ..ListTasksRequest::default()
                };
                self.ask(async move { Some(News::Listed(client.list(request).await)) });
            }
            Request::Commands => self.ask(async move {
                let params: CommandsParams = client.current_card().await.ok()?.params()?;
                Some(News::Commands(params.commands))
            }),
            Request::LoadImage(card, url) => {
                self.ask(
                    async move { Some(News::Image(card, url.clone(), media::fetch(url).await)) },
                );
            }
        }
    }

    fn ask(&mut self, job: impl Future<Output = Option<News>> + Send + 'static) {
        let report = self.report.clone();
        self.jobs.spawn(async move { _ = job.await.map(|news| report.send(news).is_ok()) });
    }

    fn follow(&mut self, task: Option<Text>, context_id: Text) {
        let (outbox, messages) = mpsc::unbounded_channel();
        let (news, events) = mpsc::channel(BACKLOG);
        (self.outbox, self.events) = (outbox, events);
        let follower =
            Follower::new(self.client.clone(), task, context_id, news, self.report.clone());
        self.jobs.spawn(follower.run(messages));
    }
}
