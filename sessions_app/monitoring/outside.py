"""Agents that run on a local account's folder without Commander. It lists them, and leaves them alone."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from claude_code.config_folder import daemon
from claude_code.transcript.records import storable
from core import changes, nodes
from core.background import Loop
from core.models import Account
from node.observing.data import OutsideAgent
from sessions_app.models import LaunchMode, Session
from transcripts.models import Outline

TOPIC = "outside"
WALK_S = 5.0  # a CLI that is killed changes no file
CALM_S = 1.0


@dataclass(frozen=True)
class ListedAgent:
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


def agents() -> list[ListedAgent]:
    running = Session.objects.filter(status=Session.Status.RUNNING, launch__host=None)
    running = running.exclude(launch__mode=LaunchMode.SHELL)
    own = dict(running.values_list("claude_session_id", "launch__pid"))
    # While a launch has no pid yet, its conversation tells it apart.
    skipped = {name for name, pid in own.items() if pid is None}
    skipped |= set(running.filter(launch__mode=LaunchMode.ATTACH).values_list("claude_session_id", flat=True))
    accounts = list(Account.objects.filter(host=None))
    by_folder = {account.config_dir: account for account in reversed(accounts)}
    found = nodes.local().observing.outside_agents(
        [account.config_dir for account in accounts], [pid for pid in own.values() if pid]
    )
    return [
        _listed(agent, by_folder[agent.config_dir])
        for agent in found
        if agent.status.conversation_id not in skipped
    ]


def _listed(agent: OutsideAgent, account: Account) -> ListedAgent:
    status = agent.status
    told = Outline.objects.filter(pk=status.conversation_id).values_list("title", "first_prompt").first()
    return ListedAgent(
        pid=status.pid,
        claude_session_id=status.conversation_id,
        title=storable(next(filter(None, [*(told or ()), status.name]), "Claude Code")[:200]),
        cwd=storable(status.cwd),
        activity=status.activity,
        waiting_for=storable(status.waiting_for),
        activity_since=datetime.fromtimestamp(min(max(status.changed_at, 0), 2**32), UTC),
        account_id=account.pk,
        account_name=account.name,
        daemon=agent.worker,
    )


class OutsideAgentMonitor(Loop):
    """Announces a change to the list of outside agents."""

    def __init__(self) -> None:
        super().__init__("outside agent monitor", self._compare)
        self._last: list[ListedAgent] = []
        self._walk_at = 0.0
        self._folders: list[str] = []

    def _compare(self) -> float:
        if is_walk_due := time.monotonic() >= self._walk_at:
            self._folders = list(Account.objects.filter(host=None).values_list("config_dir", flat=True))
            self._walk_at = time.monotonic() + WALK_S
        has_news = nodes.local().observing.statuses_have_changed(self._folders)
        if (has_news or is_walk_due) and (found := agents()) != self._last:
            self._last = found
            changes.announce(TOPIC)
        return CALM_S

    def close(self) -> None:
        nodes.local().observing.statuses_have_changed([])  # so that no folder stays watched
