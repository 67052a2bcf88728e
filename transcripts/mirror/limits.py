"""How much a host may send to its mirror, how fast, and how long it may take to answer."""

import contextlib
import shutil
import threading
import time
from collections.abc import Iterator

from django.conf import settings

from common.errors import Conflict
from core import nodes

MAX_FILES = 200_000
BYTES_A_SECOND = 32 << 20
FREE_DISK_BYTES = 256 << 20  # left for the database
DAY_S = 24 * 3600
ANSWER_WITHIN_S = 30.0
LEAST_STEP_BYTES, MOST_STEP_BYTES = 64 << 10, 2 << 20
STEP_S = 0.5


class MirrorFull(Conflict):
    code = "MIRROR_FULL"


class Allowance:
    """What one host may still send. A host that rewrites its files for ever would fill the archive."""

    def __init__(self) -> None:
        self.step_bytes = 4 * LEAST_STEP_BYTES  # follows the link's speed, since a spend check waits a step
        self._most: int = settings.MIRROR_MAX_BYTES
        self._limit = f"{self._most / (1 << 30):g} GB. Raise COMMANDER_MIRROR_MAX_GB"
        self._sent = 0.0  # it drains by the mirror's size in a day
        self._sent_at = self._next_step_at = time.monotonic()

    def require_size(self, size: int) -> None:
        if size > self._most:
            raise MirrorFull(
                f"The host's mirror would pass {self._limit}, or purge some of its conversations."
            )

    def require_room(self, *, files: int, held_bytes: int) -> None:
        now = time.monotonic()
        self._sent = max(self._sent - (now - self._sent_at) * self._most / DAY_S, 0.0)
        self._sent_at = now
        self.require_size(held_bytes)
        if files > MAX_FILES:
            raise MirrorFull(f"The host's mirror has {MAX_FILES:,} files. Purge some of its conversations.")
        if self._sent > 2 * self._most:
            raise MirrorFull(f"The host keeps sending more in a day than {self._limit}.")
        if shutil.disk_usage(settings.HOME).free < FREE_DISK_BYTES:
            raise MirrorFull("The server's disk is nearly full, so no host is mirrored. Free some space.")

    def take_artifact(self, size: int) -> None:
        """Counts a copy of an agent's file, which one short line of a transcript can ask for."""
        self.require_room(files=0, held_bytes=0)
        self._sent += size

    def note_step(self, size: int, *, took_s: float) -> None:
        self._sent += size
        self._next_step_at = max(self._next_step_at, time.monotonic() - took_s) + size / BYTES_A_SECOND
        if took_s > 2 * STEP_S:
            self.step_bytes = max(self.step_bytes // 2, LEAST_STEP_BYTES)
        elif took_s < STEP_S and size >= self.step_bytes:
            self.step_bytes = min(2 * self.step_bytes, MOST_STEP_BYTES)

    def wait_for_turn(self) -> None:
        time.sleep(max(self._next_step_at - time.monotonic(), 0))


@contextlib.contextmanager
def answering(host_id: int | None) -> Iterator["nodes.Node"]:
    """A host's node, for calls under a lock that others need. A node that takes too long loses its link."""
    done = threading.Event()

    def watch(host_id: int) -> None:
        while not done.wait(ANSWER_WITHIN_S):
            nodes.close_side_link(host_id)

    if host_id is not None:
        threading.Thread(target=watch, args=[host_id], name="deadline", daemon=True).start()
    try:
        yield nodes.for_bulk(host_id)
    finally:
        done.set()
