"""Why a queued task that launches cannot start yet."""

from collections import Counter
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts_app import limits
from automation.budgets import admission
from automation.models import Task
from automation.readiness import REST
from core import accounts, nodes
from core.models import Pool, Project
from sessions_app.launch import pool_hosts
from sessions_app.models import Session

State = Task.State

FAILURES_IN_A_ROW = 5
NEEDS = ("project", "owner", "persona", "account", "shared_budget", "options__pool_id")


class Needs(NamedTuple):
    """What a task draws on, in the order of `NEEDS`. Tasks with the same needs wait for the same reason."""

    project_id: int
    owner_id: int | None
    persona_id: str | None
    account_id: int | None
    shared_budget_id: int | None
    pool_id: int | None

    @classmethod
    def of(cls, task: Task) -> "Needs":
        rows = (task.project_id, task.owner_id, task.persona_id, task.account_id, task.shared_budget_id)
        return cls(*rows, task.options.get("pool_id"))


def under_way() -> QuerySet[Task]:
    """The tasks that count towards their project's limit, from their set-up until their agent has stopped."""
    return Task.objects.filter(launches=True, finished_at=None).exclude(state=State.QUEUED)


def obstacle(task: Task) -> str:
    """Which of the things that a task draws on it must wait for. Empty if none."""
    project = task.project
    if not nodes.is_online(project.host_id):
        return f"The host {project.host} is offline."
    if spent := admission.obstacle(project=project, owner=task.owner, shared_budget=task.shared_budget):
        return spent
    if limit := _account_limit(task):
        return limit
    pool = Pool.objects.filter(pk=task.options.get("pool_id") or 0).first()
    if pool and not pool_hosts.has_room(pool.pk):
        return f"The pool {pool} is full. Land or remove one of its worktrees on the Work page."
    return ""


def _account_limit(task: Task) -> str:
    account = task.account or accounts.find_default_for(task.owner, task.project.host_id)
    until = limits.limited_until(account) if account else None
    stand_in = Session(resolved_account=account, model_override=task.persona.model if task.persona else "")
    if until and limits.applies_to(stand_in):
        return f"The account {account} is at its limit until {until:%a %H:%M} UTC."
    return ""


def resting_since(project_id: int) -> datetime | None:
    """The time of the last of several failures in a row, so that an outage does not run through the queue."""
    recent = Task.objects.filter(project=project_id, launches=True, finished_at__gt=timezone.now() - REST)
    last = list(recent.order_by("-finished_at").values_list("state", "finished_at")[:FAILURES_IN_A_ROW])
    return last[0][1] if [state for state, _ in last] == [State.FAILED] * FAILURES_IN_A_ROW else None


def not_resting(project_id: int) -> Q:
    """A rest holds back neither a retry nor a task that was queued during it."""
    since = resting_since(project_id)
    return Q(attempt__gt=1) | Q(created_at__gt=since) if since else Q()


class LaunchWaitExplainer:
    """Explains any number of queued tasks, with queries for each kind of task and none for each task."""

    def __init__(self) -> None:
        self._obstacles: dict[Needs, str] = {}
        self._rests: dict[int, datetime | None] = {}

    @cached_property
    def _running(self) -> Counter[int]:
        return Counter(under_way().values_list("project", flat=True))

    def of(self, task: Task) -> str:
        if (needs := Needs.of(task)) not in self._obstacles:
            self._obstacles[needs] = obstacle(task)
        return self._obstacles[needs] or self._rest(task) or self._limit(task.project) or task.detail

    def _rest(self, task: Task) -> str:
        if task.project_id not in self._rests:
            self._rests[task.project_id] = resting_since(task.project_id)
        since = self._rests[task.project_id]
        if since and task.attempt == 1 and task.created_at <= since:
            return (
                f"The project's last {FAILURES_IN_A_ROW} tasks failed, so its queue rests for a few minutes."
            )
        return ""

    def _limit(self, project: Project) -> str:
        limit = project.max_running_tasks
        if limit == 0:
            return f"{project} starts no tasks while its limit is 0."
        return f"{project} is at its limit of {limit} at once." if self._running[project.pk] >= limit else ""
