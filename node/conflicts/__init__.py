"""Compares worktrees with their bases and with each other, and touches none."""
