import pytest

from tests.mcp.servers import NodeServer, OAuthServer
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
