"""Why a polling session is taking no task, and so why a queued task waits."""

from collections import defaultdict
from datetime import timedelta
from functools import cached_property

from django.db.models import QuerySet
from django.utils import timezone

from accounts_app import limits
from automation.models import Task
from node.observing.data import InputBox
from personas.models import Persona
from sessions_app.models import AGENT_MODES, Session
from sessions_app.monitoring import observations
from sessions_app.queue import pausing

# A cause that the CLI does not name, such as an outage, must not run through the whole queue either.
FAILURES_IN_A_ROW = 3
REST = timedelta(minutes=5)


def pollers() -> QuerySet[Session]:
    running = Session.objects.filter(status=Session.Status.RUNNING, polling=True, archived=False)
    agents = running.filter(launch__mode__in=AGENT_MODES).filter(persona__task_owner__gt="")
    return agents.select_related("persona", "resolved_account__owner", "launch").order_by("activity_since")


def owner_of(session: Session) -> str:
    return session.persona.task_owner if session.persona else ""


def private_to(session: Session) -> str:
    """The one user whose tasks the session takes, if its account is private."""
    account = session.resolved_account
    return account.owner.get_username() if account and account.owner else ""


def obstacle(session: Session) -> str:
    """Why this session cannot take a task, apart from being busy."""
    until = limits.limited_until(session.resolved_account) if session.resolved_account else None
    if until and limits.applies_to(session):
        return f"The account {session.resolved_account} is at its limit until {until:%a %H:%M} UTC."
    if session.activity == Session.Activity.WAITING:
        return f"{session} is waiting for a person ({session.waiting_for})."
    if reason := pausing.reason(session):
        return f"The queue of {session} is paused. {reason}"
    if (seen := observations.latest(session.launch_id)) and seen.input_box == InputBox.DRAFT:
        return f"{session} has unsent text in its input box."
    recent = Task.objects.filter(launch=session.launch, finished_at__gt=timezone.now() - REST)
    states = list(recent.order_by("-finished_at").values_list("state", flat=True)[:FAILURES_IN_A_ROW])
    if states == [Task.State.FAILED] * FAILURES_IN_A_ROW:
        return f"{session} is resting, since its last {FAILURES_IN_A_ROW} tasks failed."
    return ""


class WaitExplainer:
    """Explains any number of queued tasks, with queries for each polling session and none for each task."""

    @cached_property
    def _obstacles(self) -> dict[tuple[int, str, str], list[str]]:
        found = defaultdict(list)
        for session in pollers():
            found[session.project_id, owner_of(session), private_to(session)].append(obstacle(session))
        return found

    @cached_property
    def _owners(self) -> list[str]:
        return sorted(set(Persona.objects.filter(enabled=True).values_list("task_owner", flat=True)) - {""})

    def of(self, task: Task) -> str:
        """Why a task waits. Empty if it only waits for its turn."""
        keys = {(task.project_id, task.task_owner, name) for name in ("", task.created_by)}
        if obstacles := [one for key in sorted(keys) for one in self._obstacles.get(key, [])]:
            return obstacles[0] if all(obstacles) else ""
        if any(key[:2] == (task.project_id, task.task_owner) for key in self._obstacles):
            return f"Only sessions on other people's private accounts are polling for {task.task_owner}."
        if task.task_owner not in self._owners:
            return f"No persona has this task_owner. The known ones are: {', '.join(self._owners)}."
        return f"No session of this project is polling for {task.task_owner}."
