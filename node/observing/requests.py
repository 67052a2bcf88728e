"""Notices that a permission request was answered in the terminal, which its hook is not told."""

import contextlib
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from claude_code.config_folder.status import Activity
from claude_code.hooks import approvals
from claude_code.transcript.lines import GrowingFile
from node.observing.data import Target
from node.observing.observer import status_of

TAIL_BYTES = 4 << 20  # the request's tool call is among a transcript's last lines


class RequestWatch:
    def __init__(self, target: Target, payload: Mapping[str, Any], asked_at: float) -> None:
        self._target = target
        self._request = approvals.Request.parse(payload)
        self._asked_at = asked_at
        self._finder = approvals.AnswerFinder(self._request, asked_at)
        self._file: GrowingFile | None = None
        self._lock = threading.Lock()

    def is_answered(self) -> bool:
        # A sub-agent's request has no dialog, so the status says nothing of it.
        status = None if self._request.agent_id else status_of(self._target)
        if status and status.activity != Activity.WAITING and status.changed_at > self._asked_at:
            return True
        # With another dialog queued behind this one, the status stays as it is.
        with self._lock, contextlib.suppress(OSError):
            path = Path(self._request.transcript)
            self._file = self._file or GrowingFile(path, max(path.stat().st_size - TAIL_BYTES, 0))
            for chunk in self._file.new_chunks():
                self._finder.read(chunk)
        return self._finder.is_answered
