"""This app's settings."""

from core.options import Option

SETUP_TIMEOUT_S = Option(
    "worktree_setup_timeout_seconds",
    600,
    "How long a project's set-up command may run in a new worktree, in seconds.",
    maximum=86_400,
)
FETCH_TIMEOUT_S = Option(
    "git_fetch_timeout_seconds",
    30,
    "How long a fetch from a project's remote may take, in seconds.",
    maximum=3600,
)
FIRST_PORT = Option(
    "worktree_first_port",
    20_000,
    "Where the worktrees' ranges of ports begin. Each gets ten.",
    minimum=1024,
    maximum=65_000,
)
