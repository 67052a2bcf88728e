"""MCP servers, as this machine starts or reaches them."""
