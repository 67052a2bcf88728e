"""Plumbing that the server and the node share. It knows neither Django nor Claude Code."""
