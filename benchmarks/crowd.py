"""A server with fifty watched terminals, one of which floods on demand."""

import contextlib
import multiprocessing
from collections.abc import Iterator
from dataclasses import dataclass

import psutil

from tests.support.commander import Agent, Commander
from tests.support.waiting import wait_for

from .shells import Shell, commander_shell
from .stage import serving

TERMINALS = 50
FLOOD = "yes 'a line of a build log, of about the length that such lines usually have'"


@dataclass(frozen=True)
class Crowd:
    commander: Commander
    quiet: Shell
    source: psutil.Process

    @contextlib.contextmanager
    def flooding(self) -> Iterator[None]:
        self.source.resume()
        try:
            yield
        finally:
            self.source.suspend()


@contextlib.contextmanager
def gathered() -> Iterator[Crowd]:
    with serving() as commander, contextlib.ExitStack() as stack:
        loud = commander.launch(mode="shell")
        # A process of its own, as a browser is: a thread would hold up the one that takes the times.
        viewer = multiprocessing.get_context("fork").Process(target=_watch_flood, args=(loud,), daemon=True)
        viewer.start()
        stack.callback(viewer.kill)
        program = psutil.Process(loud.row()["pid"])
        wait_for(lambda: program.name() == "yes", "the flood")
        program.suspend()
        sessions = [commander.launch(mode="shell") for _ in range(TERMINALS - 1)]
        shells = [stack.enter_context(commander_shell(session)) for session in sessions]
        yield Crowd(commander, shells[0], program)
        assert viewer.is_alive(), "The flood's viewer was dropped, so the figures would flatter."


def _watch_flood(session: Agent) -> None:
    with commander_shell(session) as shell:
        shell.type(f"exec {FLOOD}\r")
        while True:
            shell.read()
