"""This app's settings."""

from core.options import Option

CHECK_TIMEOUT_S = Option(
    "check_timeout_seconds",
    900,
    "How long a project's check command may run, in seconds.",
    minimum=1,
    maximum=86_400,
)
MAX_RUNNING_CHECKS = Option(
    "max_running_checks",
    3,
    "How many worktrees are checked at once on each machine. The others wait their turn.",
    minimum=1,
    maximum=64,
)
