"""The settings of pools."""

from core.options import Option

START_TIMEOUT_S = Option(
    "pool_start_timeout_seconds",
    900,
    "How long a launch waits for a pool's engine to start its host, in seconds.",
    minimum=1,
    maximum=86_400,
)
