//! What the client knows of the agent, from its card.

use protocol::extensions::{self, ActivityParams, Command, CommandsParams};
use protocol::{AgentCard, Json, Part, Text};
use serde_json::Value;
use url::Url;

/// The agent that the client talks to, and whom it talks as.
#[derive(Debug, Clone)]
pub struct Agent {
    pub(crate) name: Text,
    pub(crate) description: Text,
    pub(crate) participant: Text,
    pub(crate) commands: Vec<Command>,
    pub(crate) suggestions: Vec<Text>,
    /// Set if the agent is a tiny-harness, whose tasks have an order, a trace and a web page.
    pub(crate) harness: Option<ActivityParams>,
    pub(crate) takes_complete: bool,
    pub(crate) takes_a2ui: bool,
    endpoint: Url,
}

impl Agent {
    pub fn new(card: &AgentCard, endpoint: Url, participant: &str) -> Self {
        let declares = |uri: &str| card.capabilities.extensions.iter().any(|its| &*its.uri == uri);
        let harness = card.params::<ActivityParams>();
        let suggestions = match &harness {
            Some(harness) => harness.suggestions.clone(),
            None => card.skills.iter().flat_map(|skill| &skill.examples).take(4).cloned().collect(),
        };
        Self {
            name: card.name.clone(),
            description: card.description.clone(),
            participant: participant.into(),
            commands: card.params::<CommandsParams>().unwrap_or_default().commands,
            suggestions,
            harness,
            takes_complete: declares(extensions::STATUS_URI),
            takes_a2ui: declares(extensions::A2UI_URI),
            endpoint,
        }
    }

    /// The web UI's address for a task, or for a new one.
    pub(crate) fn page(&self, task: Option<&str>) -> Option<Url> {
        let harness = self.harness.as_ref()?;
        let mut page = self.endpoint.join("ui/").ok()?;
        // A browser is another visitor, so a public agent would not show it this task.
        if let Some(task) = task.filter(|_| !self.is_public()) {
            page.query_pairs_mut().append_pair("task", task);
        }
        if harness.local_user.as_ref().is_some_and(|user| *user != self.participant) {
            page.query_pairs_mut().append_pair("participant", &self.participant);
        }
        Some(page)
    }

    /// A2UI asks for an array of messages, but the Python tiny-harness takes only a lone one.
    pub(crate) fn a2ui_part(&self, message: &Value) -> Part {
        let is_python = self.takes_complete && self.harness.is_none();
        Part::a2ui(if is_python { Json::of(message) } else { Json::of(&[message]) })
    }

    pub(crate) fn is_public(&self) -> bool {
        self.harness.as_ref().is_some_and(|harness| harness.auth.as_deref() == Some("public"))
    }
}
