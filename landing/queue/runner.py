"""Works through the queues while the server runs: one entry of each base at a time."""

import contextlib
import logging
import threading
import time

from django.db import connections
from django.utils import timezone

from common.errors import Conflict
from core import changes, nodes
from core.background import RETRY_S
from core.models import HOSTS_TOPIC
from landing.models import Landing
from landing.queue import checking, processing, states
from review.options import MAX_RUNNING_CHECKS
from worktrees.models import REVIEW_TOPIC

logger = logging.getLogger(__name__)

IDLE_S = 60.0

Queue = tuple[int, str]  # a project, and the name of a base


class LandingRunner(changes.Reactor):
    topics = {REVIEW_TOPIC, HOSTS_TOPIC}

    def __init__(self) -> None:
        super().__init__("landing queue", self._start_due)
        self._is_tidy = False
        self._busy: dict[Queue, Landing] = {}

    def _start_due(self) -> float:
        if not self._is_tidy:  # a host is tidied with each new link
            checking.remove_leftovers(None)
            self._is_tidy = True
        pause_s, now = IDLE_S, timezone.now()
        active = Landing.objects.filter(state__in=Landing.ACTIVE).select_related("worktree__project")
        # One that a stopped server had begun goes on first.
        for entry in sorted(active, key=lambda entry: (entry.state == Landing.State.QUEUED, entry.pk)):
            queue = (entry.worktree.project_id, entry.worktree.base_branch)
            host_id = entry.worktree.host_id
            if not (nodes.is_online(host_id) and nodes.is_online(entry.worktree.project.host_id)):
                continue
            if entry.not_before and entry.not_before > now:
                pause_s = min(pause_s, (entry.not_before - now).total_seconds())
            elif queue not in self._busy and self._busy_on(host_id) < MAX_RUNNING_CHECKS.get():
                self._busy[queue] = entry
                threading.Thread(target=self._work, args=(queue, entry), name="landing", daemon=True).start()
        return pause_s

    def _busy_on(self, host_id: int | None) -> int:
        return sum(entry.worktree.host_id == host_id for entry in self._busy.copy().values())

    def _work(self, queue: Queue, entry: Landing) -> None:
        try:
            processing.process(entry.pk)
        except Exception:
            logger.exception("Landing %s failed", entry.pk)
            connections.close_all()
            time.sleep(RETRY_S)
            with contextlib.suppress(Exception):  # without a database, the entry is tried again
                advice = "The server's log has the cause. Land again: it will not land twice."
                states.block(entry, Conflict(f"Commander itself failed. {advice}"))
        finally:
            connections.close_all()
            del self._busy[queue]
            self.wake()
