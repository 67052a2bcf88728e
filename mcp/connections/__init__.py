"""Connections: a person's sign-in to an MCP server through the browser, and the tokens that it gives."""
