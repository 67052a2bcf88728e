"""How far a scan has come, in a file that any process can read."""

import contextlib
import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from django.conf import settings

from common import json_files
from common.files import replace_whole
from core import changes

TOPIC = "scan"
FORMAT = 1
SHOWN_FROM_BYTES = 8 << 20  # less than this is read before anyone could look
PUBLISH_GAP_S = 0.5

USAGE, INDEX, FILES = "usage", "index", "files"
LABELS = {USAGE: "Counting usage", INDEX: "Indexing conversations", FILES: "Archiving"}


@dataclass
class ScanProgress:
    running: bool = False
    stage: str = ""
    files_done: int = 0
    files_total: int = 0
    bytes_done: int = 0
    bytes_total: int = 0
    unreadable_folders: dict[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return LABELS.get(self.stage, "")

    @property
    def percent(self) -> int:
        return min(100 * self.bytes_done // self.bytes_total, 100) if self.bytes_total else 100


def _stored() -> Mapping[str, Any]:
    return json_files.read(settings.HOME / "scan.json").content


def current() -> ScanProgress:
    stored = _stored()
    if stored.get("format") != FORMAT:
        return ScanProgress()
    progress = ScanProgress(**stored["progress"])
    if progress.running and not _is_running(stored["pid"]):
        return ScanProgress(unreadable_folders=progress.unreadable_folders)
    return progress


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


class ProgressPublisher:
    """Writes a scan's progress to the file. It is used under the scan lock, so the file has one writer."""

    def __init__(self, watcher: Callable[[ScanProgress], None]) -> None:
        self._watcher = watcher
        self._progress = ScanProgress()
        self._published: ScanProgress | None = None
        self._next_publish = 0.0

    def note_unreadable(self, folders: dict[str, str]) -> None:
        self._progress.unreadable_folders = folders

    def begin(self, stage: str, *, left: Sequence[int], present: Sequence[int]) -> None:
        """Starts or goes on with a stage, given the bytes `left` of each file and the sizes of all."""
        progress = self._progress
        if sum(left) >= SHOWN_FROM_BYTES or (progress.running and progress.stage == stage):
            is_new = progress.stage != stage
            progress.running, progress.stage = True, stage
            progress.files_done, progress.files_total = len(present) - len(left), len(present)
            progress.bytes_done, progress.bytes_total = sum(present) - sum(left), sum(present)
            self._publish(at_once=is_new)

    def advance(self, stage: str, *, files: int, size: int) -> None:
        if self._progress.stage == stage:
            self._progress.files_done += files
            self._progress.bytes_done += size
            self._publish()

    def end(self) -> None:
        self._progress = ScanProgress(unreadable_folders=self._progress.unreadable_folders)
        # Most commands have nothing new to say, and a write waits for the disk.
        if self._published or _stored().get("progress") != asdict(self._progress):
            self._publish(at_once=True)

    def _publish(self, *, at_once: bool = False) -> None:
        if self._progress == self._published or (not at_once and time.monotonic() < self._next_publish):
            return
        self._next_publish = time.monotonic() + PUBLISH_GAP_S
        self._published = ScanProgress(**asdict(self._progress))
        self._watcher(self._published)
        stored = {"format": FORMAT, "pid": os.getpid(), "progress": asdict(self._progress)}
        with contextlib.suppress(OSError):  # a full disk is reported by the scan itself
            replace_whole(settings.HOME / "scan.json", json.dumps(stored).encode())
        changes.announce(TOPIC)
