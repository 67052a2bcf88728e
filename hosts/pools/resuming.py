"""Resumes the conversations that ended with their container, once it is back."""

import logging
import threading
import time
import uuid
from collections import defaultdict

from django.db import connections

from common.errors import Refusal
from core import audit
from core.models import Host
from node.wire.data import HostUnreachable
from sessions_app.launch import resume
from sessions_app.models import LaunchMode, Session

logger = logging.getLogger(__name__)

# An agent that takes its container down as it starts is left to a person.
MAX_RESUMES, WITHIN_S = 3, 600.0


class Resumer:
    def __init__(self) -> None:
        self._tried: set[uuid.UUID] = set()  # the launches that ended so
        self._resumed_at: dict[int, list[float]] = defaultdict(list)

    def step(self) -> None:
        # Only a terminal that vanished has no exit code. An agent that was killed alone stays stopped.
        cut_off = Session.objects.filter(
            interrupted=True,
            launch__exit_code=None,
            launch__host__phase=Host.Phase.READY,
            launch__host__state=Host.State.ONLINE,
        ).exclude(launch__mode=LaunchMode.SHELL)
        for session_id, launch_id in cut_off.values_list("pk", "launch"):
            if launch_id not in self._tried:
                self._tried.add(launch_id)
                if self._has_turns_left(session_id):
                    work = {"session_id": session_id, "launch_id": launch_id}
                    threading.Thread(target=self._resume, kwargs=work, name="resume", daemon=True).start()

    def _has_turns_left(self, session_id: int) -> bool:
        now = time.monotonic()
        recent = [moment for moment in self._resumed_at[session_id] if now - moment < WITHIN_S]
        self._resumed_at[session_id] = [*recent, now]
        return len(recent) < MAX_RESUMES

    def _resume(self, session_id: int, launch_id: uuid.UUID) -> None:
        try:
            resume.revive(actor=audit.SYSTEM, session_id=session_id)
        except HostUnreachable:
            self._tried.discard(launch_id)
        except Refusal as refusal:
            logger.warning("Session %s was not resumed in its pool: %s", session_id, refusal)
        finally:
            connections.close_all()
