"""How long an API write takes while the indexer works through a first scan, and a live turn meanwhile."""

import contextlib
import shutil
import time
from collections.abc import Iterator
from statistics import median

from tests.support.commander import Commander
from tests.support.conversation_files import Chat
from tests.support.lab import Lab
from tests.support.waiting import wait_for

from .. import corpus
from ..figures import Figure

WRITE_BUDGET_MS = 250
TURN_BUDGET_S = 2
WRITES_BETWEEN_TURNS = 50
PAUSES_S = (4.0, 4.5, 7.0, 11.0)  # each is long enough for the scan to begin its large transactions again


class ScanningServer:
    def __init__(self, commander: Commander) -> None:
        self._api, self._project = commander.start().api, commander.project()
        self._chat = Chat(commander.lab.config_dir, day=time.strftime("%Y-%m-%d", time.gmtime()))

    def remove_turns(self) -> None:
        """The next server would count them as its own, and find its turn early."""
        self._chat.path.unlink(missing_ok=True)

    def is_scanning(self) -> bool:
        return bool(self._api.ok("GET", "/usage/stats/progress")["stage"])

    def write_ms(self, *, after_s: float = 0.05) -> float:
        time.sleep(after_s)
        started = time.monotonic()
        self._api.ok("PATCH", f"/projects/{self._project['id']}", {"name": f"Renamed at {started}"})
        return 1000 * (time.monotonic() - started)

    def turn_s(self, *, after_s: float = 0) -> float:
        before = self._requests_today()
        time.sleep(after_s)
        started = time.monotonic()
        self._chat.assistant("A live turn")
        wait_for(lambda: self._requests_today() > before, "the turn", 60)
        return time.monotonic() - started

    def _requests_today(self) -> int:
        return int(self._api.ok("GET", "/usage/stats", params={"days": 1})["totals"]["requests"])


@contextlib.contextmanager
def _first_scan(lab: Lab) -> Iterator[ScanningServer]:
    with contextlib.closing(Commander(lab)) as commander:
        server = ScanningServer(commander)
        wait_for(server.is_scanning, "the scan", 60)
        yield server
    server.remove_turns()
    shutil.rmtree(commander.home)


def run() -> list[Figure]:
    with contextlib.closing(Lab()) as lab:
        corpus.make(lab.config_dir, megabytes=corpus.large_megabytes)
        with _first_scan(lab) as server:
            started, writes, turns = time.monotonic(), [], []
            while server.is_scanning():
                writes += [server.write_ms() for _ in range(WRITES_BETWEEN_TURNS)]
                turns.append(server.turn_s())
            took_s = time.monotonic() - started
            idle = [server.write_ms() for _ in range(WRITES_BETWEEN_TURNS)]
        with _first_scan(lab) as server:
            late_writes = [server.write_ms(after_s=pause) for pause in PAUSES_S]
        with _first_scan(lab) as server:
            late_turns = [server.turn_s(after_s=pause) for pause in PAUSES_S]

    slowest = f"slowest of {len(writes)} writes during a scan of {corpus.large_megabytes} MB ({took_s:.0f} s)"
    return [
        _within(WRITE_BUDGET_MS, slowest, max(writes), "ms"),
        Figure(
            what="median write", unit="ms", value=median(writes), peer="afterwards", peer_value=median(idle)
        ),
        _within(TURN_BUDGET_S, "slowest live turn", max(turns), "s"),
        _within(WRITE_BUDGET_MS, "slowest write after a pause", max(late_writes), "ms"),
        _within(TURN_BUDGET_S, "slowest live turn after a pause", max(late_turns), "s"),
    ]


def _within(budget: float, what: str, value: float, unit: str) -> Figure:
    return Figure(what=what, unit=unit, value=value, peer="budget", peer_value=budget, at_most=1)
