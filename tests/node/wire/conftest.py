import contextlib
import sys

import psutil
import pytest

from node.wire.catalogue import CODE_ROOT
from node.wire.connection import Connection

KEY = "0123abcd"
NODE = [sys.executable, str(CODE_ROOT / "manage.py"), "node"]


@pytest.fixture
def connect(lab):
    """Opens links to real nodes that share one scratch home."""
    opened = []

    def open_link(command=NODE, answerer=None):
        opened.append(Connection(command, lab.env, key=KEY, answerer=answerer))
        return opened[-1]

    yield open_link
    for connection in opened:
        connection.close()
    for process in lab.processes():
        with contextlib.suppress(psutil.Error):
            process.kill()
