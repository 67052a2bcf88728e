import pytest

from core import accounts
from core.models import Project
from tests.support.lab import PINNED_CLI


@pytest.fixture
def project(seeded, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDER_CLAUDE_BIN", str(PINNED_CLI))
    account = accounts.default()
    account.config_dir = str(tmp_path / "config")
    accounts.save(actor="test", account=account)
    (tmp_path / "project").mkdir()
    return Project.objects.create(name="project", path=str(tmp_path / "project"))
