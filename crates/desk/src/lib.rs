//! The example agent: a small support desk with its own MCP server.
