"""Agents that lead agents: Commander's own MCP server, the children that it starts, and verdicts."""
