"""Pools, which make a host for each worktree."""
