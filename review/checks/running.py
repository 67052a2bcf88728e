"""Runs one worktree's check, and stores its result with the tree that it holds for."""

import contextlib
import dataclasses
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from common.errors import Conflict, Refusal
from core import changes
from node.checks.data import CheckRequest, WorktreeResult
from node.git.data import Cancelled
from node.wire.data import HOST_FAILURES, HostSilent, HostUnreachable
from review.checks import requests, rounds, services
from review.models import CheckState
from sessions_app.models import Session
from worktrees.models import REVIEW_TOPIC, Worktree

Phase = CheckState.Phase
NAMED_PATHS = 3

listeners: list[Callable[[Worktree, datetime, bool], None]] = []  # set in commander_site.wiring


def report(worktree: Worktree, started_at: datetime, *, passed: bool) -> None:
    """Tells the listeners of a result that counts, in the worktree or at its landing."""
    for listener in listeners:
        listener(worktree, started_at, passed)


def run(state: CheckState) -> None:
    """Runs a check that waits, or takes up one that has gone on without us.

    One that a stop, a lost link or the server's end cuts short stores nothing.
    """
    request = requests.request_for(state.worktree, job=state.job)
    row = CheckState.objects.filter(pk=state.pk, job=state.job, phase=state.phase)
    if state.phase == Phase.RUNNING:
        request = dataclasses.replace(request, command=state.command)
    begun = {"started_at": state.started_at or timezone.now(), "is_confined": request.is_confined}
    if not row.update(phase=Phase.RUNNING, command=request.command, **begun):
        return
    changes.announce(REVIEW_TOPIC)
    try:
        with contextlib.suppress(Cancelled):
            conclude(state, **_checked(state.worktree, request))
    except Refusal as refusal:
        if isinstance(refusal, HostUnreachable) and not isinstance(refusal, HostSilent):
            return
        conclude(state, phase=Phase.REFUSED, summary=str(refusal), output=refusal.details.get("output", ""))
    with contextlib.suppress(*HOST_FAILURES):  # or else when the host is back
        state.worktree.node.steps.forget(state.job)


@transaction.atomic
def conclude(state: CheckState, **fields: Any) -> None:
    active = CheckState.objects.filter(pk=state.pk, job=state.job, phase__in=CheckState.ACTIVE)
    if active.update(ended_at=timezone.now(), **fields):
        ended = services.states().get(pk=state.pk)
        if ended.has_result and ended.tree and ended.started_at:
            report(ended.worktree, ended.started_at, passed=ended.phase == Phase.PASSED)
        rounds.follow(ended)
        changes.announce(REVIEW_TOPIC)


def _checked(worktree: Worktree, request: CheckRequest) -> dict[str, Any]:
    """The fields of a result.

    Files that change during a check may be its own, such as a cache, or somebody's edits. A second run
    tells which: it leaves the files as they are, or rewrites the same untracked ones.
    """
    if not request.command:
        raise Conflict("The project no longer has a check command.")
    checks, work = worktree.node.checks, requests.work_of(worktree)
    ran = checks.run_in_worktree(work, request)
    is_exact = not ran.changed
    if not is_exact and (mark := _idle_mark(worktree)) is not None:
        first, ran = ran, checks.run_in_worktree(work, dataclasses.replace(request, step=f"again-{mark}"))
        is_own = set(ran.changed) <= set(first.changed) and not ran.has_changed_tracked
        is_exact = not ran.changed or (is_own and mark == _idle_mark(worktree))
    return {
        "phase": Phase.PASSED if ran.result.passed else Phase.FAILED,
        "tree": ran.files.tree if is_exact else "",
        "summary": _summary(ran, is_exact=is_exact),
        "output": ran.result.output,
        "seen_at": timezone.now(),
        "seen_tree": ran.files.tree,
        "edited_scripts": ran.files.edited_scripts,
    }


def _idle_mark(worktree: Worktree) -> int | None:
    """A number that changes with each turn in the worktree, or None while an agent is in one."""
    sessions = Session.objects.filter(baseline__worktree=worktree)
    busy = (Session.Activity.WORKING, Session.Activity.WAITING)
    if sessions.filter(status=Session.Status.RUNNING, activity__in=busy).exists():
        return None
    return sessions.aggregate(last=Max("last_turn"))["last"] or 0


def _summary(ran: WorktreeResult, *, is_exact: bool) -> str:
    if not ran.changed:
        return ran.result.summary
    names = ", ".join(ran.changed[:NAMED_PATHS])
    if (more := len(ran.changed) - NAMED_PATHS) > 0:
        names += f" and {more} more"
    if is_exact:
        return f"{ran.result.summary} Each run rewrites {names}, which git should ignore."
    return f"{ran.result.summary} That does not count, since {names} changed while it ran."
