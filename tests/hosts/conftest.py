import pytest

from tests.support.far import Far


@pytest.fixture
def far(commander):
    host = Far(commander)
    yield host.add()
    host.close()


class Near:
    """The server's own machine, with the methods of a `Far`."""

    id = None

    def __init__(self, commander):
        self.commander, self.lab = commander, commander.lab
        self.project_id = commander.project()["id"]
        self.create, self.launch = commander.create, commander.launch


@pytest.fixture(params=["local", "pipe"])
def place(request, commander):
    """Each kind of machine that an agent can run on."""
    return Near(commander) if request.param == "local" else request.getfixturevalue("far")
