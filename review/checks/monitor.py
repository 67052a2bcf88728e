"""Runs the checks that wait, a few at a time on each machine."""

import functools
import logging
import threading

from django.db import connections
from django.db.models import Q

from core import audit, changes, nodes
from core.lanes import Lanes
from core.models import HOSTS_TOPIC
from review.checks import rounds, running, services
from review.models import CheckState
from review.options import MAX_RUNNING_CHECKS
from worktrees.models import REVIEW_TOPIC

logger = logging.getLogger(__name__)

Phase = CheckState.Phase
IDLE_S = 60.0
BUSY_S = 5.0
CRASHED = "Commander could not run the check. The server's log has the cause."


class CheckMonitor(changes.Reactor):
    """Starts each check in a thread of its own. One outlives its link and the server, and is taken up."""

    topics = frozenset({REVIEW_TOPIC, HOSTS_TOPIC})

    def __init__(self) -> None:
        super().__init__("check monitor", self.step)
        self._jobs: dict[int, CheckState] = {}  # of the threads, by worktree
        self._lanes = Lanes("check monitor of a host")

    def step(self) -> float:
        busy = self._jobs.copy()  # before the rows, so that a check which ends meanwhile is no orphan
        wanted = Q(phase__in=CheckState.ACTIVE) | Q(due_turn__isnull=False)
        states = list(services.states().filter(wanted).defer("output").order_by("asked_at"))
        for state in states:
            host_id = state.worktree.host_id
            if state.worktree.removed_at:
                self._lanes.run(host_id, state.pk, functools.partial(_drop, state.pk))
            elif state.pk in busy or not nodes.is_online(host_id):
                continue
            elif state.due_turn_id and not state.is_active:
                self._lanes.run(host_id, state.pk, functools.partial(_look_after_turn, state.pk))
            elif state.phase == Phase.RUNNING or self._running_on(host_id) < MAX_RUNNING_CHECKS.get():
                self._jobs[state.pk] = state
                threading.Thread(target=self._run, args=(state,), name="check", daemon=True).start()
        return BUSY_S if states else IDLE_S

    def _running_on(self, host_id: int | None) -> int:
        return sum(state.worktree.host_id == host_id for state in self._jobs.copy().values())

    def _run(self, state: CheckState) -> None:
        try:
            running.run(state)
        except Exception:
            logger.exception("The check of worktree %s failed to run", state.pk)
            running.conclude(state, phase=Phase.REFUSED, summary=CRASHED)
        finally:
            connections.close_all()
            del self._jobs[state.pk]
            self.wake()


def _drop(worktree_id: int) -> None:
    if state := services.states().filter(pk=worktree_id).exclude(worktree__removed_at=None).first():
        services.stop(actor=audit.SYSTEM, worktree=state.worktree)
        CheckState.objects.filter(pk=worktree_id).update(due_turn=None)


def _look_after_turn(worktree_id: int) -> None:
    due = services.states().filter(pk=worktree_id, due_turn__isnull=False)
    if state := due.exclude(phase__in=CheckState.ACTIVE).first():
        rounds.look_after_turn(state)
