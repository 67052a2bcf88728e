"""Agents that run on an account's folder without Commander. It lists them, and leaves them alone."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime

import psutil

from claude_code.config_folder import daemon
from claude_code.config_folder.status import Status, live_statuses
from claude_code.transcript.records import storable
from core import changes, nodes
from core.background import Loop
from core.models import Account
from sessions_app.models import LaunchMode, Session
from transcripts.models import Outline

TOPIC = "outside"
LOOK_S = 1.5


@dataclass(frozen=True)
class OutsideAgent:
    pid: int
    claude_session_id: str
    title: str
    cwd: str
    activity: str
    waiting_for: str
    activity_since: datetime
    account_id: int
    account_name: str
    daemon: daemon.Worker | None


def agents() -> list[OutsideAgent]:
    running = Session.objects.filter(status=Session.Status.RUNNING).exclude(launch__mode=LaunchMode.SHELL)
    own = dict(running.values_list("claude_session_id", "launch__pid"))
    pids = {os.getpid(), *filter(None, own.values())}
    # While a launch has no pid yet, its conversation tells it apart.
    skipped = {name for name, pid in own.items() if pid is None}
    skipped |= set(running.filter(launch__mode=LaunchMode.ATTACH).values_list("claude_session_id", flat=True))
    folders = {os.path.realpath(account.config_dir): account for account in Account.objects.reverse()}
    found = []
    for account in folders.values():
        statuses = [
            status
            for status in live_statuses(account.config.path, without=pids)
            if status.conversation_id not in skipped and not _descends_from(status.pid, pids)
        ]
        workers = nodes.local().accounts.roster(account.config_dir).workers if statuses else []
        by_pid = {worker.cli_pid: worker for worker in workers if worker.live}
        found += [_described(status, account, by_pid.get(status.pid)) for status in statuses]
    return sorted(found, key=lambda agent: agent.pid)


def _descends_from(pid: int, ancestors: set[int]) -> bool:
    """Holders are detached, so below the server there are only its own one-shot calls."""
    try:
        return any(parent.pid in ancestors for parent in psutil.Process(pid).parents())
    except psutil.Error:
        return True  # it has just ended


def _described(status: Status, account: Account, worker: daemon.Worker | None) -> OutsideAgent:
    told = Outline.objects.filter(pk=status.conversation_id).values_list("title", "first_prompt").first()
    return OutsideAgent(
        pid=status.pid,
        claude_session_id=status.conversation_id,
        title=storable(next(filter(None, [*(told or ()), status.name]), "Claude Code")[:200]),
        cwd=storable(status.cwd),
        activity=status.activity,
        waiting_for=storable(status.waiting_for[:200]),
        activity_since=datetime.fromtimestamp(min(max(status.changed_at, 0), 2**32), UTC),
        account_id=account.pk,
        account_name=account.name,
        daemon=worker,
    )


class Lookout(Loop):
    def __init__(self) -> None:
        super().__init__("lookout", self._look)
        self._last: list[OutsideAgent] = []

    def _look(self) -> float:
        if (found := agents()) != self._last:
            self._last = found
            changes.announce(TOPIC)
        return LOOK_S
