"""A worktree in a pool: its repository there, its refs in the project, and the bundles between them."""
