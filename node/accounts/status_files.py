"""Reads the status files of the CLIs that run on a config folder. A killed CLI leaves its file behind."""

import contextlib
import sys
from collections.abc import Set
from pathlib import Path

import psutil

from claude_code.config_folder import status as status_file
from claude_code.config_folder.status import Status
from common import json_files


def read(config_dir: Path, pid: int) -> Status | None:
    """The status of one process, unless the file was left by an earlier one with the same pid."""
    status = status_file.parse(json_files.read(config_dir / status_file.FOLDER / f"{pid}.json").content, pid)
    return status if status and _is_its_writer(status) else None


def find(config_dir: Path, pid: int) -> Status | None:
    """The status of `pid` or of a descendant, since a version manager's shim may not `exec`."""
    if status := read(config_dir, pid):
        return status
    descendants = [other for other in _pids(config_dir) if other != pid and descends_from(other, {pid})]
    return next(filter(None, (read(config_dir, other) for other in descendants)), None)


def live(config_dir: str) -> list[Status]:
    """Every CLI that runs on a config folder."""
    return live_apart_from(config_dir, set())


def live_apart_from(config_dir: str, skipped_pids: Set[int]) -> list[Status]:
    folder = Path(config_dir)
    return [status for pid in _pids(folder) if pid not in skipped_pids and (status := read(folder, pid))]


def _pids(config_dir: Path) -> list[int]:
    names = (path.stem for path in (config_dir / status_file.FOLDER).glob("*.json"))
    return sorted(int(name) for name in names if name.isdecimal())


def descends_from(pid: int, ancestors: Set[int]) -> bool:
    with contextlib.suppress(psutil.Error, OverflowError):
        return any(parent.pid in ancestors for parent in psutil.Process(pid).parents())
    return False


def _is_its_writer(status: Status) -> bool:
    if not is_same_process(status.pid, status.process_start):
        return False
    if sys.platform == "linux" and status.process_start:
        return True
    with contextlib.suppress(psutil.Error):
        return psutil.Process(status.pid).create_time() <= status.started_at + 1
    return False


def is_same_process(pid: int, started: object) -> bool:
    """Whether a process runs. `started` is the CLI's `procStart`, which tells it from a later one."""
    try:
        if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
            return False
        if sys.platform == "linux" and started:
            after_command = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2]
            return after_command.split()[19].decode() == str(started)
    except (psutil.Error, OSError, ValueError, OverflowError):
        return False
    return True
