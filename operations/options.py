"""This app's settings."""

from core.options import Option

TRIAL_ENABLED = Option(
    "cli_trial_enabled", True, "Try each new version of Claude Code against the scripted model, at no cost."
)
INVITE_DAYS = Option("invite_days", 7, "How many days an invite link works for.", minimum=1, maximum=365)
