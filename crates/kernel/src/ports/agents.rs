//! The port to other agents, which sub-tasks can be handed to.

use async_trait::async_trait;
use futures::stream::BoxStream;
use serde::{Deserialize, Serialize};

use crate::MessageId;

#[async_trait]
pub trait Agents: Send + Sync {
    fn list(&self) -> &[Agent];

    /// Sends a delegation's text, and reports each change of the remote task from then on.
    ///
    /// The adapter reconnects by itself, and ends the stream only after a final report:
    /// [`RemoteState::Answered`], `Failed` or `Canceled`. Dropping the stream leaves the remote
    /// task alone. A confirmation is only ever reported, never answered.
    fn delegate(&self, agent: &str, delegation: Delegation) -> BoxStream<'static, RemoteReport>;

    /// Asks for a remote task to be canceled, and gives up within a few seconds.
    async fn cancel(&self, agent: &str, remote_task: &str);
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Agent {
    pub name: String,
    pub description: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Delegation {
    /// The task to go on with; `None` starts one.
    pub remote_task: Option<String>,
    /// The goal, or the answer to a question; `None` only follows `remote_task`. The id is the
    /// same after a restart, so that the other agent can recognise a repeat.
    pub message: Option<(MessageId, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemoteReport {
    pub remote_task: Option<String>,
    pub state: RemoteState,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RemoteState {
    Working,
    Asking {
        question: String,
    },
    /// A person must decide something at `link`.
    AwaitingConfirmation {
        link: String,
    },
    Answered {
        text: String,
    },
    Failed {
        cause: String,
    },
    Canceled,
}
