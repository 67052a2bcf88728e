"""`commander node`, which dies at `launches.start` if its home has a file `die-before` or `die-after`."""

import os
import sys
from pathlib import Path


def die_if_told(moment):
    if (order := Path.home() / f"die-{moment}").exists():
        order.rename(Path.home().parent / "link-is-cut")
        os._exit(1)


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[2])
    from node.launches import lifecycle
    from node.wire import serving

    real_start = lifecycle.start

    def start(*arguments):
        die_if_told("before")
        pid = real_start(*arguments)
        die_if_told("after")
        return pid

    lifecycle.start = start
    serving.main([])
