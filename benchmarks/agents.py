"""A server's real agents, and the CPU that its processes take."""

import os
from collections.abc import Iterable

import psutil

from tests.support.commander import Agent, Commander

AGENTS = int(os.environ.get("COMMANDER_TEST_AGENTS", "50"))


def answered(commander: Commander) -> Agent:
    """A new agent that has finished one turn."""
    agent: Agent = commander.launch(task="Hello")
    agent.settle()
    return agent


def server_of(commander: Commander) -> psutil.Process:
    assert commander.process, "The server has not been started."
    return psutil.Process(commander.process.pid)


def indexer_of(commander: Commander) -> psutil.Process:
    return next(child for child in server_of(commander).children() if "indexer" in child.cmdline())


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """What these processes have taken so far, with the children that they have waited for."""
    times = (process.cpu_times() for process in processes)
    return sum(one.user + one.system + one.children_user + one.children_system for one in times)
