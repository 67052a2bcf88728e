import asyncio
import tempfile
import threading
from pathlib import Path

import pytest

from .rig import Terminal


@pytest.fixture
def folder():
    """pytest's own `tmp_path` can be too long for a socket."""
    with tempfile.TemporaryDirectory(prefix="holder-", dir="/tmp") as name:
        yield Path(name)


@pytest.fixture
def loop():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def run(folder, loop):
    """Starts a program, or a line of shell, in a holder."""
    terminals = []

    def run(command, *, env=None, **options):
        argv = ["/bin/sh", "-c", command] if isinstance(command, str) else command
        env = env or {"PATH": "/usr/bin:/bin", "HOME": str(folder)}
        terminals.append(Terminal(folder, loop, argv, env, **options))
        return terminals[-1]

    yield run
    for terminal in terminals:
        terminal.dispose()
