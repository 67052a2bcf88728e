"""What an idle session's holder keeps resident, against its budget and an empty Python."""

import subprocess
import sys

import psutil

from ..figures import MB, Figure
from ..shells import commander_shell
from ..stage import holder_of, serving

BUDGET_MB = 30


def run() -> list[Figure]:
    with serving() as commander:
        agent = commander.launch("developer")
        agent.settle()
        of_agent = holder_of(agent).memory_info().rss / MB

        session = commander.launch(mode="shell")
        with commander_shell(session) as shell:
            shell.run("seq -f %0100.0f 50000")
        with commander_shell(session):  # a snapshot of all that
            of_shell = holder_of(session).memory_info().rss / MB

    return [
        _against_budget("holder of an idle agent", of_agent),
        _against_budget("holder with full scrollback", of_shell),
        Figure(
            what="holder of an idle agent",
            unit="MB",
            value=of_agent,
            peer="empty Python",
            peer_value=_empty_python(),
        ),
    ]


def _against_budget(what: str, size: float) -> Figure:
    return Figure(what=what, unit="MB", value=size, peer="budget", peer_value=BUDGET_MB, at_most=1)


def _empty_python() -> float:
    command = [sys.executable, "-I", "-c", "print(flush=True); open(0).read()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        assert python.stdout is not None
        python.stdout.readline()
        return psutil.Process(python.pid).memory_info().rss / MB
