"""A session's spending, read from its transcripts while it runs."""

import logging
import threading
import time
from collections.abc import Container
from pathlib import Path

from claude_code.pausing import Checkpoint
from claude_code.transcript_layout import CONVERSATION_ID
from claude_code.transcript_tail import find_transcript
from core.models import Conversation
from sessions_app.models import Session
from usage import reports
from usage.live import LiveTally, Spend

logger = logging.getLogger(__name__)

LOOK_S = 0.005
WRITTEN_WITHIN_S = 5.0
RECONCILE_S = 10.0

_meters: dict[int, "Meter"] = {}


class Meter:
    def __init__(self, session_id: int) -> None:
        self._session_id = session_id
        self._lock = threading.Lock()
        self._tally = LiveTally()
        self._transcripts: dict[str, Path | None] = {}
        self._reconcile_at = 0.0
        self.misses_responses = False  # a hook told of one, and no transcript has any

    def read(self, session: Session) -> Spend:
        with self._lock:
            self._locate(session)
            if time.monotonic() >= self._reconcile_at:
                self._tally.reconcile(self._transcripts)
                self._reconcile_at = time.monotonic() + RECONCILE_S
            self._tally.read(self._transcripts)
            return self._tally.spend()

    def await_response(self, session: Session, checkpoint: Checkpoint) -> None:
        path = Path(checkpoint.transcript)
        with self._lock:
            self._locate(session)
            if CONVERSATION_ID.fullmatch(path.stem):  # after a /clear, the hook is the first to know
                self._transcripts[path.stem] = path
        deadline = time.monotonic() + WRITTEN_WITHIN_S
        while not self._is_written(checkpoint):
            if time.monotonic() > deadline:
                if not self.misses_responses:
                    logger.warning("A response of session %s is missing from its transcript", session.pk)
                self.misses_responses = True
                return
            time.sleep(LOOK_S)

    def _is_written(self, checkpoint: Checkpoint) -> bool:
        with self._lock:
            self._tally.read(self._transcripts)
            return self._tally.landmarks.claim(checkpoint)

    def _locate(self, session: Session) -> None:
        current = session.claude_session_id
        is_new = current not in self._transcripts
        linked = Conversation.objects.filter(session_id=self._session_id).values_list("pk", flat=True)
        for name in {current, *(linked if is_new else ())} - {""}:
            known = self._transcripts.get(name)
            if known is None or not known.is_relative_to(session.config_dir):
                self._transcripts[name] = find_transcript(Path(session.config_dir), name) or known


def of(session: Session) -> Meter:
    return _meters.get(session.pk) or _meters.setdefault(session.pk, Meter(session.pk))


def spend_of(session: Session) -> Spend:
    """For showing. A session that nothing here follows is not read just for that."""
    if meter := _meters.get(session.pk):
        return meter.read(session)
    summary = reports.of_session(session.pk)
    return Spend(summary.totals.cost_usd or 0.0, summary.totals.requests, tuple(summary.unpriced_models))


def keep_only(session_ids: Container[int]) -> None:
    for session_id in list(_meters):
        if session_id not in session_ids:
            _meters.pop(session_id, None)
