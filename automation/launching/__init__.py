"""Tasks that get a session and a worktree of their own."""
