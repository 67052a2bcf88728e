"""A worktree in a pool. Its files are on a host of its own, and its project fetches and pushes for it."""
