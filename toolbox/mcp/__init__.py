"""MCP at /mcp: `route` authenticates a request, and `server` answers it with the official SDK."""
