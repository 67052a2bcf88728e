import pytest

from tests.mcp.servers import NodeServer, OAuthServer, ProtectedServer
from tests.personas.conftest import ok, pinned_cli, project

__all__ = ["ok", "pinned_cli", "project"]


@pytest.fixture(scope="package")
def oauth(tmp_path_factory):
    server = OAuthServer(tmp_path_factory.mktemp("oauth") / "log")
    yield server
    server.http.close()
    server.close()


@pytest.fixture
def everything(tmp_path):
    """`everything("sse", STATIC_TOKEN=…)` starts server-everything with that transport."""
    started = []

    def start(transport="streamableHttp", **env):
        log = tmp_path / f"everything-{len(started)}.log"
        started.append(NodeServer(log, "everything-server.js", transport, **env))
        return started[-1]

    yield start
    for server in started:
        server.close()


@pytest.fixture(scope="package")
def running_notes(tmp_path_factory):
    server = ProtectedServer(tmp_path_factory.mktemp("notes") / "log")
    yield server
    server.close()


@pytest.fixture
def notes(running_notes):
    """The SDK's OAuth-protected server, which knows nobody yet."""
    running_notes.control(reset=True)
    return running_notes
