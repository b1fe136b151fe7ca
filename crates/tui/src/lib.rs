//! A terminal client for A2A agents, with A2UI cards.
//!
//! Events change the [`App`], which does no I/O; [`run`] joins it to a terminal and to the network,
//! and draws a frame when something has changed.

mod agent;
mod app;
mod conversation;
mod keys;
mod network;
mod renderer;
mod run;
mod typing;
mod view;

pub use agent::Agent;
pub use app::App;
pub use network::connect;
pub use run::run;

pub struct Options {
    /// The agent's base URL.
    pub url: url::Url,
    /// Whom to send as, unless the agent takes that from the token.
    pub participant: String,
    pub token: Option<String>,
    /// The task to open.
    pub task: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Cleaned, since it may quote the agent and is about to be printed.
    #[error("{}", tui_cards::text::clean(&.0.to_string()))]
    Agent(protocol::ClientError),
    #[error("--task: there is no task {id} that {participant} is on")]
    NoSuchTask { id: String, participant: String },
    #[error("the TUI needs a terminal; in a script, use `tiny-harness send`")]
    NoTerminal,
    #[error("the terminal failed: {0}")]
    Terminal(#[from] std::io::Error),
}

impl From<protocol::ClientError> for Error {
    fn from(error: protocol::ClientError) -> Self {
        Self::Agent(error)
    }
}
