"""Parses the roster of conversations that the CLI's background daemon holds, and leaves its secrets out."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from claude_code.config_folder.config import section
from claude_code.launching.launch import LaunchPart

ROSTER_FILE = "daemon/roster.json"
HOST_MARKER = "bg-pty-host"
REFUSAL_WATCH = "bg-session-refusal"
_SHORT = re.compile(r"\w[\w-]{0,63}")
_REFUSAL = re.compile(r"That session is running in the background \((\w+)\)")
_BYPASSES = ("--dangerously-skip-permissions", "bypassPermissions")


@dataclass(frozen=True)
class Worker:
    """One conversation that the daemon holds or has held."""

    short: str
    conversation_id: str
    live: bool
    cwd: str
    cli_version: str
    root: str
    cli_pid: int
    is_dangerous: bool


def parse_roster(
    roster: dict[str, Any], config_dir: str, is_host: Callable[[int, object], bool]
) -> list[Worker]:
    """The roster's workers, without odd entries. `is_host(pid, started)` says whether one still runs."""
    found = []
    for short, entry in section(roster, "workers").items():
        with contextlib.suppress(KeyError, TypeError, ValueError, AttributeError, OverflowError):
            if _SHORT.fullmatch(short):
                is_live = is_host(int(entry["pid"]), entry.get("procStart"))
                found.append(_worker(short, entry, config_dir, is_live))
    return found


def _worker(short: str, entry: dict[str, Any], config_dir: str, is_live: bool) -> Worker:
    flags = section(entry, "dispatch").get("respawnFlags") or []
    return Worker(
        short=short,
        conversation_id=str(entry["sessionId"]),
        live=is_live,
        cwd=str(entry.get("cwd") or ""),
        cli_version=str(entry.get("cliVersion") or ""),
        root=config_dir,
        cli_pid=int(entry.get("replPid") or 0),
        is_dangerous=any(flag in flags for flag in _BYPASSES),
    )


def attach(worker: Worker) -> LaunchPart:
    return LaunchPart(flags=("attach", worker.short))


def refused_short(output: str) -> str | None:
    """The worker that the CLI named, if this is its refusal to resume a conversation that it holds."""
    match = _REFUSAL.search(" ".join(output.split()))
    return match[1] if match else None
