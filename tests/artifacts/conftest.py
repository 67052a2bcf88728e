import pytest
from django.db import connection

from core.models import Account, Project
from tests.artifacts.workshop import Workshop


@pytest.fixture
def home(seeded, settings, tmp_path):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    with connection.cursor() as cursor:  # Django's flush after other tests does not know this table
        cursor.execute("DELETE FROM screenshot_text")
    return settings.HOME


@pytest.fixture
def shop(home, admin, tmp_path):
    Account.objects.update(config_dir=tmp_path / "claude")
    (tmp_path / "shop").mkdir()
    return Workshop(admin, tmp_path / "claude", Project.objects.create(name="shop", path=tmp_path / "shop"))


@pytest.fixture
def full_disk(monkeypatch):
    """Calling it fills the disk: a write gets as far as its last step. `full_disk.undo()` frees it."""

    def refuse(descriptor):
        raise OSError(28, "No space left on device")

    def fill():
        monkeypatch.setattr("os.fsync", refuse)

    fill.undo = monkeypatch.undo
    return fill
