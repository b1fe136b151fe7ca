//! MCP servers, remote A2A agents and skills behind the kernel's ports.
