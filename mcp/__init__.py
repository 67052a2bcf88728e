"""MCP servers, and what each persona may do with them. This package hides the SDK of the same name."""
