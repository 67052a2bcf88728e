"""The file in which a running CLI says what it is doing: <config>/sessions/<pid>.json."""

import contextlib
import uuid
from dataclasses import dataclass
from pathlib import Path

import psutil

from claude_code.config import read_object

ACTIVITIES = {"idle": "idle", "busy": "working", "waiting": "waiting"}


@dataclass(frozen=True)
class Status:
    pid: int
    activity: str
    waiting_for: str
    conversation_id: str
    changed_at: float  # seconds since the epoch
    version: str


def read_status(config_dir: Path, pid: int, *, since: float) -> Status | None:
    """A file from before `since` was left by a killed CLI that had the same pid."""
    record = read_object(config_dir / "sessions" / f"{pid}.json")
    try:
        status = Status(
            pid=pid,
            activity=ACTIVITIES.get(record["status"], "working"),
            waiting_for=str(record.get("waitingFor") or ""),
            conversation_id=str(uuid.UUID(record["sessionId"])),
            changed_at=(record.get("statusUpdatedAt") or record["updatedAt"]) / 1000,
            version=str(record.get("version", "")),
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        return None
    return status if status.changed_at >= since else None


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
