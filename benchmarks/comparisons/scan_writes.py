"""How long an API write takes while the indexer works through a first scan, and a live turn meanwhile."""

import contextlib
import time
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


def run() -> list[Figure]:
    with contextlib.closing(Lab()) as lab, contextlib.closing(Commander(lab)) as commander:
        corpus.make(lab.config_dir, megabytes=corpus.large_megabytes)
        api = commander.start().api
        project, chat = (
            commander.project(),
            Chat(lab.config_dir, day=time.strftime("%Y-%m-%d", time.gmtime())),
        )

        def stage() -> str:
            return str(api.ok("GET", "/usage/stats/progress")["stage"])

        def write_ms() -> float:
            time.sleep(0.05)
            started = time.monotonic()
            api.ok("PATCH", f"/projects/{project['id']}", {"name": f"Renamed at {started}"})
            return 1000 * (time.monotonic() - started)

        def requests_today() -> int:
            return int(api.ok("GET", "/usage/stats", params={"days": 1})["totals"]["requests"])

        def turn_s() -> float:
            before, started = requests_today(), time.monotonic()
            chat.assistant("A live turn")
            wait_for(lambda: requests_today() > before, "the turn", 60)
            return time.monotonic() - started

        wait_for(stage, "the scan", 60)
        started, writes, turns = time.monotonic(), [], []
        while stage():
            writes += [write_ms() for _ in range(WRITES_BETWEEN_TURNS)]
            turns.append(turn_s())
        took_s = time.monotonic() - started
        idle = [write_ms() for _ in range(WRITES_BETWEEN_TURNS)]

    slowest = f"slowest of {len(writes)} writes during a scan of {corpus.large_megabytes} MB ({took_s:.0f} s)"
    return [
        Figure(
            what=slowest, unit="ms", value=max(writes), peer="budget", peer_value=WRITE_BUDGET_MS, at_most=1
        ),
        Figure(
            what="median write", unit="ms", value=median(writes), peer="afterwards", peer_value=median(idle)
        ),
        Figure(
            what="slowest live turn",
            unit="s",
            value=max(turns),
            peer="budget",
            peer_value=TURN_BUDGET_S,
            at_most=1,
        ),
    ]
