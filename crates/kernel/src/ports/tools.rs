//! The tools port: reads that the model may run, and writes that only a person may.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Passage, ToolSpec};

pub type Arguments = Map<String, Value>;

#[async_trait]
pub trait Tools: Send + Sync {
    /// The tools on offer, in a stable order and with unique names. The same `Arc` comes back
    /// until the list changes. A server that is restarting keeps its tools listed.
    fn list(&self) -> Arc<[Tool]>;

    /// Resolves once no source of tools is on its first attempt to start.
    async fn ready(&self);

    /// Runs a tool at most once: an adapter never repeats a call that may have arrived.
    /// Dropping the future cancels the call. The kernel applies the timeout.
    async fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, ToolError>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tool {
    pub spec: ToolSpec,
    /// A name for people, such as "File a ticket".
    pub title: String,
    pub effect: Effect,
    /// In place of the default timeout for its effect.
    pub timeout: Option<Duration>,
    /// How often the model may call it in one turn.
    pub calls_per_turn: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    Write,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolOutput {
    /// The result's text. Content that is not text is named, not included.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured: Option<Value>,
    /// The tool ran and reported a failure.
    pub is_error: bool,
    /// Documents that the result links or embeds, which an answer may cite.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Passage>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ToolError {
    /// The call certainly had no effect.
    #[error("{0}")]
    NotRun(String),
    /// The call was sent and no answer came, so it may have had its effect.
    #[error("{0}")]
    Interrupted(String),
}
