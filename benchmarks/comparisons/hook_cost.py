"""What Commander's hooks add to a tool call, without a cap and with one.

A call is timed from one request at the model to the next, in a loop that reads a small file.
"""

import contextlib
import itertools
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from statistics import median

import pexpect

from claude_code.program.scripted_model import tool
from claude_code.terminal import paste
from tests.support.lab import Lab
from tests.support.waiting import wait_for

from ..figures import Figure
from ..shells import COLS, ROWS
from ..stage import serving

ROUNDS = 6
CALLS = 12
ALLOWANCE_MS = 100
NOISE = 1.1

Send = Callable[[str], object]


def run() -> list[Figure]:
    with serving() as commander, _bare(commander.lab) as bare:
        plain, capped = commander.launch(), commander.create(budget_usd=1000)
        capped.launch()
        agents: dict[str, Send] = {"bare": bare, "plain": plain.send, "capped": capped.send}
        samples: dict[str, list[float]] = {name: [] for name in [*agents, "python"]}
        for number in range(ROUNDS + 1):  # the first warms up
            for name in sorted(agents, reverse=number % 2 == 0):
                times = _loop(commander.lab, agents[name], f"{name}{number}")
                samples[name] += times if number else []
            samples["python"] += [_python_start() for _ in range(CALLS)]
    ms = {name: 1000 * median(times) for name, times in samples.items()}
    return [
        Figure(
            what="a tool call without a cap",
            unit="ms",
            value=ms["plain"],
            peer="bare CLI",
            peer_value=ms["bare"],
            at_most=NOISE,
        ),
        Figure(
            what="added by a cap",
            unit="ms",
            value=ms["capped"] - ms["plain"],
            peer=f"python -I -S plus {ALLOWANCE_MS} ms",
            peer_value=ms["python"] + ALLOWANCE_MS,
            at_most=1,
        ),
    ]


def _loop(lab: Lab, send: Send, name: str) -> list[float]:
    files = [lab.write(lab.project / f"{name}-{number}.txt", "Hello.\n") for number in range(CALLS)]
    lab.model.scripts[name] = [[tool("Read", file_path=str(path))] for path in files]
    lab.model.requests.clear()
    send(f"RUN:{name}")
    wait_for(lambda: len(lab.model.turns()) > CALLS, "the loop", 120)
    arrivals = [turn.received_at for turn in lab.model.turns()]
    time.sleep(0.5)  # the end of this turn must not fall into the next agent's
    return [later - earlier for earlier, later in itertools.pairwise(arrivals)]


def _python_start() -> float:
    began = time.perf_counter()
    subprocess.run([os.path.realpath(sys.executable), "-I", "-S", "-c", ""], check=True)
    return time.perf_counter() - began


@contextlib.contextmanager
def _bare(lab: Lab) -> Iterator[Send]:
    arguments = ["--permission-mode", "manual", "--", "Hello."]
    cli = pexpect.spawn(str(lab.claude), arguments, env=lab.cli_env, cwd=lab.project, dimensions=(ROWS, COLS))

    def drain() -> None:
        with contextlib.suppress(pexpect.EOF, OSError, ValueError):
            while True:
                cli.read_nonblocking(1 << 16, timeout=None)

    with contextlib.closing(cli):
        cli.expect_exact("SCRIPTED-ANSWER", timeout=60)
        threading.Thread(target=drain, daemon=True).start()
        yield lambda prompt: cli.send(paste.message_keystrokes(prompt))
