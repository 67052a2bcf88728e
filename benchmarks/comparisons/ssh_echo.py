"""A keystroke's round trip to a host over SSH, against local echo plus plain `ssh -t`'s."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pexpect

from tests.support.mirrors import mirror_of
from tests.support.ssh import SshHost
from tests.support.waiting import wait_for

from .. import corpus
from ..figures import MB, Figure
from ..shells import Shell, commander_shell
from ..stage import serving, ssh_host
from .echo import p99, type_a_line

ROUNDS = 20
MIRRORED_MB = int(os.environ.get("COMMANDER_TEST_MEGABYTES", 1000))
MIRROR_PATIENCE_S = 900


class PlainSsh(Shell):
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def type(self, text: str) -> None:
        os.write(self._descriptor, text.encode())

    def read(self) -> bytes:
        return os.read(self._descriptor, 1 << 16)


@contextlib.contextmanager
def plain_ssh(host: SshHost) -> Iterator[Shell]:
    with pexpect.spawn(host.ssh[0], [*host.ssh[1:], "-t", "far"], env=host.lab.env) as client:
        shell = PlainSsh(client.child_fd)
        shell.read_until(b"$ ")
        yield shell


def run() -> list[Figure]:
    with (
        serving() as commander,
        ssh_host(commander) as host,
        commander_shell(host.add().launch(mode="shell")) as far,
        commander_shell(commander.launch(mode="shell")) as local,
        plain_ssh(host) as plain,
    ):
        backlog = host.lab.folder("backlog")
        corpus.make(backlog, megabytes=MIRRORED_MB)
        os.sync()
        quiet: dict[Shell, list[float]] = {far: [], local: [], plain: []}
        for _ in range(ROUNDS):
            _take_a_turn(quiet)

        busy: dict[Shell, list[float]] = {shell: [] for shell in quiet}
        (backlog / "projects").rename(host.lab.config_dir / "projects")
        size, mirror = _size(host.lab.config_dir / "projects"), mirror_of(host)
        wait_for(lambda: _size(mirror), "the mirror to begin", MIRROR_PATIENCE_S)
        began = time.monotonic()
        while not busy[far] or _size(mirror) < size:
            assert time.monotonic() - began < MIRROR_PATIENCE_S, "The mirror did not finish."
            _take_a_turn(busy)
        meanwhile = f"while {size / MB:.0f} MB is mirrored in {time.monotonic() - began:.0f} s"

    def figure(
        what: str, ours: list[float], peers: dict[Shell, list[float]], at_most: float | None
    ) -> Figure:
        here, over_ssh = median(peers[local]), median(peers[plain])
        when = "quiet" if peers is quiet else "meanwhile"
        peer = f"local echo ({here:.2f}) plus ssh -t ({over_ssh:.2f}), {when}"
        return Figure(
            what=what, unit="ms", value=median(ours), peer=peer, peer_value=here + over_ssh, at_most=at_most
        )

    return [
        figure("echo p50 over SSH", quiet[far], quiet, 1.5),
        figure(f"echo p50 {meanwhile}", busy[far], quiet, 1.5),
        figure("the same", busy[far], busy, None),
        Figure(
            what="echo p99 meanwhile",
            unit="ms",
            value=p99(busy[far]),
            peer="quiet",
            peer_value=p99(quiet[far]),
        ),
    ]


def _take_a_turn(times: dict[Shell, list[float]]) -> None:
    for shell, own in times.items():
        own += type_a_line(shell)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.jsonl"))
