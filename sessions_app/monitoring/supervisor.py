"""One thread that watches every running session. Its state is in the database, so a restart resumes it."""

import logging
import time
from collections import defaultdict
from uuid import UUID

from django.db import Error as DatabaseFailure

from core import changes
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, QueuedPrompt, Session
from sessions_app.monitoring.watch import Watch, holds

logger = logging.getLogger(__name__)

RELOAD_S = 5.0
AFTER_FAILURE_S = 5.0


class Supervisor(changes.Reactor):
    topics = frozenset({SESSIONS_TOPIC, PROMPTS_TOPIC})

    def __init__(self) -> None:
        super().__init__("supervisor", self._tick)
        self._watches: dict[UUID | None, Watch] = {}
        self._reload_at = 0.0

    def wake(self) -> None:
        self._reload_at = 0.0
        super().wake()

    def _tick(self) -> float:
        if time.monotonic() >= self._reload_at:
            self._reload_at = time.monotonic() + RELOAD_S
            self._reload()
        for watch in self._watches.values():
            if time.monotonic() >= watch.due_at:
                self._step_alone(watch)
        next_at = min([self._reload_at, *(watch.due_at for watch in self._watches.values())])
        return max(next_at - time.monotonic(), 0.0)

    def _step_alone(self, watch: Watch) -> None:
        """One session's trouble must not stop the others."""
        try:
            watch.step()
        except DatabaseFailure:
            self._watches, self._reload_at = {}, 0.0  # what they remember may not have been saved
            raise
        except Exception:
            logger.exception("Could not follow session %s", watch.session.pk)
            watch.due_at = time.monotonic() + AFTER_FAILURE_S

    def _reload(self) -> None:
        sessions = Session.objects.filter(status=Session.Status.RUNNING)
        sessions = sessions.select_related("launch").defer(
            "launch__command", "launch__receipt", "persona_prompt"
        )
        unsent = QueuedPrompt.objects.filter(
            session__status=Session.Status.RUNNING, state__in=QueuedPrompt.UNSENT
        )
        pending = defaultdict(list)
        for prompt in unsent.defer("text"):
            pending[prompt.session_id].append(prompt)
        watches, held = {}, holds()
        for session in sessions:
            watches[session.launch_id] = self._watches.get(session.launch_id) or Watch(session)
            watches[session.launch_id].update(session, pending[session.pk])
            watches[session.launch_id].hold(held.get(session.pk, ""))
        self._watches = watches
