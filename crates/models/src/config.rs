//! The `[model]` section, and what each provider needs when the section is silent.

use std::{
    fmt,
    num::{NonZeroU32, NonZeroU64},
};

use kernel::{
    ConfigError, Period,
    ports::{Effort, ModelOptions},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The language model. When absent: the first provider whose usual key is set, else `none`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "ModelConfig")]
pub struct Config {
    /// Who answers. With a `base_url` the default is `openai-compatible`.
    pub provider: Option<Provider>,
    /// The provider's name for the model. Required for `ollama` and `openai-compatible`.
    pub name: Option<String>,
    /// Where the provider's API is, such as `http://127.0.0.1:8081/v1`.
    pub base_url: Option<String>,
    /// The environment variable that holds the API key. The default is the provider's usual one.
    pub api_key_env: Option<String>,
    /// Which of OpenAI's two APIs to speak: `chat` with a `base_url`, else `responses`.
    pub api: Option<Api>,
    /// From 0 to 2. The default is the provider's.
    pub temperature: Option<f64>,
    /// The most tokens that the model may write in one round, its reasoning included.
    pub max_output_tokens: Option<NonZeroU32>,
    /// How hard a reasoning model thinks. The default is the provider's.
    pub effort: Option<Effort>,
    /// How many tokens the model can read. A conversation is compacted before it gets this long.
    pub context_window: Option<NonZeroU64>,
    /// How often to try again after a rate limit, an outage or a broken stream. The default is 3.
    pub retries: Option<u32>,
    /// How long the provider may stay silent before an attempt is given up. The default is 2m.
    pub idle_timeout: Option<Period>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    Openai,
    Anthropic,
    Gemini,
    Ollama,
    OpenaiCompatible,
    None,
    Synthetic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    Chat,
    Responses,
}

/// Looks up an environment variable.
pub type Environment<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

/// That of this process.
pub const ENVIRONMENT: Environment = &|name| std::env::var(name).ok();

/// A setting of the table `section` that cannot work.
pub(crate) fn refusal(section: &str, key: &str, problem: impl fmt::Display) -> ConfigError {
    ConfigError::new(format_args!("{section}.{key}"), problem)
}

impl Config {
    pub fn options(&self) -> ModelOptions {
        ModelOptions {
            model: None,
            temperature: self.temperature,
            max_output_tokens: self.max_output_tokens.map(NonZeroU32::get),
            effort: self.effort,
        }
    }

    pub fn context_window(&self) -> u64 {
        self.window_of(self.provider_in(ENVIRONMENT))
    }

    pub(crate) fn window_of(&self, provider: Provider) -> u64 {
        let usual = match provider {
            Provider::Openai | Provider::OpenaiCompatible => 128_000,
            Provider::Anthropic => 200_000,
            Provider::Gemini => 1_000_000,
            Provider::Ollama => 32_768,
            // These cannot write a summary, and never need one.
            Provider::None | Provider::Synthetic => u32::MAX.into(),
        };
        self.context_window.map_or(usual, NonZeroU64::get)
    }

    pub(crate) fn provider_in(&self, environment: Environment) -> Provider {
        let compatible = self.base_url.as_ref().map(|_| Provider::OpenaiCompatible);
        let keyed = || HOSTED.into_iter().find(|hosted| hosted.usual_key(environment).is_some());
        self.provider.or(compatible).or_else(keyed).unwrap_or(Provider::None)
    }
}

/// In the order in which their keys are looked for.
const HOSTED: [Provider; 3] = [Provider::Openai, Provider::Anthropic, Provider::Gemini];

impl Provider {
    pub(crate) fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::Openai => &["OPENAI_API_KEY"],
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            _ => &[],
        }
    }

    /// The first of the usual variables that is set.
    pub(crate) fn usual_key(self, environment: Environment) -> Option<&'static str> {
        let is_set = |name: &&str| environment(name).is_some_and(|key| !key.trim().is_empty());
        self.key_variables().iter().copied().find(is_set)
    }

    pub(crate) fn usual_url(self) -> Option<&'static str> {
        match self {
            Self::Openai => Some("https://api.openai.com/v1"),
            Self::Anthropic => Some("https://api.anthropic.com/v1"),
            Self::Gemini => Some("https://generativelanguage.googleapis.com/v1beta"),
            Self::Ollama => Some("http://127.0.0.1:11434"),
            _ => None,
        }
    }

    pub(crate) fn usual_model(self) -> Option<&'static str> {
        match self {
            Self::Openai => Some("gpt-5.5"),
            Self::Anthropic => Some("claude-sonnet-5"),
            Self::Gemini => Some("gemini-3.8-flash"),
            _ => None,
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
