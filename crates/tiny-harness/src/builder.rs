//! The wiring: from a configuration, and parts supplied in Rust, to a running agent.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use kernel::{
    Harness, Period, Ports, Settings,
    ports::{Backend, Knowledge, Model, Observer, Skills, Store, Tools},
    records,
};
use store::ServerLock;
use telemetry::Telemetry;
use tokio_util::task::AbortOnDropHandle;

use crate::{Agent, Config, Error, Tool, tool::Functions, toolset::Toolset};

/// Describes an agent. What is supplied here takes the place of what the configuration says, except
/// that tools and observers add up.
#[derive(Default)]
#[must_use]
pub struct Builder {
    config: Config,
    functions: Vec<Tool>,
    tools: Vec<Arc<dyn Tools>>,
    model: Option<Arc<dyn Model>>,
    store: Option<Arc<dyn Backend>>,
    knowledge: Option<Arc<dyn Knowledge>>,
    skills: Option<Arc<dyn Skills>>,
    observers: Vec<Arc<dyn Observer>>,
}

impl From<Config> for Builder {
    fn from(config: Config) -> Self {
        Self { config, ..Self::default() }
    }
}

impl Builder {
    /// The name on the agent's card.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.config.agent.name = name.into();
        self
    }

    /// The system prompt.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.config.agent.instructions = Some(instructions.into());
        self.config.agent.instructions_file = None;
        self
    }

    /// Adds a Rust function as a tool.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.functions.push(tool);
        self
    }

    /// Adds a source of tools whose list may change.
    pub fn tools(mut self, tools: Arc<dyn Tools>) -> Self {
        self.tools.push(tools);
        self
    }

    /// In place of the provider in `[model]`.
    pub fn model(mut self, model: Arc<dyn Model>) -> Self {
        self.model = Some(model);
        self
    }

    /// In place of `[store]`.
    pub fn store(mut self, store: Arc<dyn Backend>) -> Self {
        self.store = Some(store);
        self
    }

    /// In place of `[knowledge]`.
    pub fn knowledge(mut self, knowledge: Arc<dyn Knowledge>) -> Self {
        self.knowledge = Some(knowledge);
        self
    }

    /// In place of `agent.skills`.
    pub fn skills(mut self, skills: Arc<dyn Skills>) -> Self {
        self.skills = Some(skills);
        self
    }

    /// Is told of every commit, for telemetry of your own.
    pub fn observer(mut self, observer: Arc<dyn Observer>) -> Self {
        self.observers.push(observer);
        self
    }

    /// Starts the agent, which resumes what its store holds unfinished. MCP servers start, and
    /// documents are indexed, in the background.
    pub async fn start(self) -> Result<Agent, Error> {
        self.claim()?.start().await
    }

    pub(crate) fn claim(self) -> Result<Claim, Error> {
        let (settings, options) = (self.config.settings()?, self.config.server_options()?);
        let location = self.config.store_location()?;
        let file = location.file().filter(|_| self.store.is_none());
        let lock = file.map(ServerLock::acquire).transpose()?;
        Ok(Claim { parts: self, settings, options, lock })
    }
}

/// Settings that have been checked, and the sole right to run the tasks of a store in a file.
pub(crate) struct Claim {
    parts: Builder,
    settings: Settings,
    options: server::Options,
    lock: Option<ServerLock>,
}

impl Claim {
    pub(crate) async fn start(self) -> Result<Agent, Error> {
        let Self { parts, settings, mut options, lock } = self;
        let config = &parts.config;
        let model = match parts.model {
            Some(model) => model,
            None => models::connect(&config.model, models::ENVIRONMENT)?,
        };
        if model.identity().provider == "none" {
            options.profile.notice = Some(models::NO_MODEL_NOTICE.into());
        }
        let telemetry = Telemetry::start(&config.telemetry, &settings.name, model.identity())?;
        let token = config.telemetry.metrics_token()?;
        options.metrics = telemetry.registry().map(|registry| server::Metrics { registry, token });
        let skills = match parts.skills {
            None => config.skills()?.map(|skills| Arc::new(skills) as _),
            supplied => supplied,
        };
        let knowledge = match parts.knowledge {
            None => config.library()?.map(|library| library as _),
            supplied => supplied,
        };
        let agents = config.remote_agents()?.map(|agents| Arc::new(agents) as _);
        let mut sources: Vec<Arc<dyn Tools>> = Vec::new();
        if !parts.functions.is_empty() {
            sources.push(Arc::new(Functions::new(parts.functions)?));
        }
        let store = match parts.store {
            Some(store) => store,
            None => store::join(&config.store_location()?).await?,
        };
        let mcp = config.start_mcp()?;
        sources.extend(parts.tools.into_iter().chain(mcp.clone().map(|servers| servers as _)));

        let retention = config.store.retention.map(|period| retain(store.clone(), period));
        let _retention = retention.map(tokio::spawn).map(AbortOnDropHandle::new);
        let (tools, mut observers) = (Toolset::of(sources), parts.observers);
        observers.push(telemetry.clone());
        let observer = Some(Arc::new(observers) as _);
        let ports = Ports { tools, knowledge, skills, agents, observer, ..Ports::on(store, model) };
        let harness = Harness::start(settings, ports);
        let router = server::router(harness.clone(), options);
        Ok(Agent { harness, router, mcp, telemetry, lock, _retention })
    }
}

/// Purges the tasks that have been still for `period`, at least once an hour.
async fn retain(store: Arc<dyn Store>, period: Period) {
    loop {
        let cutoff = Timestamp::now().checked_sub(period.0).unwrap_or(Timestamp::UNIX_EPOCH);
        match records::purge_older(&*store, cutoff).await {
            Ok(0) => {}
            Ok(tasks) => tracing::info!(tasks, %period, "purged the tasks that are past retention"),
            Err(error) => tracing::warn!(%error, "cannot purge the tasks that are past retention"),
        }
        tokio::time::sleep((period.0 / 2).min(Duration::from_secs(3_600))).await;
    }
}
