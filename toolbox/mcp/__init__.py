"""MCP at /mcp: `front` admits a request, and `serving` answers it with the official SDK."""
