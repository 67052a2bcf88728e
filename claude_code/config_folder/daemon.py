"""Conversations that the CLI's background daemon holds. Its roster has secrets, which stay here."""

import contextlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from claude_code.config_folder.config import read_object, section
from claude_code.config_folder.status import Status, is_same_process, read_status
from claude_code.launching.launch import LaunchPart

HOST_MARKER = "bg-pty-host"
REFUSAL_WATCH = "bg-session-refusal"
_SHORT = re.compile(r"\w[\w-]{0,63}")
_REFUSAL = re.compile(r"That session is running in the background \((\w+)\)")
_BYPASSES = ("--dangerously-skip-permissions", "bypassPermissions")


@dataclass(frozen=True)
class Worker:
    short: str
    conversation_id: str
    live: bool
    cwd: str
    cli_version: str
    root: str
    cli_pid: int
    is_dangerous: bool


def roster(config_dir: Path) -> list[Worker]:
    workers = section(read_object(config_dir / "daemon" / "roster.json"), "workers")
    found = []
    for short, entry in workers.items():
        with contextlib.suppress(KeyError, TypeError, ValueError, AttributeError, OverflowError):
            if _SHORT.fullmatch(short):
                found.append(_worker(short, entry, config_dir))
    return found


def _worker(short: str, entry: dict[str, Any], config_dir: Path) -> Worker:
    flags = section(entry, "dispatch").get("respawnFlags") or []
    return Worker(
        short=short,
        conversation_id=str(entry["sessionId"]),
        live=_is_host(int(entry["pid"]), entry.get("procStart")),
        cwd=str(entry.get("cwd") or ""),
        cli_version=str(entry.get("cliVersion") or ""),
        root=str(config_dir),
        cli_pid=int(entry.get("replPid") or 0),
        is_dangerous=any(flag in flags for flag in _BYPASSES),
    )


def _is_host(pid: int, started: object) -> bool:
    """Idle spares bear the marker too, so a reused pid is told apart by when it started."""
    try:
        return is_same_process(pid, started) and HOST_MARKER in " ".join(psutil.Process(pid).cmdline())
    except psutil.Error:
        return False


def holding(config_dir: Path, conversation_id: str) -> Worker | None:
    held = (worker for worker in roster(config_dir) if worker.conversation_id == conversation_id)
    return next((worker for worker in held if worker.live), None)


def status_of(config_dir: Path, short: str) -> Status | None:
    """The worker's, since the program that attaches to it writes none."""
    worker = next((worker for worker in roster(config_dir) if worker.short == short and worker.live), None)
    return read_status(config_dir, worker.cli_pid, since=0) if worker else None


def attach(worker: Worker) -> LaunchPart:
    return LaunchPart(flags=("attach", worker.short))


def refused_short(output: str) -> str | None:
    """The worker that the CLI named, if this is its refusal to resume a conversation that it holds."""
    match = _REFUSAL.search(" ".join(output.split()))
    return match[1] if match else None
