//! The agent under test.

use std::sync::Arc;

use kernel::{
    Limits, Ports, Settings,
    ports::{Agent, Knowledge, Model, Skills, Tools},
    testing::MemoryStore,
};

/// One configuration of an agent. It has no store, because every run gets its own in memory.
#[derive(Clone)]
pub struct Profile {
    pub name: String,
    pub settings: Settings,
    pub model: Arc<dyn Model>,
    pub tools: Option<Arc<dyn Tools>>,
    pub knowledge: Option<Arc<dyn Knowledge>>,
    pub skills: Option<Arc<dyn Skills>>,
    /// The model is told of these, and they are never contacted.
    pub agents: Vec<Agent>,
}

impl Profile {
    /// A profile with nothing but a model.
    pub fn new(name: &str, settings: Settings, model: Arc<dyn Model>) -> Self {
        let (name, agents) = (name.into(), Vec::new());
        Self { name, settings, model, tools: None, knowledge: None, skills: None, agents }
    }

    /// Without the limits that depend on how fast, and how often, messages are sent.
    pub(crate) fn unthrottled(&self) -> Settings {
        let limits = Limits {
            messages_per_minute: None,
            daily_tokens: None,
            agent_daily_tokens: None,
            running_turns: None,
            ..self.settings.limits.clone()
        };
        Settings { limits, ..self.settings.clone() }
    }
}

pub(crate) fn in_memory(model: Arc<dyn Model>) -> Ports {
    Ports::new(Arc::new(MemoryStore::default()), model)
}
