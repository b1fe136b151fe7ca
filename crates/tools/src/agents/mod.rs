//! The agents port over A2A.

mod follower;
mod outcome;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use indexmap::IndexMap;
use kernel::{
    ConfigError, Period,
    ports::{Agent, Agents, Delegation, RemoteReport, RemoteState},
};
use protocol::{Client, ClientError, Credentials};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::{sync::OnceCell, time::timeout};
use url::Url;

use self::follower::Follower;
use crate::secrets::Secrets;

const CANCEL_PATIENCE: Duration = Duration::from_secs(3);

/// Another A2A agent, to which the model can hand sub-tasks.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentConfig {
    /// The agent's base URL, or the URL of its card.
    pub url: String,
    /// What the agent is good for. The model chooses by this.
    pub description: Option<String>,
    /// The environment variable that holds a bearer token for the agent.
    pub token_env: Option<String>,
    /// How long a running sub-task waits for an agent that cannot be reached. By default, five
    /// minutes.
    pub reconnect_timeout: Option<Period>,
}

impl AgentConfig {
    /// What the model is told of the agent that has this name.
    pub fn listed(&self, name: &str) -> Agent {
        let description = self.description.clone().unwrap_or_else(|| format!("The {name} agent"));
        Agent { name: name.into(), description }
    }
}

/// The configured agents. None is contacted before its first sub-task.
pub struct RemoteAgents {
    agents: Vec<Agent>,
    remotes: IndexMap<String, Arc<Remote>>,
}

struct Remote {
    name: String,
    url: Url,
    credentials: Credentials,
    secrets: Secrets,
    reconnect_timeout: Duration,
    client: OnceCell<Client>,
}

impl RemoteAgents {
    /// `participant` is who we say that we are, to an agent that takes a caller's word for it.
    pub fn new(
        configs: &IndexMap<String, AgentConfig>,
        participant: &str,
    ) -> Result<Self, ConfigError> {
        let (mut agents, mut remotes) = (Vec::new(), IndexMap::new());
        for (name, config) in configs {
            remotes.insert(name.clone(), Arc::new(Remote::new(name, config, participant)?));
            agents.push(config.listed(name));
        }
        Ok(Self { agents, remotes })
    }

    /// Reads an agent's card, and returns the name on it or why it could not be read.
    pub async fn check(&self, agent: &str) -> Result<String, String> {
        let remote = self.remotes.get(agent).ok_or_else(|| unknown(agent))?;
        let client = remote.client().await.map_err(|error| remote.describe(&error))?;
        Ok(client.card().name.to_string())
    }
}

#[async_trait]
impl Agents for RemoteAgents {
    fn list(&self) -> &[Agent] {
        &self.agents
    }

    fn delegate(&self, agent: &str, delegation: Delegation) -> BoxStream<'static, RemoteReport> {
        let Some(remote) = self.remotes.get(agent) else {
            let state = RemoteState::Failed { cause: unknown(agent) };
            let report = RemoteReport { remote_task: delegation.remote_task, state };
            return stream::iter([report]).boxed();
        };
        let follower = Follower::new(remote.clone(), delegation);
        stream::unfold(follower, |mut follower| async {
            Some((follower.next_report().await?, follower))
        })
        .fuse()
        .boxed()
    }

    async fn cancel(&self, agent: &str, remote_task: &str) {
        let Some(remote) = self.remotes.get(agent) else { return };
        let cancel = async { remote.client().await?.cancel(remote_task).await };
        let cause = match timeout(CANCEL_PATIENCE, cancel).await {
            Ok(Ok(_)) => return,
            Ok(Err(error)) => remote.describe(&error),
            Err(_) => format!("the agent {agent} did not answer"),
        };
        tracing::warn!(remote_task, "a remote task was not canceled: {cause}");
    }
}

impl Remote {
    fn new(name: &str, config: &AgentConfig, participant: &str) -> Result<Self, ConfigError> {
        let refuse = |key, problem: &str| ConfigError::new(format!("agents.{name}.{key}"), problem);
        let url = outbound::url(&config.url).map_err(|problem| refuse("url", problem))?;
        if url.password().is_some() {
            return Err(refuse("url", "it holds a password; use token_env"));
        }
        let mut secrets = Secrets::default();
        let token = config.token_env.as_ref().map(|variable| secrets.read(variable));
        let token = token.transpose().map_err(|problem| refuse("token_env", &problem))?;
        // An agent's name may be in any script, and a header carries only ASCII.
        let participant = Some(participant.escape_default().to_string());
        Ok(Self {
            name: name.into(),
            url,
            credentials: Credentials { participant, token, ..Credentials::default() },
            secrets,
            reconnect_timeout: config.reconnect_timeout.unwrap_or(Period::seconds(300)).0,
            client: OnceCell::new(),
        })
    }

    async fn client(&self) -> Result<&Client, ClientError> {
        self.client.get_or_try_init(|| Client::connect(&self.url, self.credentials.clone())).await
    }

    fn describe(&self, error: &ClientError) -> String {
        let name = &self.name;
        self.secrets.masked(match error {
            ClientError::Unauthorized(_) => {
                format!("the agent {name} needs a valid token; check agents.{name}.token_env")
            }
            error => format!("the agent {name} failed: {error}"),
        })
    }
}

fn unknown(agent: &str) -> String {
    format!("no agent named {agent} is configured")
}
