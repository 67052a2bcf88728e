"""A real server in a scratch home, with the pinned CLI and the scripted model."""

import contextlib
from collections.abc import Iterator

import psutil

from tests.support.commander import Agent, Commander
from tests.support.lab import Lab
from tests.support.ssh import SSHD, SshHost

from .figures import PeerMissing


@contextlib.contextmanager
def serving() -> Iterator[Commander]:
    with contextlib.closing(Lab()) as lab, contextlib.closing(Commander(lab)) as commander:
        yield commander.start().use_scripted_model()


@contextlib.contextmanager
def ssh_host(commander: Commander) -> Iterator[SshHost]:
    """A host on this machine's loopback. It has not been added yet."""
    if SSHD is None:
        raise PeerMissing("There is no sshd. On Debian 12, run scripts/fetch-ssh.")
    with contextlib.closing(SshHost(commander)) as host:
        yield host


def holder_of(session: Agent) -> psutil.Process:
    return psutil.Process(psutil.Process(session.row()["pid"]).ppid())
