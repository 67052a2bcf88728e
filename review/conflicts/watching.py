"""Compares worktrees in the background: after a turn, a fetch or a landing, and never by the clock."""

import contextlib
import functools
import math
import time
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from claude_code.transcript.failures import ApiFailure
from common.errors import Refusal
from core import changes
from core.background import Loop
from core.lanes import Lanes
from core.models import HOSTS_TOPIC, Project
from node.git.data import Fetched
from review.conflicts import comparing
from review.models import Comparison
from sessions_app.models import Session, Turn
from worktrees import fetching
from worktrees.models import REVIEW_TOPIC, Worktree

IDLE_S = 3600.0  # nothing is due, and whatever becomes so wakes the loop
REREAD_BUSY = timedelta(seconds=15)
REFETCH_S = 30


class ConflictWatcher(changes.Reactor):
    """Reads the worktrees that are due, and compares their projects' others as those were last read."""

    topics = {REVIEW_TOPIC, HOSTS_TOPIC}

    def __init__(self) -> None:
        super().__init__("comparison of worktrees", self.step)
        self._fetched: set[int] = set()
        self._lanes = Lanes("comparison of a host's worktrees")

    def on_turn_ended(self, session: Session, turn: Turn, failure: ApiFailure | None) -> None:
        if worktree := Worktree.objects.filter(baselines__session=session, removed_at=None).first():
            Comparison.objects.update_or_create(worktree=worktree, defaults={"turn_ended_at": timezone.now()})
            transaction.on_commit(self.wake)

    def on_fetch(self, project: Project, fetched: Fetched) -> None:
        self._fetched.add(project.pk)
        self.wake()

    def step(self) -> float:
        fetched = set(self._fetched)
        self._fetched -= fetched
        for project in Project.objects.filter(Q(pk__in=fetched) | Q(pk__in=_due().values("project"))):
            for host_id in {row.host_id for row in _stale(project)} or {project.host_id}:
                self._lanes.run(host_id, project.pk, functools.partial(_compare, project.pk, host_id))
        return IDLE_S


def _compare(project_id: int, host_id: int | None) -> None:
    """Reads one machine's worktrees. A project may have others in a pool."""
    if project := Project.objects.filter(pk=project_id).first():
        comparing.compare(project, fresh={row.pk for row in _stale(project) if row.host_id == host_id})


def _stale(project: Project) -> list[Worktree]:
    return [
        row for rows in (_due(), _busy()) for row in rows.filter(project=project).select_related("project")
    ]


def _due() -> QuerySet[Worktree]:
    return comparing.present().filter(_unread_since("comparison__turn_ended_at") | _unread_since("landed_at"))


def _unread_since(moment: str) -> Q:
    is_unread = Q(comparison__looked_at=None) | Q(comparison__looked_at__lt=F(moment))
    return Q(**{f"{moment}__isnull": False}) & is_unread


def _busy() -> QuerySet[Worktree]:
    """The worktrees that an agent is in the middle of a turn in, and that were not read just now."""
    in_turn = Session.objects.filter(
        status=Session.Status.RUNNING, activity__in=[Session.Activity.WORKING, Session.Activity.WAITING]
    )
    used = comparing.present().filter(pk__in=in_turn.values("baseline__worktree"))
    return used.exclude(comparison__looked_at__gt=timezone.now() - REREAD_BUSY)


class BaseFetcher(Loop):
    """Fetches for those who open a worktree, so that they need not wait for the network."""

    def __init__(self) -> None:
        super().__init__("fetch of bases", self.step)
        self._asked_at: dict[int, float] = {}
        self._wanted: set[int] = set()
        self._lanes = Lanes("fetch of a host's bases")

    def ask(self, project_id: int) -> None:
        if time.monotonic() - self._asked_at.get(project_id, -math.inf) > REFETCH_S:
            self._asked_at[project_id] = time.monotonic()
            self._wanted.add(project_id)
            self.wake()

    def step(self) -> float:
        while self._wanted:
            if project := Project.objects.filter(pk=self._wanted.pop()).first():
                self._lanes.run(project.host_id, project.pk, functools.partial(_fetch, project))
        return IDLE_S


def _fetch(project: Project) -> None:
    with contextlib.suppress(Refusal):  # the comparison shows that its repository is gone
        fetching.fetch(project)


watcher = ConflictWatcher()
fetcher = BaseFetcher()
