"""A real server in a scratch home, with the pinned CLI and the scripted model."""

import contextlib
from collections.abc import Iterator

import psutil

from tests.support.commander import Agent, Commander
from tests.support.lab import Lab


@contextlib.contextmanager
def serving() -> Iterator[Commander]:
    with contextlib.closing(Lab()) as lab, contextlib.closing(Commander(lab)) as commander:
        yield commander.start().use_scripted_model()


def holder_of(session: Agent) -> psutil.Process:
    return psutil.Process(psutil.Process(session.row()["pid"]).ppid())
