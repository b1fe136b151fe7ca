//! The parameters with which an agent card declares each extension.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Text;

/// The `params` of one extension; see [`AgentCard::params`](crate::AgentCard::params).
pub trait Params: Serialize + DeserializeOwned + Default {
    const URI: &'static str;
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CommandsParams {
    pub commands: Vec<Command>,
}

impl Params for CommandsParams {
    const URI: &'static str = super::COMMANDS_URI;
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    /// Without the slash.
    pub name: Text,
    pub description: Text,
    #[serde(deserialize_with = "empty_if_null")]
    pub argument_hint: Text,
}

fn empty_if_null<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Text, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct A2uiParams {
    pub supported_catalog_ids: Vec<Text>,
    pub accepts_inline_catalogs: bool,
}

impl Params for A2uiParams {
    const URI: &'static str = super::A2UI_URI;
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ActivityParams {
    /// Hosts whose images and media load without asking.
    pub media_hosts: Vec<Text>,
    /// In local mode: the OS user, whom the web UI starts as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_user: Option<Text>,
    /// On the extended card: the participant that the caller's credential names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub participant: Option<Text>,
    /// The identity mode: `local`, `token`, `jwt`, `proxy` or `public`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auth: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelName>,
    /// Text to show once, such as how to connect a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<Text>,
    /// Messages to offer before a conversation has begun.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<Text>,
}

impl Params for ActivityParams {
    const URI: &'static str = super::ACTIVITY_URI;
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelName {
    pub provider: Text,
    #[serde(deserialize_with = "empty_if_null")]
    pub name: Text,
}
