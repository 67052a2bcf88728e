"""How fast a large file's text reaches a viewer, against ttyd."""

import time
from statistics import median

from ..figures import MB, Figure, take_turns
from ..shells import Shell, commander_shell, ttyd_shell
from ..stage import serving

ROUNDS = 9
LINES = 250_000  # of 80 bytes


def run() -> list[Figure]:
    text = "".join(f"{number:07} {'some log output, ' * 4}...\n" for number in range(LINES))
    with (
        serving() as commander,
        ttyd_shell(commander.lab) as ttyd,
        commander_shell(commander.launch(mode="shell")) as shell,
    ):
        (commander.lab.project / "log.txt").write_text(text)
        ours, theirs = take_turns(
            lambda: _rate(shell, len(text)), lambda: _rate(ttyd, len(text)), rounds=ROUNDS
        )
    return [
        Figure(
            what="bulk output",
            unit="MB/s",
            value=median(ours),
            peer="ttyd",
            peer_value=median(theirs),
            at_least=0.8,
        )
    ]


def _rate(shell: Shell, size: int) -> float:
    began = time.perf_counter()
    received = shell.run("cat log.txt")
    elapsed = time.perf_counter() - began
    if received < size + LINES:  # the terminal adds a carriage return to each line
        raise RuntimeError(
            f"Only {received} of {size + LINES} bytes arrived, so the rate would mean nothing."
        )
    return size / MB / elapsed
