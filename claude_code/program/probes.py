"""Short questions put to the CLI's program."""

import json
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

TIMEOUT_S = 20


class ProbeFailed(Exception):
    """The CLI could not be run, or gave no usable answer."""


@dataclass(frozen=True)
class Login:
    logged_in: bool
    method: str
    expires_at: datetime | None = None


def version(program: str, variables: Mapping[str, str]) -> str:
    output = _run([program, "--version"], variables)
    if match := re.search(r"\d+\.\d+\.\d+", output.stdout):
        return match[0]
    raise ProbeFailed(f"{program} --version gave no version: {_gist(output)}")


def login(program: str, variables: Mapping[str, str]) -> Login:
    output = _run([program, "auth", "status"], variables)
    try:
        report = json.loads(output.stdout)
        logged_in, expiry = bool(report["loggedIn"]), report.get("loginExpiresAt")
        expires_at = datetime.fromisoformat(expiry) if expiry and isinstance(expiry, str) else None
        return Login(logged_in, str(report.get("authMethod", "")), expires_at)
    except (ValueError, KeyError, TypeError):
        raise ProbeFailed(f"{program} auth status gave no report: {_gist(output)}") from None


def _run(command: list[str], variables: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            env=variables,
            cwd="/",  # no project's settings
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=TIMEOUT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ProbeFailed(f"{command[0]} could not be run: {error}") from error


def _gist(output: subprocess.CompletedProcess[str]) -> str:
    return (output.stderr.strip() or output.stdout.strip())[:300] or f"exit code {output.returncode}"
