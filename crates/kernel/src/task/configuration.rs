//! A fingerprint of what the model was given besides the conversation, for `replay` to compare.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    json,
    ports::{Effort, ToolSpec},
    setup::Setup,
};

/// Texts are digests, so that it costs a task little and an export holds no prompt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Configuration {
    pub provider: String,
    pub model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    /// The [`Configuration::digest`] of each paragraph of the system prompt.
    pub system: Vec<String>,
    /// Each tool's name, and the digest of its definition.
    pub tools: Vec<(String, String)>,
}

impl Configuration {
    pub(crate) fn new(setup: &Setup, tools: &[ToolSpec]) -> Self {
        let (identity, options) = (setup.ports.model.identity(), &setup.settings.options);
        Self {
            provider: identity.provider.clone(),
            model: options.model.clone().unwrap_or_else(|| identity.name.clone()),
            temperature: options.temperature,
            max_output_tokens: options.max_output_tokens,
            effort: options.effort,
            system: setup.system.split("\n\n").map(Self::digest).collect(),
            tools: tools
                .iter()
                .map(|tool| (tool.name.clone(), Self::digest(json::encode(tool))))
                .collect(),
        }
    }

    pub fn digest(text: impl AsRef<[u8]>) -> String {
        Sha256::digest(text)[..4].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
