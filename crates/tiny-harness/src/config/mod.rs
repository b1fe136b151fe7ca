//! `tiny-harness.toml`. Each adapter defines its own section, and this puts them together.

mod agent;
mod example;
pub(crate) mod parse;
mod parts;

use std::{
    io,
    path::{Path, PathBuf},
};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use self::{agent::AgentSection, example::write_example};
use crate::Error;

pub(crate) const FILE_NAME: &str = "tiny-harness.toml";

/// The configuration of a tiny-harness agent. Every key is optional, a relative path is
/// relative to the file, and `~` is the home folder.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) agent: AgentSection,
    pub(crate) model: models::Config,
    /// Lets search find passages by their meaning as well as by their words.
    pub(crate) embeddings: Option<models::EmbedderConfig>,
    pub(crate) server: server::Config,
    pub(crate) store: store::Config,
    /// MCP servers by name. Their tools reach the model as `<name>__<tool>`.
    pub(crate) mcp: IndexMap<String, tools::McpConfig>,
    /// Remote A2A agents by name, to which sub-tasks can go.
    pub(crate) agents: IndexMap<String, tools::AgentConfig>,
    pub(crate) knowledge: knowledge::Config,
    pub(crate) auth: server::AuthConfig,
    pub(crate) push: server::PushConfig,
    pub(crate) limits: kernel::Limits,
    pub(crate) telemetry: telemetry::Config,
    /// The folder that relative paths start from.
    #[serde(skip)]
    pub(crate) base: PathBuf,
    /// No file was named or found, so this is the example agent.
    #[serde(skip)]
    pub(crate) is_example: bool,
}

impl Config {
    /// Reads a configuration file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unreadable = |cause| {
            Error::Config(format!("cannot read the configuration {}: {cause}", path.display()))
        };
        let text = files::read_text(path).map_err(unreadable)?;
        let config: Self = parse::toml(&text)
            .map_err(|fault| Error::Config(format!("{}:{fault}", path.display())))?;
        let base = std::path::absolute(path).map_err(unreadable)?.parent().map(Path::to_owned);
        Ok(Self { base: base.unwrap_or_default(), ..config })
    }

    /// Reads a configuration from text. Its paths are relative to the working folder.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        let config = parse::toml(text).map_err(|fault| Error::Config(format!("line {fault}")))?;
        Ok(Self { base: std::env::current_dir().map_err(Error::config)?, ..config })
    }

    /// The file that was named, else the one in the working folder, else the example agent's.
    pub(crate) fn find(named: Option<&Path>) -> Result<Self, Error> {
        match named {
            Some(path) => Self::load(path),
            None if Path::new(FILE_NAME).exists() => Self::load(FILE_NAME),
            None => Ok(Self { is_example: true, ..Self::load(example::install()?)? }),
        }
    }

    pub(crate) fn store_location(&self) -> Result<store::Location, Error> {
        self.store.location(&self.base).map_err(Error::Config)
    }

    /// The `[mcp]` sections, and the servers of `agent.mcp_files` that they do not replace.
    pub(crate) fn mcp_servers(&self) -> Result<IndexMap<String, tools::McpConfig>, Error> {
        let mut servers = IndexMap::new();
        for file in &self.agent.mcp_files {
            servers.extend(tools::read_mcp_json(files::resolve(&self.base, file))?);
        }
        servers.extend(self.mcp.clone());
        Ok(servers)
    }
}

/// The files of a folder that have this extension in any letter case and are not hidden, by name.
pub(crate) fn files_in(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut paths = files::list(folder)?;
    paths.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension)));
    Ok(paths)
}
