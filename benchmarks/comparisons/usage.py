"""`commander usage` and the usage route, against ccusage on the same transcripts."""

import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.support.commander import Api, Commander
from tests.support.lab import CHECKOUT, Lab

from .. import corpus
from ..figures import MB, Figure, PeerMissing, take_turns

CCUSAGE_VERSION = "20.0.24"
CCUSAGE_FOLDER = f".tools/ccusage-{CCUSAGE_VERSION}"
CCUSAGE = CHECKOUT / CCUSAGE_FOLDER / "node_modules/.bin/ccusage"
MEMORY_BUDGET_MB = 150
ROUNDS = 5
LONGEST_SCAN_S = 3600

# A child's peak memory starts at its parent's, so a small process stands between.
MEASURE = """
import os, sys, time
started = time.monotonic()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.monotonic() - started, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float  # of its largest process
    output: str


def run() -> list[Figure]:
    if not CCUSAGE.exists():
        raise PeerMissing(f"Run: npm install --prefix {CCUSAGE_FOLDER} ccusage@{CCUSAGE_VERSION}")
    megabytes = corpus.large_megabytes
    with contextlib.closing(Lab()) as lab:
        large = corpus.make(lab.folder("large"), megabytes=megabytes)
        small = corpus.make(lab.folder("small"), megabytes=max(megabytes // 10, 1))
        env = {**lab.env, "PATH": os.environ["PATH"], "CLAUDE_CONFIG_DIR": str(large.root)}
        peer = functools.partial(_measure, [str(CCUSAGE), "claude", "daily", "--offline"], env)
        ours, theirs = take_turns(lambda: _cold_usage(lab, large), peer, rounds=ROUNDS)
        tenths = [_cold_usage(lab, small) for _ in range(3)]
        with contextlib.closing(_commander(lab, large.root)) as commander:
            commander.run("usage")
            again = functools.partial(_usage_again, commander, large)
            first_s, warm_s = _stats_route(commander.start().api)
            commander.run("scan", timeout=LONGEST_SCAN_S, check=True)
            served = _in_turns("again, with a server", again, peer, at_most=0.15)
            behind = functools.partial(_usage_after_a_response, commander, large)
            served_news = _in_turns("after a new response, with a server", behind, peer, at_most=None)
            commander.kill()
            alone = _in_turns("again, with none", again, peer, at_most=0.5)

    against_peer = functools.partial(Figure, unit="s", peer="ccusage", peer_value=_wall_s(theirs))
    return [
        against_peer(what=f"cold commander usage, {megabytes} MB", value=_wall_s(ours), at_most=1),
        against_peer(
            what="its CPU time",
            value=median(run.cpu_s for run in ours),
            peer_value=median(run.cpu_s for run in theirs),
        ),
        Figure(
            what="its largest process",
            unit="MB",
            value=max(run.peak_mb for run in ours),
            peer="budget",
            peer_value=MEMORY_BUDGET_MB,
            at_most=1,
        ),
        Figure(
            what=f"{megabytes} MB",
            unit="s",
            value=_wall_s(ours),
            peer="ten times a tenth of that",
            peer_value=10 * _wall_s(tenths),
            at_most=1,
        ),
        served,
        served_news,
        alone,
        against_peer(what="warm GET /api/usage/stats", value=warm_s, at_most=1 / 20),
        against_peer(what="the same, not cached", value=first_s),
    ]


def _in_turns(
    what: str, command: Callable[[], Run], peer: Callable[[], Run], *, at_most: float | None
) -> Figure:
    ours, theirs = take_turns(command, peer, rounds=ROUNDS)
    return Figure(
        what=what, unit="s", value=_wall_s(ours), peer="ccusage", peer_value=_wall_s(theirs), at_most=at_most
    )


def _wall_s(runs: Sequence[Run]) -> float:
    return median(run.wall_s for run in runs)


def _measure(command: Sequence[str], env: dict[str, str]) -> Run:
    done = subprocess.run([sys.executable, "-c", MEASURE, *command], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    wall_s, cpu_s, peak = map(float, done.stderr.splitlines()[-1].split())
    return Run(wall_s, cpu_s, peak * (1 if sys.platform == "darwin" else 1024) / MB, done.stdout)


def _commander(lab: Lab, root: Path) -> Commander:
    """On a migrated home with an empty ledger."""
    shutil.rmtree(lab.root / "commander", ignore_errors=True)
    return Commander(lab, env={"CLAUDE_CONFIG_DIR": str(root)})


def _cold_usage(lab: Lab, transcripts: corpus.Corpus) -> Run:
    with contextlib.closing(_commander(lab, transcripts.root)) as commander:
        measured = _measure([*commander.program, "usage", "--json"], commander.env)
    totals = json.loads(measured.output)["totals"]
    assert {bucket: totals[bucket] for bucket in transcripts.tokens} == transcripts.tokens
    return measured


def _usage_again(commander: Commander, transcripts: corpus.Corpus) -> Run:
    """As tables, which ccusage prints too, and which take longer than JSON."""
    measured = _measure([*commander.program, "usage"], commander.env)
    assert f"{transcripts.tokens['output']:,}" in measured.output
    return measured


def _usage_after_a_response(commander: Commander, transcripts: corpus.Corpus) -> Run:
    """The server cannot give its last answer again. The response has no output, so that total stays."""
    name, now = uuid.uuid4(), datetime.now(UTC).isoformat()
    message = {"id": f"msg_{name.hex}", "model": "claude-sonnet-5", "usage": {"input_tokens": 10}}
    line = json.dumps({"type": "assistant", "timestamp": now, "message": message})
    (transcripts.root / "projects" / f"{name}.jsonl").write_text(f"{line}\n")
    return _usage_again(commander, transcripts)


def _stats_route(api: Api) -> tuple[float, float]:
    """For the whole ledger, while the indexer works on search."""

    def timed(days: int) -> float:
        started = time.monotonic()
        api.ok("GET", "/usage/stats", params={"days": days})
        return time.monotonic() - started

    return median(timed(days) for days in range(360, 365)), median(timed(364) for _ in range(21))
