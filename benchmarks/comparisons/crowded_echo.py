"""A keystroke's round trip among fifty terminals with one flooding, against a lone quiet one."""

from itertools import chain
from statistics import median

from ..crowd import TERMINALS, gathered
from ..figures import Figure, take_turns
from ..shells import commander_shell
from ..stage import serving
from .echo import p99, type_a_line

ROUNDS = 10


def run() -> list[Figure]:
    with gathered() as crowd, serving() as other, commander_shell(other.launch(mode="shell")) as lone:

        def in_the_crowd() -> list[float]:
            with crowd.flooding():
                return type_a_line(crowd.quiet)

        rounds = take_turns(in_the_crowd, lambda: type_a_line(lone), rounds=ROUNDS)
    crowded, alone = (list(chain.from_iterable(side)) for side in rounds)
    where = f"among {TERMINALS}, one flooding"
    return [
        Figure(
            what=f"echo p50 {where}",
            unit="ms",
            value=median(crowded),
            peer="alone",
            peer_value=median(alone),
            at_most=3,
        ),
        Figure(what=f"echo p99 {where}", unit="ms", value=p99(crowded), peer="alone", peer_value=p99(alone)),
    ]
