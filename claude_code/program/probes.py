"""Short questions put to the CLI's program."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from common import processes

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
    if match := re.search(r"\d+\.\d+\.\d+", output.text):
        return match[0]
    raise ProbeFailed(f"{program} --version gave no version: {_gist(output)}")


def login(program: str, variables: Mapping[str, str]) -> Login:
    output = _run([program, "auth", "status"], variables)
    try:
        report = json.loads(output.text)
        logged_in, expiry = bool(report["loggedIn"]), report.get("loginExpiresAt")
        expires_at = datetime.fromisoformat(expiry) if expiry and isinstance(expiry, str) else None
        return Login(logged_in, str(report.get("authMethod", "")), expires_at)
    except (ValueError, KeyError, TypeError):
        raise ProbeFailed(f"{program} auth status gave no report: {_gist(output)}") from None


def _run(command: list[str], variables: Mapping[str, str]) -> processes.Outcome:
    try:
        outcome = processes.run(command, env=variables, cwd="/", timeout_s=TIMEOUT_S)  # in no project
    except OSError as error:
        raise ProbeFailed(f"{command[0]} could not be run: {error}") from error
    if outcome.cut_short:
        raise ProbeFailed(f"{command[0]} did not answer in {TIMEOUT_S} seconds")
    return outcome


def _gist(outcome: processes.Outcome) -> str:
    return outcome.tail[-300:] or f"exit code {outcome.code}"
