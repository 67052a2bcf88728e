import pytest

from core import accounts
from core.models import Account, Project
from sessions_app.models import Session
from tests.support.lab import PINNED_CLI
from tests.support.launches import launched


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

    def make(*, status="running", activity="idle", launch=(), **fields):
        session = Session.objects.create(
            project=project, resolved_account=account, status=status, activity=activity, **fields
        )
        return session if status == "new" else launched(session, **dict(launch))

    return make
