"""The git repositories that agents work in: diffs, commits, pushes and worktrees."""
