"""This app's settings."""

from core.options import Option

SETUP_TIMEOUT_S = Option(
    "worktree_setup_timeout_seconds",
    600,
    "How long a project's set-up command may run in a new worktree, in seconds.",
    maximum=86_400,
)
