//! A running agent.

use std::{sync::Arc, time::Duration};

use futures::future::OptionFuture;
use kernel::Harness;
use store::ServerLock;
use telemetry::Telemetry;
use tokio_util::task::AbortOnDropHandle;
use tools::McpServers;

use crate::Builder;

/// How long a confirmed write may go on once the agent has been told to stop.
const WRITE_GRACE: Duration = Duration::from_millis(2_500);

/// A running agent. Keep it for as long as its routes are served, then call [`Agent::shut_down`].
pub struct Agent {
    pub(crate) harness: Harness,
    pub(crate) router: axum::Router,
    pub(crate) mcp: Option<Arc<McpServers>>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) lock: Option<ServerLock>,
    pub(crate) _retention: Option<AbortOnDropHandle<()>>,
}

impl Agent {
    /// An agent with the default configuration. [`Builder::from`] starts from another.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The agent's routes: A2A, AG-UI, the web UI and the rest. They can be nested under a path.
    pub fn router(&self) -> axum::Router {
        self.router.clone()
    }

    /// The agent without HTTP, for sending to it and watching it from the same process.
    pub fn harness(&self) -> &Harness {
        &self.harness
    }

    /// Ends every stream, lets running writes finish for a moment, and stops the MCP servers.
    /// Unfinished turns go on at the next start.
    pub async fn shut_down(&self) {
        self.harness.shut_down(WRITE_GRACE).await;
        let mcp = OptionFuture::from(self.mcp.as_ref().map(|mcp| mcp.shutdown()));
        tokio::join!(mcp, self.telemetry.shut_down());
    }

    /// Tells a second `tiny-harness` on the same store where to attach.
    pub(crate) fn announce(&self, url: &str) {
        if let Some(Err(error)) = self.lock.as_ref().map(|lock| lock.announce(url)) {
            tracing::warn!(%error, "cannot record this server's address beside the store");
        }
    }
}
