"""Switches each running agent's spend checks on while a limit applies, and names those that have none."""

import contextlib
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from automation.budgets import limits
from automation.budgets.limits import Limit
from common.errors import Refusal
from core import nodes
from sessions_app.models import Launch, LaunchMode, Session

NO_HOOKS = "It was launched without Commander's spend checks. Stop it and resume it."
ATTACHED = "Claude Code's background service runs it."
HOOKS_SILENT = "Claude Code does not run its hooks. Stop it and resume it."
NOT_SWITCHED = "Its spend checks could not be switched on. Commander keeps trying."
OFFLINE = "Its host cannot be reached. The limit applies once it can."


@dataclass(frozen=True)
class Unreached:
    """A running agent that a limit would not pause."""

    session_id: int
    title: str
    reason: str


@dataclass(frozen=True)
class _Switch:
    is_on: bool | None  # None if it could not be set
    runs_hooks: bool = False


_switches: dict[UUID | None, _Switch] = {}  # by launch, as this server last set them
_switching = threading.Lock()


def agents() -> QuerySet[Session]:
    running = Session.objects.filter(status=Session.Status.RUNNING).exclude(launch__mode=LaunchMode.SHELL)
    of_launch = ("host", "state", "mode", "can_pause")
    return running.select_related("launch").only(
        *limits.SESSION_FIELDS, "activity", *(f"launch__{name}" for name in of_launch)
    )


def update() -> Mapping[int, list[Limit]]:
    """Returns the limits of each agent that can pause. A host that is away is tried by the next call."""
    with _switching:
        sessions = list(agents().filter(launch__can_pause=True))
        applying = limits.of_each(sessions)
        for launch_id in _switches.keys() - {session.launch_id for session in sessions}:
            del _switches[launch_id]
        for session in sessions:
            _switch(session.last_launch, is_on=bool(applying[session.pk]))
    return applying


def _switch(launch: Launch, *, is_on: bool) -> None:
    last = _switches.get(launch.pk)
    if last and last.is_on == is_on and (last.runs_hooks or not is_on):
        return
    if launch.state != Launch.State.RUNNING:  # its folder may not be there yet
        return
    switch = _Switch(None)
    if nodes.is_online(launch.host_id):
        with contextlib.suppress(Refusal):
            switch = _Switch(is_on, launch.node.launches.switch_spend_checks(str(launch.pk), is_on=is_on))
    _switches[launch.pk] = switch


def has_unswitched() -> bool:
    """Whether `update` has a switch to try again."""
    return any(switch.is_on is None for switch in list(_switches.values()))


def problem_of(session: Session) -> str:
    """Why a limit would not pause this running agent, or nothing."""
    launch, switch = session.last_launch, _switches.get(session.launch_id)
    if not launch.can_pause:
        return ATTACHED if session.is_attached else NO_HOOKS
    if not (switch and switch.is_on) and not nodes.is_online(launch.host_id):
        return OFFLINE
    if switch and switch.is_on is None:
        return NOT_SWITCHED
    has_started = session.activity in (Session.Activity.WORKING, Session.Activity.IDLE)
    return HOOKS_SILENT if switch and switch.is_on and not switch.runs_hooks and has_started else ""


def unreached(wanted: list[Limit]) -> dict[Limit, list[Unreached]]:
    troubled = (
        [(session, problem) for session in agents() if (problem := problem_of(session))] if wanted else []
    )
    return {
        limit: [
            Unreached(session.pk, session.title, problem)
            for session, problem in troubled
            if limit.is_cap_of(session.pk) or limit.scope.covers(session.payer)
        ]
        for limit in wanted
    }
