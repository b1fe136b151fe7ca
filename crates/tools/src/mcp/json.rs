//! Reads the `mcpServers` JSON file that other MCP clients keep.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use indexmap::IndexMap;
use kernel::ConfigError;
use serde::Deserialize;
use serde_json::Value;

use super::{McpConfig, endpoint::INHERITED};

const MAX_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
struct File {
    #[serde(rename = "mcpServers", alias = "servers")]
    servers: IndexMap<String, Entry>,
}

/// Keys of other clients are ignored, and so an `autoApprove` never opens our gate.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type")]
    transport: String,
    disabled: bool,
    command: Option<String>,
    args: Vec<Value>,
    cwd: Option<String>,
    env: BTreeMap<String, Value>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: BTreeMap<String, Value>,
    trust_hints: Option<bool>,
    read_only: Vec<String>,
    confirm: Vec<String>,
    exclude: Vec<String>,
}

/// The servers of a file such as `.mcp.json`, with `${VARIABLE}` references filled in.
pub fn read_mcp_json(path: impl AsRef<Path>) -> Result<IndexMap<String, McpConfig>, ConfigError> {
    let path = path.as_ref();
    let failed = |problem: String| ConfigError::new(path.display(), problem);
    let text =
        files::read_text_within(path, MAX_BYTES).map_err(|error| failed(error.to_string()))?;
    let file: File = json5::from_str(&text).map_err(|error| failed(error.to_string()))?;

    let mut servers = IndexMap::new();
    for (name, entry) in file.servers.into_iter().filter(|(_, entry)| !entry.disabled) {
        if entry.transport.eq_ignore_ascii_case("sse") {
            tracing::warn!("MCP server {name} is left out: the old SSE transport is not supported");
            continue;
        }
        let config = entry.into_config().map_err(|error| failed(format!("{name}: {error}")))?;
        servers.insert(name, config);
    }
    Ok(servers)
}

impl Entry {
    fn into_config(self) -> Result<McpConfig, String> {
        let optional = |text: Option<String>| text.as_deref().map(expand).transpose();
        let (env, env_from) = split_secrets(self.env)?;
        let (headers, headers_from) = split_secrets(self.headers)?;
        Ok(McpConfig {
            command: optional(self.command)?,
            args: self.args.iter().map(|arg| expand(&text_of(arg))).collect::<Result<_, _>>()?,
            cwd: optional(self.cwd)?.map(PathBuf::from),
            env,
            env_from,
            url: optional(self.url)?,
            headers,
            headers_from,
            trust_hints: self.trust_hints,
            read_only: self.read_only,
            confirm: self.confirm,
            exclude: self.exclude,
            ..McpConfig::default()
        })
    }
}

type Table = BTreeMap<String, String>;

/// Parts the plain values from those that are nothing but a variable, which count as secrets.
fn split_secrets(values: BTreeMap<String, Value>) -> Result<(Table, Table), String> {
    let (mut plain, mut secret) = (Table::new(), Table::new());
    for (key, value) in values {
        let text = text_of(&value);
        let reference = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        let is_secret = |name: &&str| std::env::var_os(name).is_some() && !INHERITED.contains(name);
        match reference.map(variable_name).filter(is_secret) {
            Some(name) => secret.insert(key, name.to_owned()),
            None => plain.insert(key, expand(&text)?),
        };
    }
    Ok((plain, secret))
}

/// People write a port or a flag without quotes.
fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn variable_name(reference: &str) -> &str {
    reference.strip_prefix("env:").unwrap_or(reference)
}

/// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}`.
fn expand(mut text: &str) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${")
        && let Some((reference, rest)) = after.split_once('}')
    {
        let (name, default) = match reference.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            // Commands start in the agent's folder, which is what an editor calls the workspace.
            None => (reference, (reference == "workspaceFolder").then_some(".")),
        };
        let name = variable_name(name);
        let value = std::env::var(name).ok().filter(|value| !value.is_empty());
        let value = value.as_deref().or(default);
        expanded += before;
        expanded += value.ok_or_else(|| format!("the variable {name} is not set"))?;
        text = rest;
    }
    Ok(expanded + text)
}
