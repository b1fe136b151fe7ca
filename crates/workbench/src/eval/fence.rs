//! What stands between a case and the world. Only reads get through.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use kernel::ports::{
    Agent, Agents, Arguments, Delegation, Effect, RemoteReport, RemoteState, Tool, ToolError,
    ToolOutput, Tools,
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{Profile, suite::Canned};

pub(super) struct Fence {
    tools: Option<Arc<dyn Tools>>,
    agents: Vec<Agent>,
    /// Each with whether it has been given.
    canned: Mutex<Vec<(Canned, bool)>>,
}

impl Fence {
    pub(super) fn new(profile: &Profile, canned: &[Canned]) -> Self {
        let canned = Mutex::new(canned.iter().map(|it| (it.clone(), false)).collect());
        Self { tools: profile.tools.clone(), agents: profile.agents.clone(), canned }
    }

    /// Results that fit are given in order, and the last one from then on.
    fn canned(&self, name: &str, arguments: &Value) -> Option<ToolOutput> {
        let mut all = self.canned.lock();
        let fits = |it: &Canned| {
            it.tool == name && it.arguments.as_ref().is_none_or(|wanted| wanted.is_in(arguments))
        };
        let fresh = all.iter().position(|(it, was_given)| !was_given && fits(it));
        let at = fresh.or_else(|| all.iter().rposition(|(it, _)| fits(it)))?;
        all[at].1 = true;
        let Canned { text, data, fails, .. } = all[at].0.clone();
        let structured = data.map(|data| data.0);
        Some(ToolOutput { text, structured, is_error: fails, ..ToolOutput::default() })
    }
}

#[async_trait]
impl Tools for Fence {
    fn list(&self) -> Arc<[Tool]> {
        self.tools.as_ref().map(|tools| tools.list()).unwrap_or_default()
    }

    async fn ready(&self) {}

    async fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, ToolError> {
        if let Some(output) = self.canned(name, &arguments.clone().into()) {
            return Ok(output);
        }
        let is_read = |tool: &Tool| tool.spec.name == name && tool.effect == Effect::Read;
        match &self.tools {
            Some(tools) if tools.list().iter().any(is_read) => tools.call(name, arguments).await,
            _ => {
                let structured = Some(json!({ "reference": "DRY-RUN" }));
                Ok(ToolOutput { structured, ..ToolOutput::default() })
            }
        }
    }
}

/// Another agent could write without asking, so none is ever contacted.
#[async_trait]
impl Agents for Fence {
    fn list(&self) -> &[Agent] {
        &self.agents
    }

    fn delegate(&self, agent: &str, _: Delegation) -> BoxStream<'static, RemoteReport> {
        let state = match self.canned(agent, &json!({})) {
            Some(output) if output.is_error => RemoteState::Failed { cause: output.text },
            Some(output) => RemoteState::Answered { text: output.text },
            None => RemoteState::Failed { cause: "the case has no result for this agent".into() },
        };
        let report = RemoteReport { remote_task: Some("dry-run".into()), state };
        futures::stream::iter([report]).boxed()
    }

    async fn cancel(&self, _: &str, _: &str) {}
}
