"""Conflicts between worktrees and with their bases, found while the agents still work."""
