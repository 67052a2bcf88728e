"""Short questions that the CLI's program answers, and how to read the answers."""

import json
import re
from dataclasses import dataclass
from datetime import datetime

VERSION = ("--version",)
LOGIN = ("auth", "status")


@dataclass(frozen=True)
class LoginState:
    """What `claude auth status` reports."""

    logged_in: bool
    method: str
    expires_at: datetime | None = None


def parse_version(output: str) -> str | None:
    match = re.search(r"\d+\.\d+\.\d+", output)
    return match[0] if match else None


def parse_login(output: str) -> LoginState | None:
    try:
        report = json.loads(output)
        logged_in, expiry = bool(report["loggedIn"]), report.get("loginExpiresAt")
        expires_at = datetime.fromisoformat(expiry) if expiry and isinstance(expiry, str) else None
        return LoginState(logged_in, str(report.get("authMethod", "")), expires_at)
    except (ValueError, KeyError, TypeError):
        return None
