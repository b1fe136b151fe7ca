//! One `[mcp.<name>]` section.

use std::{collections::BTreeMap, path::PathBuf};

use kernel::Period;
use schemars::JsonSchema;
use serde::Deserialize;

/// An MCP server. Its tools reach the model as `<name>__<tool>`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct McpConfig {
    /// The program that serves MCP on its standard input and output. `tiny-harness` means this
    /// very executable.
    pub command: Option<String>,
    /// The command's arguments.
    pub args: Vec<String>,
    /// The command's working folder. By default, the folder of the configuration file.
    pub cwd: Option<PathBuf>,
    /// The command's environment, beside `PATH` and `HOME`. It inherits nothing else.
    pub env: BTreeMap<String, String>,
    /// Secrets for the command's environment, each taken from the variable of ours that it names:
    /// `{ GITHUB_TOKEN = "MY_GITHUB_TOKEN" }`.
    pub env_from: BTreeMap<String, String>,

    /// The address of a streamable HTTP server, in place of `command`.
    pub url: Option<String>,
    /// The environment variable that holds the address, for one with a secret in it.
    pub url_env: Option<String>,
    /// The environment variable that holds a bearer token for the server.
    pub token_env: Option<String>,
    /// Headers for every request.
    pub headers: BTreeMap<String, String>,
    /// Secret headers, each taken from the environment variable that it names.
    pub headers_from: BTreeMap<String, String>,

    /// Whether a tool that the server marks `readOnlyHint` runs without confirmation. By default,
    /// true for a command and false for a URL.
    pub trust_hints: Option<bool>,
    /// Tools that run without confirmation, whatever their hints say.
    pub read_only: Vec<String>,
    /// Tools that need confirmation, whatever their hints or `read_only` say.
    pub confirm: Vec<String>,
    /// Tools that are not offered at all.
    pub exclude: Vec<String>,

    /// How long the server may take to start and list its tools. By default, 60 seconds.
    pub start_timeout: Option<Period>,
    /// How long a call may take, in place of `limits.tool_timeout` and `limits.write_timeout`.
    pub timeout: Option<Period>,
    /// How often the model may call each of the tools in one turn.
    pub calls_per_turn: Option<u32>,
    /// Limits for single tools, by the server's name for them.
    pub tools: BTreeMap<String, ToolConfig>,
}

/// Limits for one tool, in place of its server's.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ToolConfig {
    /// How long a call may take.
    pub timeout: Option<Period>,
    /// How often the model may call it in one turn.
    pub calls_per_turn: Option<u32>,
}
