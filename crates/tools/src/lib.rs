//! MCP servers, remote A2A agents and skills behind the kernel's ports.

mod agents;
mod mcp;
mod secrets;
mod skills;

pub use agents::{AgentConfig, RemoteAgents};
pub use mcp::{McpConfig, McpServers, ServerStatus, ToolConfig, read_mcp_json, tool_prefix};
pub use skills::SkillFolders;
