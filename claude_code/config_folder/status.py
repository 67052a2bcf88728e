"""Parses the file in which a running CLI says what it is doing: <config>/sessions/<pid>.json."""

import uuid
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

FOLDER = "sessions"
WITH_JOBS = "shell"  # idle, with a command still running in the background


class Activity(StrEnum):
    STARTING = "starting"  # the CLI never says this: it has no status file yet, or is not ready
    WORKING = "working"
    WAITING = "waiting"
    IDLE = "idle"


ACTIVITIES = {"idle": Activity.IDLE, WITH_JOBS: Activity.IDLE, "waiting": Activity.WAITING}


@dataclass(frozen=True)
class Status:
    """What one CLI says of itself. Times are seconds since the epoch."""

    pid: int
    activity: Activity
    conversation_id: str
    waiting_for: str = ""
    changed_at: float = 0.0
    started_at: float = 0.0
    conversation_since: float = 0.0
    process_start: str = ""  # on Linux, clock ticks since the machine started
    cwd: str = ""
    name: str = ""
    has_jobs: bool = False
    was_prompted: bool = True


def parse(record: dict[str, Any], pid: int) -> Status | None:
    """None for a file that is half written, or of a shape that Commander does not know."""
    try:
        changed_ms = record.get("statusUpdatedAt") or record["updatedAt"]
        started_ms = record.get("startedAt") or changed_ms
        return Status(
            pid=pid,
            activity=ACTIVITIES.get(record["status"], Activity.WORKING),
            conversation_id=str(uuid.UUID(record["sessionId"])),
            waiting_for=str(record.get("waitingFor") or "")[:200],
            changed_at=changed_ms / 1000,
            started_at=started_ms / 1000,
            conversation_since=(record.get("sessionSince") or started_ms) / 1000,
            process_start=str(record.get("procStart") or ""),
            cwd=str(record.get("cwd") or ""),
            name=str(record.get("name") or ""),
            has_jobs=record["status"] == WITH_JOBS,
            was_prompted="promptedAt" in record,
        )
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        return None
