"""Finds the workers of the CLI's background daemon. Its roster has secrets, which stay on this machine."""

from pathlib import Path

import psutil

from claude_code.config_folder.daemon import HOST_MARKER, ROSTER_FILE, parse_roster
from claude_code.config_folder.status import Status
from common import json_files
from node.accounts import status_files
from node.accounts.data import Roster


def roster(config_dir: str) -> Roster:
    file = json_files.read(Path(config_dir, ROSTER_FILE))
    return Roster(parse_roster(file.content, config_dir, _is_host), file.problem)


def _is_host(pid: int, started: object) -> bool:
    """Whether this process hosts a worker. Idle spares bear the marker too, so its start time must match."""
    try:
        return status_files.is_same_process(pid, started) and HOST_MARKER in " ".join(
            psutil.Process(pid).cmdline()
        )
    except psutil.Error:
        return False


def status_of(config_dir: Path, short: str) -> Status | None:
    """A worker's status. The program that attaches to a worker writes none of its own."""
    for worker in roster(str(config_dir)).workers:
        if worker.short == short and worker.live:
            return status_files.read(config_dir, worker.cli_pid)
    return None
