"""The file in which a running CLI says what it is doing: <config>/sessions/<pid>.json."""

import contextlib
import sys
import uuid
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from common import json_files

WITH_JOBS = "shell"  # idle, with a command still running in the background
ACTIVITIES = {"idle": "idle", WITH_JOBS: "idle", "busy": "working", "waiting": "waiting"}


@dataclass(frozen=True)
class Status:
    pid: int
    activity: str
    waiting_for: str
    conversation_id: str
    changed_at: float  # seconds since the epoch
    version: str
    cwd: str = ""
    name: str = ""
    has_jobs: bool = False


def read_status(config_dir: Path, pid: int, *, since: float) -> Status | None:
    """A file from before `since` was left by a killed CLI that had the same pid."""
    status = _parse(json_files.read(config_dir / "sessions" / f"{pid}.json").content, pid)
    return status if status and status.changed_at >= since else None


def _parse(record: dict[str, Any], pid: int) -> Status | None:
    try:
        return Status(
            pid=pid,
            activity=ACTIVITIES.get(record["status"], "working"),
            waiting_for=str(record.get("waitingFor") or ""),
            conversation_id=str(uuid.UUID(record["sessionId"])),
            changed_at=(record.get("statusUpdatedAt") or record["updatedAt"]) / 1000,
            version=str(record.get("version", "")),
            cwd=str(record.get("cwd") or ""),
            name=str(record.get("name") or ""),
            has_jobs=record["status"] == WITH_JOBS,
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        return None


def find_status(config_dir: Path, pid: int, *, since: float) -> Status | None:
    """The status of `pid` or of a descendant, since a version manager's shim may not `exec`."""
    if status := read_status(config_dir, pid, since=since):
        return status
    for path in config_dir.glob("sessions/*.json"):
        with contextlib.suppress(psutil.Error, ValueError, OSError):
            if path.stat().st_mtime < since - 1:
                continue
            candidate = psutil.Process(int(path.stem))
            if pid in (parent.pid for parent in candidate.parents()):
                return read_status(config_dir, candidate.pid, since=since)
    return None


def live_statuses(config_dir: Path, *, without: Container[int] = ()) -> list[Status]:
    """Every CLI that runs on a config folder. A killed one leaves its file behind."""
    found = []
    for path in config_dir.glob("sessions/*.json"):
        if path.stem.isdecimal() and (pid := int(path.stem)) not in without:
            record = json_files.read(path).content
            status = _parse(record, pid)
            is_alive = status and is_same_process(pid, record.get("procStart"))
            # A process that is younger than the file did not write it.
            if status and is_alive and (sys.platform == "linux" or _started_at(pid) <= status.changed_at):
                found.append(status)
    return found


def is_same_process(pid: int, started: object) -> bool:
    """`started` is the CLI's `procStart`: on Linux, clock ticks since the machine started."""
    try:
        if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
            return False
        if sys.platform == "linux" and started:
            after_command = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2]
            return after_command.split()[19].decode() == str(started)
    except (psutil.Error, OSError, ValueError, OverflowError):
        return False
    return True


def _started_at(pid: int) -> float:
    try:
        return psutil.Process(pid).create_time()
    except psutil.Error:
        return float("inf")
