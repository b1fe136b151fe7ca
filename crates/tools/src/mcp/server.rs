//! Keeps one server running and its list of tools current, and sends it calls.

use std::{path::Path, sync::Arc, time::Duration};

use kernel::{
    ConfigError,
    ports::{Arguments, ToolError, ToolOutput},
};
use parking_lot::Mutex;
use rmcp::{
    Peer, RoleClient,
    model::{CallToolRequestParams, CallToolResponse},
};
use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{
    McpConfig,
    endpoint::Endpoint,
    failure,
    offer::Offer,
    output,
    process::Process,
    session::{self, Client},
};

const START_TIMEOUT: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long a call waits for a restart. It is under the default timeout of a write, which would
/// otherwise end as unknown without ever having been sent.
const RESTART_PATIENCE: Duration = Duration::from_secs(20);
/// Time to read the last answers of a process that has exited.
const LINGER: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub(super) enum Link {
    /// The first attempt is under way.
    Starting,
    Up(Peer<RoleClient>),
    /// It was up, and the next attempt has not ended yet.
    Lost,
    Failed(String),
    Stopped,
}

pub(super) struct Server {
    config: McpConfig,
    endpoint: Endpoint,
    client: Client,
    pub link: watch::Sender<Link>,
    /// Kept while the server is down, so that a restart does not change the prompt.
    pub offer: Mutex<Offer>,
    /// Rung by a call that finds the server down, to cut the pause short.
    wanted: Notify,
}

impl Server {
    pub(super) fn new(name: &str, config: McpConfig, base: &Path) -> Result<Self, ConfigError> {
        let (endpoint, secrets) = Endpoint::resolve(name, &config, base)?;
        Ok(Self {
            config,
            endpoint,
            client: Client { server: name.into(), secrets: secrets.into(), stale: Arc::default() },
            link: watch::Sender::new(Link::Starting),
            offer: Mutex::default(),
            wanted: Notify::new(),
        })
    }

    pub(super) fn name(&self) -> &str {
        &self.client.server
    }

    /// Connects again and again until `stop`, and calls `publish` after each new offer.
    pub(super) async fn supervise(&self, stop: CancellationToken, publish: impl Fn()) {
        let mut pause = FIRST_PAUSE;
        let mut last_cause = String::new();
        loop {
            let began = Instant::now();
            let mut process = None;
            let cause = stop.run_until_cancelled(self.serve(&mut process, &publish)).await;
            let was_up = matches!(*self.link.borrow(), Link::Up(_));
            if was_up {
                self.link.send_replace(Link::Lost);
            }
            let exit = match process {
                Some(process) => process.stop().await,
                None => None,
            };
            let Some(cause) = cause else { break };

            let cause = self.client.secrets.masked(exit.unwrap_or(cause));
            if was_up || cause != last_cause {
                tracing::warn!("MCP server {} is down and will be retried: {cause}", self.name());
            }
            if !was_up {
                self.link.send_replace(Link::Failed(cause.clone()));
            } else if began.elapsed() > LONGEST_PAUSE {
                pause = FIRST_PAUSE;
            }
            last_cause = cause;
            tokio::select! {
                () = stop.cancelled() => break,
                () = self.wanted.notified() => {}
                () = sleep(pause) => pause = LONGEST_PAUSE.min(pause * 2),
            }
        }
        self.link.send_replace(Link::Stopped);
    }

    /// One connection from start to end. Returns why it ended; dropping it closes the connection.
    async fn serve(&self, process: &mut Option<Process>, publish: &impl Fn()) -> String {
        let connect = async {
            let session = self.client.connect(&self.endpoint, process).await?;
            self.read_offer(session.peer(), publish).await.map(|()| session)
        };
        let session = match self.in_time(connect).await {
            Ok(session) => session,
            Err(cause) => return cause,
        };
        let peer = session.peer().clone();
        self.link.send_replace(Link::Up(peer.clone()));

        let refresh = async {
            loop {
                self.client.stale.notified().await;
                if let Err(cause) = self.in_time(self.read_offer(&peer, publish)).await {
                    break cause;
                }
                // A server that announces a change on every listing must not make us spin.
                sleep(FIRST_PAUSE).await;
            }
        };
        // A grandchild can hold the pipes open after the server itself has died.
        let exited = async {
            match process {
                Some(process) => process.exited().await,
                None => std::future::pending().await,
            }
            sleep(LINGER).await;
        };
        tokio::select! {
            cause = refresh => cause,
            () = exited => "it exited".into(),
            _ = session.waiting() => "the connection closed".into(),
            () = self.client.follow_changes(&peer) => "it ended our subscription".into(),
        }
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, String>>) -> Result<T, String> {
        let limit = self.config.start_timeout.unwrap_or(kernel::Period(START_TIMEOUT));
        let late = |_| Err(format!("it did not list its tools within {limit} (start_timeout)"));
        timeout(limit.0, work).await.unwrap_or_else(late)
    }

    async fn read_offer(&self, peer: &Peer<RoleClient>, publish: &impl Fn()) -> Result<(), String> {
        let offer = Offer::new(self.name(), &self.config, session::list_tools(peer).await?);
        {
            let mut current = self.offer.lock();
            for warning in offer.warnings.iter().filter(|new| !current.warnings.contains(new)) {
                tracing::warn!("MCP server {}: {warning}", self.name());
            }
            *current = offer;
        }
        publish();
        Ok(())
    }

    pub(super) async fn call(
        &self,
        tool: String,
        arguments: Arguments,
    ) -> Result<ToolOutput, ToolError> {
        let secrets = &self.client.secrets;
        let describe =
            |cause: &str| secrets.masked(format!("the {} server failed: {cause}", self.name()));
        let peer = timeout(RESTART_PATIENCE, self.peer()).await.ok().flatten();
        let peer = peer.ok_or_else(|| ToolError::NotRun(describe("it is not running")))?;

        let request = CallToolRequestParams::new(tool).with_arguments(arguments);
        let error = match peer.call_tool_once(request).await {
            Ok(CallToolResponse::Complete(result)) => {
                return Ok(output::from_result(result, secrets));
            }
            Ok(_) => {
                let cause = "it asked for input or began a background task, which is not supported";
                return Err(ToolError::Interrupted(describe(cause)));
            }
            Err(error) => error,
        };
        // The tool may be gone, or an HTTP session forgotten. Listing again finds out which.
        self.client.stale.notify_one();
        if let Some(refusal) = failure::refusal(&error) {
            let text = secrets.masked(refusal.into());
            return Ok(ToolOutput { text, is_error: true, ..ToolOutput::default() });
        }
        Err(match failure::of_request(&error) {
            ToolError::NotRun(cause) => ToolError::NotRun(describe(&cause)),
            ToolError::Interrupted(cause) => ToolError::Interrupted(describe(&cause)),
        })
    }

    /// The live connection, or that of the next attempt.
    async fn peer(&self) -> Option<Peer<RoleClient>> {
        let mut link = self.link.subscribe();
        let mut is_next_attempt = false;
        loop {
            match &*link.borrow_and_update() {
                Link::Up(peer) if !peer.is_transport_closed() => return Some(peer.clone()),
                Link::Failed(_) if is_next_attempt => return None,
                Link::Stopped => return None,
                _ => self.wanted.notify_one(),
            }
            link.changed().await.ok()?;
            is_next_attempt = true;
        }
    }
}
