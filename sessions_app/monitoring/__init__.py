"""Keeps each running session's row in step with what its agent is doing."""
