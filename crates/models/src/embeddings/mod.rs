//! The `[embeddings]` section, and the embedder that it names.

#[cfg(feature = "local-embeddings")]
mod local;
mod remote;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use kernel::{ConfigError, ports::Embedder};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    config::{Config, Environment, Provider, refusal},
    endpoint::Endpoint,
};

const SECTION: &str = "embeddings";

/// The model that lets search match by meaning. When absent, search matches words alone.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EmbedderConfig {
    /// Who computes the vectors. A provider receives the text of every document.
    pub provider: EmbeddingProvider,
    /// The provider's name for the model. Required for `ollama` and `openai-compatible`.
    pub name: Option<String>,
    /// Where the provider's API is, such as `http://127.0.0.1:8081/v1`.
    pub base_url: Option<String>,
    /// The environment variable that holds the API key. The default is the provider's usual one.
    pub api_key_env: Option<String>,
    /// For `local`: the folder of a BERT sentence-transformers model.
    pub path: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EmbeddingProvider {
    Openai,
    Gemini,
    Ollama,
    OpenaiCompatible,
    Local,
}

impl EmbedderConfig {
    /// Makes a relative `path` relative to `base`.
    pub fn relative_to(&self, base: &Path) -> Self {
        Self { path: self.path.as_ref().map(|path| files::resolve(base, path)), ..self.clone() }
    }
}

/// The configured embedder. Nothing is sent or loaded until its first use.
pub fn embedder(
    config: &EmbedderConfig,
    environment: Environment,
) -> Result<Arc<dyn Embedder>, ConfigError> {
    let (provider, usual_name) = match config.provider {
        EmbeddingProvider::Local => return local(config),
        EmbeddingProvider::Openai => (Provider::Openai, Some("text-embedding-3-small")),
        EmbeddingProvider::Gemini => (Provider::Gemini, Some("gemini-embedding-001")),
        EmbeddingProvider::Ollama => (Provider::Ollama, None),
        EmbeddingProvider::OpenaiCompatible => (Provider::OpenaiCompatible, None),
    };
    if config.path.is_some() {
        return Err(refusal(SECTION, "path", "only the local provider reads a folder"));
    }
    let name =
        config.name.as_deref().or(usual_name).ok_or_else(|| {
            refusal(SECTION, "name", format!("{provider} needs the name of a model"))
        })?;
    let EmbedderConfig { base_url, api_key_env, .. } = config.clone();
    let shared = Config { base_url, api_key_env, ..Config::default() };
    let endpoint = Endpoint::new(SECTION, provider, &shared, environment)?;
    Ok(Arc::new(remote::Remote::new(provider, name, endpoint)))
}

#[cfg(feature = "local-embeddings")]
fn local(config: &EmbedderConfig) -> Result<Arc<dyn Embedder>, ConfigError> {
    let folder = config.path.as_deref().ok_or("local needs the folder of a model".to_owned());
    let local = folder.and_then(local::Local::new);
    Ok(Arc::new(local.map_err(|problem| refusal(SECTION, "path", problem))?))
}

#[cfg(not(feature = "local-embeddings"))]
fn local(_: &EmbedderConfig) -> Result<Arc<dyn Embedder>, ConfigError> {
    let problem = "this build has no local models; build it with --features local-embeddings";
    Err(refusal(SECTION, "provider", problem))
}
