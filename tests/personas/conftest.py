import pytest

from core.models import Project
from node.shell.data import CLI_VARIABLE
from tests.support.lab import PINNED_CLI


class Shelf:
    """A folder that Commander looks in."""

    def __init__(self, path):
        self.path = path
        path.mkdir()

    def put(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


@pytest.fixture
def skills_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("SKILLS_DIR", str(tmp_path / "skills"))
    return Shelf(tmp_path / "skills")


@pytest.fixture
def agents_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("CC_AGENTS_DIR", str(tmp_path / "agents"))
    return Shelf(tmp_path / "agents")


@pytest.fixture(autouse=True)
def pinned_cli(monkeypatch):
    monkeypatch.setenv(CLI_VARIABLE, str(PINNED_CLI))


@pytest.fixture
def ok(admin):
    """`ok("patch", "personas/developer", {...})` asserts success and returns the JSON."""

    def call(method, path, body=None):
        response = getattr(admin, method)(f"/api/{path}", body)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    return call


@pytest.fixture
def project(seeded, tmp_path):
    (tmp_path / "project").mkdir()
    return Project.objects.create(name="project", path=str(tmp_path / "project"))


@pytest.fixture
def receipt(ok, project):
    """The receipt that a launch with these fields would get."""
    return lambda **fields: ok("post", f"projects/{project.pk}/launch-preview", fields)["receipt"]
