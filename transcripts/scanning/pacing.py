"""Decides when the indexer scans: often while something is happening, and seldom while nothing is.

At rest it only asks the file system about the places where a change is likely. It uses no file watcher,
since a history has more folders than a user may watch. A slow round finds any other change.
"""

import time
from collections.abc import Iterable

from transcripts.scanning.lookout import Stamp, stamps_of
from transcripts.scanning.scanner import Scanner

PAUSE_S = 0.4
AWAKE_S = 4.0  # after a change, so that the frequent sweeps have had their turn
SHORTEST_REST_S, LONGEST_REST_S = 5.0, 60.0
REST_PER_ROUND = 500  # a long history takes longer to walk, so it is walked less often


class ScanPacer:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._stamps: dict[str, Stamp] = {}
        self._awake_until = self._round_at = 0.0

    def stay_awake(self) -> None:
        """Any thread may call this."""
        self._awake_until = time.monotonic() + AWAKE_S

    def step(self) -> float:
        """Scans a round if one is due. Returns the seconds until the next step."""
        self._compare(self._stamps)
        if self._awake_until <= time.monotonic() < self._round_at:
            return PAUSE_S
        self._round_at, began = 0.0, time.thread_time()
        if not self._scanner.round():
            self.stay_awake()
            return 0
        rest_s = REST_PER_ROUND * (time.thread_time() - began)
        self._round_at = time.monotonic() + min(max(rest_s, SHORTEST_REST_S), LONGEST_REST_S)
        self._compare(self._scanner.likely_places())
        return PAUSE_S

    def _compare(self, paths: Iterable[str]) -> None:
        """A place that is new to the list counts as a change, since the round may have been too early."""
        stamps = stamps_of(paths)
        if stamps != self._stamps:
            self._stamps = stamps
            self.stay_awake()
