"""This app's settings."""

from core.options import Option
from vault import command_line

PASSWORD_LENGTH = Option(
    "vault_password_length",
    command_line.DEFAULT_LENGTH,
    "How many characters a generated vault secret has.",
    minimum=command_line.SHORTEST,
    maximum=command_line.LONGEST,
)
PROBE_TIMEOUT_MS = Option(
    "integration_probe_timeout_ms",
    12_000,
    "How long an outside service has to answer, in milliseconds.",
    minimum=100,
    maximum=120_000,
)
