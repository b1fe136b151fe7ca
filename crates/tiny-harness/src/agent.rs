//! The wiring: from a configuration to a running agent. Only this crate knows every part.

use std::{path::PathBuf, sync::Arc, time::Duration};

use kernel::{Harness, Ports, Settings};
use knowledge::Library;
use store::{Location, ServerLock, Sqlite};
use tools::{McpServers, RemoteAgents, SkillFolders};

use crate::{Config, Error};

/// How long a confirmed write may go on once the agent has been told to stop.
const WRITE_GRACE: Duration = Duration::from_millis(2_500);

/// A running agent.
pub struct Agent {
    harness: Harness,
    options: server::Options,
    mcp: Option<Arc<McpServers>>,
    lock: ServerLock,
}

/// Settings that have been checked, and the sole right to run the store's tasks.
pub(crate) struct Claim {
    settings: Settings,
    options: server::Options,
    lock: ServerLock,
}

impl Agent {
    /// Starts the agent that `config` describes, and resumes what its store holds unfinished.
    /// MCP servers start, and documents are indexed, in the background.
    pub async fn start(config: &Config) -> Result<Self, Error> {
        Self::start_claimed(config, Self::claim(config)?).await
    }

    pub(crate) fn claim(config: &Config) -> Result<Claim, Error> {
        let (settings, options) = (config.settings()?, config.server_options()?);
        let Location::Sqlite(path) = config.store_location()?;
        Ok(Claim { settings, options, lock: ServerLock::acquire(&path)? })
    }

    pub(crate) async fn start_claimed(config: &Config, claim: Claim) -> Result<Self, Error> {
        let Claim { settings, mut options, lock } = claim;
        let model = models::connect(&config.model).map_err(Error::config)?;
        if model.identity().provider == "none" {
            options.profile.notice = Some(models::NO_MODEL_NOTICE.into());
        }
        let mut ports = Ports::new(config.open_store()?, model);
        ports.skills = config.skills()?.map(|skills| Arc::new(skills) as _);
        ports.agents = config.remote_agents()?.map(|agents| Arc::new(agents) as _);
        ports.knowledge = config.library()?.map(|library| library as _);
        let mcp = config.start_mcp()?;
        ports.tools = mcp.clone().map(|servers| servers as _);
        Ok(Self { harness: Harness::start(settings, ports), options, mcp, lock })
    }

    /// The agent's routes: A2A, the web UI and the rest.
    pub fn router(&self) -> axum::Router {
        server::router(self.harness.clone(), self.options.clone())
    }

    /// Ends every stream, lets running writes finish for a moment, and stops the MCP servers.
    /// Unfinished turns go on at the next start.
    pub async fn shut_down(&self) {
        self.harness.shut_down(WRITE_GRACE).await;
        if let Some(mcp) = &self.mcp {
            mcp.shutdown().await;
        }
    }

    /// Tells a second `tiny-harness` on the same store where to attach.
    pub(crate) fn announce(&self, url: &str) {
        if let Err(error) = self.lock.announce(url) {
            tracing::warn!(%error, "cannot record this server's address beside the store");
        }
    }
}

/// Each part on its own, so that `doctor` can try them one by one.
impl Config {
    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        let is_local = self.auth.mode == server::Mode::Local;
        Ok(Settings {
            name: self.agent.name.clone(),
            instructions: self.agent.read_instructions(&self.base)?,
            lifecycle: self.agent.lifecycle,
            options: self.model.options(),
            context_window: self.model.context_window(),
            views: self.agent.read_views(&self.base)?,
            limits: if is_local { self.limits.clone() } else { self.limits.clone().exposed() },
            visitor_tools: self.auth.public_tools.clone(),
        })
    }

    pub(crate) fn server_options(&self) -> Result<server::Options, Error> {
        let ui_dir = self.server.ui_dir.as_ref().map(|dir| self.base.join(dir));
        let options = server::Options {
            config: server::Config { ui_dir, ..self.server.clone() },
            auth: self.auth.clone(),
            push: self.push.clone(),
            profile: server::Profile {
                description: self.agent.description.clone(),
                suggestions: self.agent.suggestions.clone(),
                notice: None,
                local_user: protocol::participant(None, whoami::username().ok().as_deref()).ok(),
            },
        };
        options.check().map_err(Error::Config)?;
        Ok(options)
    }

    pub(crate) fn skills(&self) -> Result<Option<SkillFolders>, Error> {
        let folders: Vec<PathBuf> =
            self.agent.skills.iter().map(|folder| self.base.join(folder)).collect();
        (!folders.is_empty())
            .then(|| SkillFolders::load(&folders))
            .transpose()
            .map_err(Error::config)
    }

    pub(crate) fn remote_agents(&self) -> Result<Option<RemoteAgents>, Error> {
        let name: String = self.agent.name.chars().filter(char::is_ascii_graphic).collect();
        let agents = || RemoteAgents::new(self.agents.clone(), &format!("agent:{name}"));
        (!self.agents.is_empty()).then(agents).transpose().map_err(Error::config)
    }

    pub(crate) fn start_mcp(&self) -> Result<Option<Arc<McpServers>>, Error> {
        let servers = Some(self.mcp_servers()?).filter(|servers| !servers.is_empty());
        servers
            .map(|servers| McpServers::start(servers, &self.base))
            .transpose()
            .map_err(Error::config)
    }

    pub(crate) fn library(&self) -> Result<Option<Arc<Library>>, Error> {
        if self.knowledge.is_empty() {
            return Ok(None);
        }
        let embeddings = self.embeddings.as_ref().map(|it| it.relative_to(&self.base));
        let embedder =
            embeddings.as_ref().map(models::embedder).transpose().map_err(Error::config)?;
        let index = self.beside_the_store("index")?;
        Library::open(&self.knowledge, &self.base, &index, embedder)
            .map(Some)
            .map_err(Error::config)
    }

    /// A file that belongs to this node, such as `harness.db.log`.
    pub(crate) fn beside_the_store(&self, extension: &str) -> Result<PathBuf, Error> {
        let Location::Sqlite(path) = self.store_location()?;
        Ok(path.with_added_extension(extension))
    }

    /// It can be opened while another process serves it.
    pub(crate) fn open_store(&self) -> Result<Arc<Sqlite>, Error> {
        let Location::Sqlite(path) = self.store_location()?;
        Ok(Arc::new(Sqlite::open(&path)?))
    }
}
