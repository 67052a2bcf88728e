"""Puts a worktree's commits on its base."""
