"""Saves the screen now and then, since a holder that is killed cannot."""

import contextlib
import math
import threading
import time
from pathlib import Path

from ..ending import EndingRecord, save_checkpoint
from ..screen import Screen

LOOK_S = 2.0
RESTLESS_S = 30.0  # how often a screen that never settles is saved


class CheckpointSaver:
    """Saves a screen whose text has changed, once it has stayed the same from one look to the next."""

    def __init__(self, screen: Screen, state_dir: Path) -> None:
        self._screen = screen
        self._state_dir = state_dir
        self._looked_at = time.monotonic()  # the first snapshot is slow, and must not delay the start
        self._saved_at = -math.inf
        self._shown_text = ""
        self._saved_text = ""
        self._writer: threading.Thread | None = None

    def save_if_due(self, now: float) -> None:
        if now - self._looked_at < LOOK_S or (self._writer and self._writer.is_alive()):
            return
        text, _ = self._screen.text()
        is_due = text == self._shown_text or now - self._saved_at > RESTLESS_S
        self._looked_at, self._shown_text = now, text
        if is_due and text != self._saved_text and text.strip():
            self._saved_at, self._saved_text = now, text
            # On a thread, since a slow disk must not delay a keystroke.
            self._writer = threading.Thread(target=self._write, args=(self._capture(),), daemon=True)
            with contextlib.suppress(RuntimeError):  # the user may start no more threads
                self._writer.start()

    def save_now(self) -> None:
        if self._writer and self._writer.is_alive():
            self._writer.join()
        self._write(self._capture())

    def _capture(self) -> EndingRecord:
        text, _ = self._screen.text()
        return EndingRecord(None, None, False, text, self._screen.snapshot(), *self._screen.size)

    def _write(self, seen: EndingRecord) -> None:
        try:
            save_checkpoint(self._state_dir, seen)
        except OSError:
            self._saved_text = ""  # so that the next look tries again
