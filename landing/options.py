"""This app's settings."""

from core.options import Option

FORGE_POLL_S = Option(
    "forge_poll_seconds",
    60,
    "How often an open pull request is read from its forge, in seconds. A quiet one is read less often.",
    minimum=1,
    maximum=86_400,
)
