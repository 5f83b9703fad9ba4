"""MCP at /mcp: `endpoint` authenticates a request, and `server` answers it with the official SDK."""
