"""This app's settings."""

from core.options import Option

PARK_ENABLED = Option(
    "session_park_enabled", True, "End the process of an archived session once it is idle and quiet."
)
PARK_IDLE_MINUTES = Option(
    "session_archive_park_idle_minutes",
    30.0,
    "How long an archived session must be quiet before it is parked, in minutes.",
    maximum=525_600,
)
CLOSE_DEFAULT = Option(
    "session_close_default",
    "ask",
    "What a session's Close button does: archive at once, or ask.",
    choices=("archive", "ask"),
)
BRIEF_MODEL = Option(
    "session_brief_model", "haiku", "The model that distils a conversation for a brief resume."
)
VAULT_SKILL_ENABLED = Option(
    "vault_skill_enabled", True, "Offer every persona the skill that teaches it the vault."
)
CONFIRM_TIMEOUT_MS = Option(
    "inject_confirm_timeout_ms",
    15_000,
    "How long Claude Code has to confirm a typed prompt before it is reported as unknown, in milliseconds.",
    minimum=500,
)
SETTLE_MS = Option(
    "inject_settle_ms",
    300,
    "The pause after each startup command, in milliseconds.",
    minimum=50,
    maximum=10_000,
)
