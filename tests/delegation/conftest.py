from tests.hosts.conftest import far
from tests.personas.conftest import ok, pinned_cli, project

__all__ = ["far", "ok", "pinned_cli", "project"]
