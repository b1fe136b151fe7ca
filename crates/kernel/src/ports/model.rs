//! The model port: one round of a conversation, streamed.

use std::sync::Arc;

use futures::stream::BoxStream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Citation;
use crate::TaskId;

/// A language model, or anything that answers like one.
pub trait Model: Send + Sync {
    fn identity(&self) -> &ModelIdentity;

    /// Runs one round. Dropping the stream cancels it.
    ///
    /// The stream ends with one [`ModelEvent::Finished`] or one error. An adapter retries what is
    /// worth retrying, so an error is final. It turns any request that keeps the promises of
    /// [`ModelRequest`] into one that its provider accepts.
    fn stream(&self, request: ModelRequest) -> ModelStream;
}

pub type ModelStream = BoxStream<'static, Result<ModelEvent, ModelError>>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelIdentity {
    /// As in the configuration: `openai`, `none`, and so on.
    pub provider: String,
    pub name: String,
}

/// A prompt, ordered from stable to volatile.
///
/// The first item is an [`Item::User`] and the last is never an [`Item::Assistant`]. An assistant
/// item with calls is followed by one [`Item::Results`] that answers them all, in order. Several
/// user items may stand in a row.
#[derive(Debug, Clone)]
pub struct ModelRequest {
    /// Requests of one task share a prefix, so this is a good key for a provider's cache.
    pub task: TaskId,
    pub system: Arc<str>,
    /// The same `Arc` comes back until a definition changes.
    pub tools: Arc<[ToolSpec]>,
    /// When false the adapter strips `tools`, or keeps them and forbids calls.
    pub allow_calls: bool,
    /// What stands in for earlier conversation: inherited text and a summary.
    pub preamble: Vec<Item>,
    pub history: Arc<Vec<Item>>,
    pub options: ModelOptions,
}

impl ModelRequest {
    pub fn items(&self) -> impl DoubleEndedIterator<Item = &Item> + Clone {
        self.preamble.iter().chain(self.history.iter())
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelOptions {
    /// Another model of the same provider, in place of the adapter's own.
    pub model: Option<String>,
    pub temperature: Option<f64>,
    pub max_output_tokens: Option<u32>,
    pub effort: Option<Effort>,
}

/// How hard a reasoning model should think.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Minimal,
    Low,
    Medium,
    High,
}

/// A tool as the model sees it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    /// Passes [`is_tool_name`].
    pub name: String,
    pub description: String,
    /// Any JSON Schema for an object. The adapter rewrites what its provider would refuse.
    pub parameters: Value,
}

/// Whether `name` matches `[A-Za-z_][A-Za-z0-9_-]{0,63}`, which every provider accepts.
pub fn is_tool_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    User(Arc<str>),
    Assistant(Arc<Output>),
    Results(Arc<[ToolResult]>),
}

/// What the model produced in one round.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Output {
    pub text: Arc<str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// [`Completion::reasoning`], unchanged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Not empty, and unique in its task: an adapter makes one up where the provider does not.
    pub id: String,
    /// As the model wrote it, so perhaps no tool's name, or not even a legal one.
    pub name: String,
    /// As the model wrote them, so perhaps empty, cut short or not JSON.
    pub arguments: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call_id: String,
    pub name: String,
    /// Never empty.
    pub content: Arc<str>,
    pub is_error: bool,
    /// The numbered passages that `content` quotes, best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub citations: Vec<Citation>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ModelEvent {
    /// The next chunk of the reply. Never empty.
    Text(String),
    /// The next piece of the arguments of the round's `index`th call.
    Arguments {
        index: usize,
        name: String,
        delta: String,
    },
    /// The adapter is trying again, and all that it streamed so far is void.
    Restarted,
    Finished(Completion),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Completion {
    pub calls: Vec<ToolCall>,
    /// Whatever the provider needs back with this output, such as signed thinking. Only the
    /// adapter reads it, and it must ignore what another provider or model wrote.
    pub reasoning: Option<Value>,
    pub usage: Usage,
    /// The output limit cut the round short.
    pub truncated: bool,
}

/// Tokens as the provider counted them; zero where it did not say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// The whole prompt, cached tokens included.
    pub input: u64,
    pub output: u64,
    pub cached: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

/// Why a round failed. The message is shown to people, so it says what to do and holds no secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ModelErrorKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelErrorKind {
    /// The key is missing or wrong.
    Unauthorized,
    RateLimited,
    /// The prompt does not fit. The kernel compacts it and tries again.
    ContextOverflow,
    /// The provider will not answer this request.
    Refused,
    /// The provider could not be reached, failed, or broke off.
    Unavailable,
}
