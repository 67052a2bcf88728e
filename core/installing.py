"""Puts the server's own node code on a host that has none, or another version."""

import re
import time
from collections.abc import Callable

from common.errors import Refusal
from core import audit, nodes
from core.models import Host
from node.launches.data import HookAnswerer
from node.wire.data import HostUnreachable, InstallFailed, NodeDiffers

INSTALLING = "Commander's code is being installed there."
REST_S = 300.0
# How shells, engines and a Commander from before hosts say that there is no `commander node`.
NO_PROGRAM = re.compile(r"\bcommander\W?(: | not found)|: commander$|Unknown command")
NO_ENTRANCE = (
    "Commander can install its code only through a command that ends in the two words `commander node`. "
    "Change the command, or install this version of Commander there yourself."
)


def install(host: Host, actor: audit.Actor = audit.SYSTEM) -> None:
    """Copies the code, and installs any library that is missing. It may take minutes, and be repeated."""
    if host.entrance is None:
        raise InstallFailed(NO_ENTRANCE)
    host.program = nodes.install(host.entrance, host.key)
    if Host.objects.filter(pk=host.pk, command=host.command).update(program=host.program):
        audit.record(actor, "host.install", host)


def lacks_code(host: Host, failure: HostUnreachable) -> bool:
    """Whether a link failed for want of the right code, and not because the host was not reached."""
    if isinstance(failure, NodeDiffers):
        return True
    printed = str(failure)
    return bool(
        host.key in printed and "programs/" in printed if host.program else NO_PROGRAM.search(printed)
    )


class Connector:
    """Connects to one host, and installs first where that is needed. After a failure, installing rests."""

    def __init__(self, host: Host, on_install: Callable[[], None]) -> None:
        self._host, self._on_install = host, on_install
        self._failure = ""
        self._rests_until = 0.0

    def end_rest(self) -> None:
        self._rests_until = 0.0

    def connect(self, answerer: HookAnswerer | None = None) -> "nodes.Connection":
        host = self._host
        # Another process may have installed it.
        host.program = (
            Host.objects.filter(pk=host.pk).values_list("program", flat=True).first() or host.program
        )
        try:
            return nodes.connect(host, answerer)
        except HostUnreachable as failure:
            if not lacks_code(host, failure):
                raise
            if host.entrance is None:
                raise InstallFailed(f"{failure} {NO_ENTRANCE}") from None
        if time.monotonic() < self._rests_until:
            raise InstallFailed(self._failure)
        try:
            self._on_install()
            install(host)
            return self._first_link(answerer)
        except Refusal as failure:
            self._failure, self._rests_until = str(failure), time.monotonic() + self._rest_after(failure)
            raise

    def _first_link(self, answerer: HookAnswerer | None) -> "nodes.Connection":
        try:
            return nodes.connect(self._host, answerer)
        except NodeDiffers:
            raise InstallFailed("The server's code has changed since it started. Restart it.") from None

    def _rest_after(self, failure: Refusal) -> float:
        is_cut = isinstance(failure, HostUnreachable) and not lacks_code(self._host, failure)
        return 0.0 if is_cut else REST_S
