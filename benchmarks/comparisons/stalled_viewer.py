"""Memory while `yes` floods a viewer that reads nothing, against the same process just before."""

import psutil

from tests.support.waiting import wait_for

from ..figures import MB, Figure
from ..shells import commander_shell
from ..stage import holder_of, serving

FLOOD_MB = 30
FLAT = 1.05  # keeping even a fifth of the flood would exceed this


def run() -> list[Figure]:
    with serving() as commander:
        assert commander.process is not None
        session = commander.launch(mode="shell")
        done = commander.lab.project / "done"
        processes = {"server": psutil.Process(commander.process.pid), "holder": holder_of(session)}
        with commander_shell(session) as shell:
            shell.run(f"yes | head -c {MB}")  # fills the scrollback, which is kept on purpose
            before = {name: process.memory_info().rss for name, process in processes.items()}
            peak = dict.fromkeys(processes, 0)

            def sample_until_done() -> bool:
                for name, process in processes.items():
                    peak[name] = max(peak[name], process.memory_info().rss)
                return bool(done.exists())

            shell.type(f"yes | head -c {FLOOD_MB * MB} && touch done\r")
            wait_for(sample_until_done, "the flood to end", 180)
    return [
        Figure(
            what=f"{name}'s peak under a stalled viewer",
            unit="MB",
            value=peak[name] / MB,
            peer="before",
            peer_value=before[name] / MB,
            at_most=FLAT,
        )
        for name in processes
    ]
