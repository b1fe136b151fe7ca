//! From each section to the part that it describes. They come one by one, so `doctor` can try each.

use std::{path::PathBuf, sync::Arc};

use kernel::{Settings, ports::Backend};
use knowledge::Library;
use server::Mode;
use tools::{McpServers, RemoteAgents, SkillFolders};

use crate::{Config, Error};

impl Config {
    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        self.limits.check().map_err(Error::Config)?;
        if self.agent.name.trim().is_empty() {
            return Err(Error::config("agent.name must not be empty"));
        }
        let mode = self.auth.mode;
        Ok(Settings {
            name: self.agent.name.clone(),
            instructions: self.agent.read_instructions(&self.base)?,
            lifecycle: self.agent.lifecycle,
            options: self.model.options(),
            context_window: self.model.context_window(),
            views: self.agent.read_views(&self.base)?,
            limits: if mode == Mode::Local {
                self.limits.clone()
            } else {
                self.limits.clone().exposed(mode == Mode::Public)
            },
            visitor_tools: self.auth.public_tools.clone(),
        })
    }

    pub(crate) fn server_options(&self) -> Result<server::Options, Error> {
        self.telemetry.check()?;
        let ui_dir = self.server.ui_dir.as_ref().map(|dir| files::resolve(&self.base, dir));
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
            ..Default::default()
        };
        options.check().map_err(Error::Config)?;
        Ok(options)
    }

    pub(crate) fn skills(&self) -> Result<Option<SkillFolders>, Error> {
        let folders: Vec<PathBuf> =
            self.agent.skills.iter().map(|folder| files::resolve(&self.base, folder)).collect();
        Ok((!folders.is_empty()).then(|| SkillFolders::load(&folders)).transpose()?)
    }

    pub(crate) fn remote_agents(&self) -> Result<Option<RemoteAgents>, Error> {
        let name: String = self.agent.name.chars().filter(char::is_ascii_graphic).collect();
        let agents = || RemoteAgents::new(&self.agents, &format!("agent:{name}"));
        Ok((!self.agents.is_empty()).then(agents).transpose()?)
    }

    pub(crate) fn start_mcp(&self) -> Result<Option<Arc<McpServers>>, Error> {
        let servers = Some(self.mcp_servers()?).filter(|servers| !servers.is_empty());
        Ok(servers.map(|servers| McpServers::start(servers, &self.base)).transpose()?)
    }

    pub(crate) fn library(&self) -> Result<Option<Arc<Library>>, Error> {
        if self.knowledge.is_empty() {
            return Ok(None);
        }
        let embeddings = self.embeddings.as_ref().map(|it| it.relative_to(&self.base));
        let embedder =
            embeddings.map(|it| models::embedder(&it, models::ENVIRONMENT)).transpose()?;
        let index = self.beside_the_store("index")?;
        Ok(Some(Library::open(&self.knowledge, &self.base, &index, embedder)?))
    }

    /// A file that belongs to this node, such as `harness.db.log`.
    pub(crate) fn beside_the_store(&self, extension: &str) -> Result<PathBuf, Error> {
        let location = self.store_location()?;
        let file = location.file().map_or_else(|| self.base.join("harness.db"), PathBuf::from);
        Ok(file.with_added_extension(extension))
    }

    /// It can be opened while another process serves it.
    pub(crate) async fn open_store(&self) -> Result<Arc<dyn Backend>, Error> {
        Ok(store::open(&self.store_location()?).await?)
    }
}
