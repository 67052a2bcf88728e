"""Runs the checks that wait, a few at a time."""

import contextlib
import logging
import threading
import uuid
from collections.abc import Iterator

from django.db import connections
from django.db.models import Q

from core import audit, changes, nodes
from core.models import HOSTS_TOPIC
from node.wire.data import HOST_FAILURES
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
    """Starts each check in a thread of its own. One that a crash or a lost link cut short starts again."""

    topics = frozenset({REVIEW_TOPIC, HOSTS_TOPIC})

    def __init__(self) -> None:
        super().__init__("check monitor", self.step)
        self._jobs: dict[int, CheckState] = {}  # of the threads, by worktree

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        try:
            with super().running():
                yield
        finally:
            for state in self._jobs.copy().values():
                with contextlib.suppress(*HOST_FAILURES):
                    state.worktree.node.checks.cancel(state.job)
                    state.worktree.node.checks.end_leftovers(state.job)

    def step(self) -> float:
        busy = self._jobs.copy()  # before the rows, so that a check which ends meanwhile is no orphan
        wanted = Q(phase__in=CheckState.ACTIVE) | Q(due_turn__isnull=False)
        states = list(services.states().filter(wanted).defer("output").order_by("asked_at"))
        for state in states:
            if state.worktree.removed_at:
                services.stop(actor=audit.SYSTEM, worktree=state.worktree)
                CheckState.objects.filter(pk=state.pk).update(due_turn=None)
            elif state.pk in busy or not nodes.is_online(state.worktree.host_id):
                continue
            elif state.phase == Phase.RUNNING:
                with contextlib.suppress(*HOST_FAILURES):
                    self._start_again(state)
                    return 0.0  # it keeps its place in the line
            elif state.due_turn_id and not state.is_active:
                rounds.look_after_turn(state)
            elif len(self._jobs) < MAX_RUNNING_CHECKS.get():
                self._jobs[state.pk] = state
                threading.Thread(target=self._run, args=(state,), name="check", daemon=True).start()
        return BUSY_S if states else IDLE_S

    def _start_again(self, state: CheckState) -> None:
        state.worktree.node.checks.end_leftovers(state.job)
        orphan = CheckState.objects.filter(pk=state.pk, job=state.job, phase=Phase.RUNNING)
        orphan.update(phase=Phase.WAITING, job=uuid.uuid4().hex, started_at=None)
        changes.announce(REVIEW_TOPIC)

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
