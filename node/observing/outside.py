"""Finds the CLIs that run on a config folder without Commander."""

import os

from node.accounts import daemon, status_files
from node.observing.data import OutsideAgent


def agents(config_dirs: list[str], own_pids: list[int]) -> list[OutsideAgent]:
    """Accounts may share a folder, and its agents are then listed under the first."""
    # Holders are detached, so below this process there are only its own one-shot calls.
    own = {os.getpid(), *own_pids}
    folders = {os.path.realpath(config_dir): config_dir for config_dir in reversed(config_dirs)}
    found = []
    for config_dir in folders.values():
        statuses = [
            status
            for status in status_files.live_apart_from(config_dir, own)
            if not status_files.descends_from(status.pid, own)
        ]
        workers = daemon.roster(config_dir).workers if statuses else []
        by_pid = {worker.cli_pid: worker for worker in workers if worker.live}
        found += [OutsideAgent(config_dir, status, by_pid.get(status.pid)) for status in statuses]
    return sorted(found, key=lambda agent: agent.status.pid)
