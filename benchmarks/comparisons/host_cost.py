"""What each SSH host, and each agent on one, costs the server: its own process, the indexer and `ssh`."""

import contextlib
import os
import time
from dataclasses import dataclass

import psutil

from tests.support.commander import Commander
from tests.support.waiting import wait_for

from ..figures import MB, Figure
from ..stage import serving, ssh_host

HOSTS = int(os.environ.get("COMMANDER_TEST_HOSTS", 20))
AGENTS = int(os.environ.get("COMMANDER_TEST_AGENTS", 10))
TURNS = 5  # of each agent
SETTLE_S, WATCH_S = 10, 30


@dataclass(frozen=True)
class Cost:
    memory_mb: float  # with shared pages divided among those that share them
    cpu_percent: float  # of one core
    threads: float
    descriptors: float  # of the server's own process


def run() -> list[Figure]:
    with serving() as commander, ssh_host(commander) as host:
        assert commander.api
        api = commander.api
        host.add().launch(task="Hello").settle()  # so that what is loaded once is not counted
        first = _idle_cost(commander)
        for number in range(HOSTS):  # each has a node, a home and an account of its own
            row = api.ok("POST", "/hosts", {"name": f"host {number}", "command": host.command})
            wait_for(lambda: {one["state"] for one in api.results("/hosts")} == {"online"}, "a link", 90)
            api.ok("POST", "/accounts", {"name": row["name"], "host_id": row["id"]})
        with_hosts = _idle_cost(commander)
        agents = [host.launch(task="Hello") for _ in range(AGENTS)]
        for agent in agents:
            agent.settle()
        with_agents = _idle_cost(commander)

        before, began = _cpu_s(commander), time.monotonic()
        for agent in agents * TURNS:
            agent.send("Again")
        while any(row["queued_prompts"] or row["activity"] != "idle" for row in api.results("/sessions")):
            time.sleep(2)  # seldom, since the server's answer is counted too
        time.sleep(SETTLE_S)  # for the mirror and the indexer
        idle_s = (time.monotonic() - began) * with_agents.cpu_percent / 100
        turn_ms = (_cpu_s(commander) - before - idle_s) * 1000 / (AGENTS * TURNS)
    return [
        *_each(f"each of {HOSTS} idle hosts", with_hosts, first, HOSTS),
        *_each(f"each of {AGENTS} idle agents", with_agents, with_hosts, AGENTS),
        Figure(what="CPU for a turn", unit="ms", value=turn_ms, peer="a second", peer_value=1000),
    ]


def _each(what: str, after: Cost, before: Cost, count: int) -> list[Figure]:
    units = {
        "memory_mb": "MB",
        "cpu_percent": "% of a core",
        "threads": "threads",
        "descriptors": "open files",
    }
    return [
        Figure(
            what=what,
            unit=unit,
            value=(getattr(after, name) - getattr(before, name)) / count,
            peer="the server before",
            peer_value=getattr(before, name),
        )
        for name, unit in units.items()
    ]


def _processes(commander: Commander) -> list[psutil.Process]:
    assert commander.process
    server = psutil.Process(commander.process.pid)
    return [server, *server.children(recursive=True)]


def _cpu_s(commander: Commander) -> float:
    total = 0.0
    for process in _processes(commander):
        with contextlib.suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def _idle_cost(commander: Commander) -> Cost:
    time.sleep(SETTLE_S)
    before = _cpu_s(commander)
    time.sleep(WATCH_S)
    used_s, processes = _cpu_s(commander) - before, _processes(commander)
    return Cost(
        memory_mb=sum(process.memory_full_info().pss for process in processes) / MB,
        cpu_percent=100 * used_s / WATCH_S,
        threads=sum(process.num_threads() for process in processes),
        descriptors=processes[0].num_fds(),
    )
