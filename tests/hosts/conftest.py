import contextlib
import threading

import pytest

from core import nodes
from tests.hosts.faulty import FaultyHost
from tests.support.far import Far
from tests.support.ssh import SshHost


@pytest.fixture
def far(commander):
    host = Far(commander)
    yield host.add()
    host.close()


@pytest.fixture
def ssh_host(commander):
    with contextlib.closing(SshHost(commander)) as host:
        yield host.add()


@pytest.fixture
def faulty(transactional_db, tmp_path, monkeypatch):
    host, earlier = FaultyHost(tmp_path / "faulty"), set(threading.enumerate())
    monkeypatch.setattr(nodes, "leading_links", {host.id: host})
    monkeypatch.setattr(nodes, "_side_links", {host.id: host})
    yield host
    host.released.set()
    for thread in set(threading.enumerate()) - earlier:
        thread.join(30)


class Near:
    """The server's own machine, with the methods of a `Far`."""

    id = None

    def __init__(self, commander):
        self.commander, self.lab = commander, commander.lab
        self.project_id = commander.project()["id"]
        self.create, self.launch = commander.create, commander.launch


@pytest.fixture(params=["local", "pipe", pytest.param("ssh", marks=pytest.mark.ssh)])
def place(request, commander):
    """Each kind of machine that an agent can run on."""
    if request.param == "local":
        return Near(commander)
    return request.getfixturevalue({"pipe": "far", "ssh": "ssh_host"}[request.param])
