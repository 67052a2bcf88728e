"""The CPU that the server and the indexer take beside fifty idle agents, against that of the agents' CLIs."""

import time

import psutil

from ..agents import AGENTS, answered, cpu_seconds, indexer_of, server_of
from ..figures import Figure
from ..stage import holder_of, serving

SETTLE_S = 45  # a CLI is busy for a while after it starts, which would flatter the ratio
MEASURE_S = 60


def run() -> list[Figure]:
    with serving() as commander:
        agents = [answered(commander) for _ in range(AGENTS)]
        groups = (
            [server_of(commander), indexer_of(commander)],
            [holder_of(agent) for agent in agents],
            [psutil.Process(agent.row()["pid"]) for agent in agents],
        )
        time.sleep(SETTLE_S)
        before = [cpu_seconds(group) for group in groups]
        time.sleep(MEASURE_S)
        ours, holders, programs = (
            100 * (cpu_seconds(group) - began) / MEASURE_S
            for group, began in zip(groups, before, strict=True)
        )
    unit, peer = "% of a core", f"the {AGENTS} idle CLIs"
    return [
        Figure(what="server and indexer", unit=unit, value=ours, peer=peer, peer_value=programs, at_most=0.5),
        Figure(what="holders", unit=unit, value=holders, peer=peer, peer_value=programs),
    ]
