//! What a harness is made of: its settings, which are the configuration port, and its adapters.

use std::{fmt::Display, sync::Arc};

use a2ui::Views;
use jiff::Timestamp;

use crate::{
    Lifecycle, Limits,
    ports::{
        Agent, Agents, Allowances, Backend, Credentials, Knowledge, Model, ModelOptions, Observer,
        Skills, Store, Tools, Webhooks,
    },
    prompt,
    toolbox::Toolboxes,
};

#[derive(Clone)]
pub struct Settings {
    pub name: String,
    pub instructions: String,
    pub lifecycle: Lifecycle,
    pub options: ModelOptions,
    /// The tokens that the model can read at once.
    pub context_window: u64,
    pub views: Views,
    pub limits: Limits,
    /// The only tools that a task with an anonymous visitor on it can use.
    pub visitor_tools: Vec<String>,
}

impl Settings {
    /// A quarter of the context window in bytes, at four bytes a token.
    pub(crate) fn quarter_window(&self) -> usize {
        usize::try_from(self.context_window).unwrap_or(usize::MAX)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: "tiny-harness".into(),
            instructions: String::new(),
            lifecycle: Lifecycle::Conversation,
            options: ModelOptions::default(),
            context_window: 128_000,
            views: Views::default(),
            limits: Limits::default(),
            visitor_tools: Vec::new(),
        }
    }
}

/// A setting that an adapter cannot work with.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct ConfigError {
    /// Its key, such as `model.base_url`, or its file.
    pub place: String,
    pub problem: String,
}

impl ConfigError {
    pub fn new(place: impl Display, problem: impl Display) -> Self {
        Self { place: place.to_string(), problem: problem.to_string() }
    }
}

pub type Clock = Arc<dyn Fn() -> Timestamp + Send + Sync>;

#[derive(Clone)]
pub struct Ports {
    pub store: Arc<dyn Store>,
    pub allowances: Arc<dyn Allowances>,
    pub model: Arc<dyn Model>,
    pub tools: Option<Arc<dyn Tools>>,
    pub knowledge: Option<Arc<dyn Knowledge>>,
    pub skills: Option<Arc<dyn Skills>>,
    pub agents: Option<Arc<dyn Agents>>,
    /// For the bindings. The kernel itself uses neither of these two.
    pub credentials: Option<Arc<dyn Credentials>>,
    pub webhooks: Option<Arc<dyn Webhooks>>,
    pub observer: Option<Arc<dyn Observer>>,
    pub clock: Clock,
}

impl Ports {
    /// A store and a model, with no tools, on the system's clock.
    pub fn new<S: Store + Allowances + 'static>(store: Arc<S>, model: Arc<dyn Model>) -> Self {
        Self::of(store.clone(), store, model)
    }

    /// The same, on a database that also holds credentials and webhooks.
    pub fn on(backend: Arc<dyn Backend>, model: Arc<dyn Model>) -> Self {
        let ports = Self::of(backend.clone(), backend.clone(), model);
        Self { credentials: Some(backend.clone()), webhooks: Some(backend), ..ports }
    }

    fn of(store: Arc<dyn Store>, allowances: Arc<dyn Allowances>, model: Arc<dyn Model>) -> Self {
        Self {
            store,
            allowances,
            model,
            tools: None,
            knowledge: None,
            skills: None,
            agents: None,
            credentials: None,
            webhooks: None,
            observer: None,
            clock: Arc::new(Timestamp::now),
        }
    }
}

/// Everything about a harness that is the same for all of its tasks.
pub(crate) struct Setup {
    pub settings: Settings,
    pub ports: Ports,
    pub system: Arc<str>,
    pub toolboxes: Toolboxes,
}

impl Setup {
    pub(crate) fn new(settings: Settings, ports: Ports) -> Self {
        let system = prompt::system(&settings, &ports).into();
        Self { settings, ports, system, toolboxes: Toolboxes::default() }
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.settings.limits
    }

    /// The remote agents on offer. They act on the operator's credentials, so a visitor gets none.
    pub(crate) fn agents(&self, visitor: bool) -> &[Agent] {
        self.ports.agents.as_ref().filter(|_| !visitor).map_or(&[], |agents| agents.list())
    }

    /// In whole microseconds, which every store can hold.
    pub(crate) fn now(&self) -> Timestamp {
        let now = (self.ports.clock)();
        Timestamp::from_microsecond(now.as_microsecond()).unwrap_or(now)
    }

    /// Gives tool servers that are still starting a bounded time to offer their tools.
    pub(crate) async fn await_tools(&self) {
        if let Some(tools) = &self.ports.tools {
            let _ = tokio::time::timeout(self.limits().tool_timeout.0, tools.ready()).await;
        }
    }
}
