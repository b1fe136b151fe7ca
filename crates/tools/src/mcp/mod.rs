//! The tools port over any number of MCP servers, each of which starts and fails on its own.

mod config;
mod endpoint;
mod failure;
mod group;
mod json;
mod offer;
mod output;
mod process;
mod server;
mod session;

use std::{collections::HashMap, path::Path, sync::Arc};

use async_trait::async_trait;
use indexmap::IndexMap;
use kernel::{
    ConfigError,
    ports::{Arguments, Effect, Tool, ToolError, ToolOutput, Tools},
};
use parking_lot::RwLock;
use tokio_util::sync::CancellationToken;

use self::server::{Link, Server};
pub use self::{
    config::{McpConfig, ToolConfig},
    json::read_mcp_json,
    offer::tool_prefix,
};

/// The configured MCP servers. Dropping this stops them; [`Self::shutdown`] also waits for that.
pub struct McpServers {
    registry: Arc<Registry>,
    stop: CancellationToken,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ServerStatus {
    pub name: String,
    /// Why it is not running. This may hold the last lines that it printed.
    pub failure: Option<String>,
    /// How many of its tools run without confirmation.
    pub reads: usize,
    pub writes: usize,
    /// Tools that were left out, and settings that name no tool.
    pub warnings: Vec<String>,
}

impl McpServers {
    /// Checks the settings, and starts every server in the background of the current runtime.
    /// Commands run in `base`.
    pub fn start(
        configs: IndexMap<String, McpConfig>,
        base: &Path,
    ) -> Result<Arc<Self>, ConfigError> {
        let servers = configs.into_iter().map(|(name, config)| Server::new(&name, config, base));
        let servers = servers.collect::<Result<_, _>>()?;
        let registry = Arc::new(Registry { servers, directory: RwLock::default() });
        let stop = CancellationToken::new();
        for index in 0..registry.servers.len() {
            let (registry, stop) = (registry.clone(), stop.clone());
            tokio::spawn(async move {
                registry.servers[index].supervise(stop, || registry.publish()).await;
            });
        }
        Ok(Arc::new(Self { registry, stop }))
    }

    /// How each server is doing. After [`Tools::ready`], none is on its first start.
    pub fn status(&self) -> Vec<ServerStatus> {
        let status = |server: &Server| {
            let failure = match &*server.link.borrow() {
                Link::Up(_) => None,
                Link::Starting => Some("it is still starting".into()),
                Link::Lost => Some("it stopped, and is being restarted".into()),
                Link::Failed(cause) => Some(cause.clone()),
                Link::Stopped => Some("it was shut down".into()),
            };
            let offer = server.offer.lock();
            let reads = offer.tools.values().filter(|tool| tool.effect == Effect::Read).count();
            let (writes, warnings) = (offer.tools.len() - reads, offer.warnings.clone());
            ServerStatus { name: server.name().into(), failure, reads, writes, warnings }
        };
        self.registry.servers.iter().map(status).collect()
    }

    /// Stops every server. Within about a second, no process that they started is left.
    pub async fn shutdown(&self) {
        self.stop.cancel();
        self.until_all(|link| matches!(link, Link::Stopped)).await;
    }

    async fn until_all(&self, condition: fn(&Link) -> bool) {
        for server in &self.registry.servers {
            // The sender lives as long as the server does.
            server.link.subscribe().wait_for(condition).await.ok();
        }
    }
}

impl Drop for McpServers {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

#[async_trait]
impl Tools for McpServers {
    fn list(&self) -> Arc<[Tool]> {
        self.registry.directory.read().tools.clone()
    }

    async fn ready(&self) {
        self.until_all(|link| !matches!(link, Link::Starting)).await;
    }

    async fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, ToolError> {
        let route = self.registry.directory.read().routes.get(name).cloned();
        let (server, tool) =
            route.ok_or_else(|| ToolError::NotRun(format!("there is no tool {name}")))?;
        self.registry.servers[server].call(tool, arguments).await
    }
}

struct Registry {
    servers: Vec<Server>,
    directory: RwLock<Directory>,
}

#[derive(Default)]
struct Directory {
    tools: Arc<[Tool]>,
    /// From the model's name for a tool to its server's index and that server's name for it.
    routes: HashMap<String, (usize, String)>,
}

impl Registry {
    fn publish(&self) {
        let mut directory = self.directory.write();
        let mut tools = Vec::new();
        directory.routes.clear();
        for (index, server) in self.servers.iter().enumerate() {
            for (name, tool) in &server.offer.lock().tools {
                // Only a server that copies another tool's hashed alias can take a name twice.
                directory.routes.entry(tool.spec.name.clone()).or_insert_with(|| {
                    tools.push(tool.clone());
                    (index, name.clone())
                });
            }
        }
        if *directory.tools != *tools {
            directory.tools = tools.into();
        }
    }
}
