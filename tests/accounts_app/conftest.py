import uuid

import pytest

from core import accounts
from core.models import Account, Project
from sessions_app.models import Session
from tests.support.lab import PINNED_CLI


@pytest.fixture
def account(seeded, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDER_CLAUDE_BIN", str(PINNED_CLI))
    default = accounts.default()
    default.config_dir = str(tmp_path / "first")
    return accounts.save(actor="test", account=default)


@pytest.fixture
def other(account, tmp_path):
    return accounts.save(actor="test", account=Account(name="Other", config_dir=str(tmp_path / "other")))


@pytest.fixture
def running(account, tmp_path):
    """Makes the row of an idle agent, with no program behind it."""
    project = Project.objects.create(name="project", path=str(tmp_path))

    def make(**fields):
        launched = {"status": "running", "activity": "idle", "mode": "new", "launch_id": uuid.uuid4()}
        return Session.objects.create(project=project, resolved_account=account, **launched | fields)

    return make
