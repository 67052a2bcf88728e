"""How long a keystroke takes to come back from a PTY, against ttyd."""

import time
from itertools import chain
from statistics import median, quantiles

from ..figures import Figure, take_turns
from ..shells import Shell, commander_shell, ttyd_shell
from ..stage import serving

ERASE_LINE = "\x15"
ROUNDS = 20
KEYS_A_ROUND = 50
PAUSE_S = 0.005  # lets every process go back to sleep, as between a person's keys


def run() -> list[Figure]:
    with (
        serving() as commander,
        ttyd_shell(commander.lab) as ttyd,
        commander_shell(commander.launch(mode="shell")) as shell,
    ):
        rounds = take_turns(lambda: type_a_line(shell), lambda: type_a_line(ttyd), rounds=ROUNDS)
    ours, theirs = (list(chain.from_iterable(side)) for side in rounds)
    return [
        Figure(
            what="echo p50", unit="ms", value=median(ours), peer="ttyd", peer_value=median(theirs), at_most=2
        ),
        Figure(what="echo p99", unit="ms", value=p99(ours), peer="ttyd", peer_value=p99(theirs)),
    ]


def type_a_line(shell: Shell) -> list[float]:
    """Types at the prompt, and returns each key's round trip in milliseconds."""
    times = []
    for _ in range(KEYS_A_ROUND):
        time.sleep(PAUSE_S)
        began = time.perf_counter()
        shell.type("%")
        shell.read_until(b"%")
        times.append((time.perf_counter() - began) * 1000)
    shell.run(f"{ERASE_LINE}true")
    return times


def p99(times: list[float]) -> float:
    return quantiles(times, n=100)[-1]
