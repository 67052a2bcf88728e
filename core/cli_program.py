"""Which Claude Code runs, and its version."""

import contextlib
from collections.abc import Iterator

from core import nodes
from core.options import VERSION_TTL_MS
from node.shell.data import CliStatus


def status(host_id: int | None = None) -> CliStatus:
    return nodes.of(host_id).shell.cli_status(trusted_for_s=VERSION_TTL_MS.get() / 1000)


@contextlib.contextmanager
def warmed_up() -> Iterator[None]:
    """Looks for the CLI as the server starts, which spares the first launch the wait for the login shell."""
    status()
    yield
