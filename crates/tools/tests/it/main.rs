//! The adapters against real servers, which come from the workspace's `node_modules`.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod agents;
mod mcp_config;
mod mcp_faults;
mod mcp_http;
mod mcp_official;
mod scene;
mod skills;
