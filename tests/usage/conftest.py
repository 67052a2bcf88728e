import pytest

from core import accounts
from tests.support.billing import Folder
from transcripts.scanning import scanner
from usage.api import views


@pytest.fixture
def folder(seeded, tmp_path):
    return Folder(tmp_path / "default", accounts.default())


@pytest.fixture
def stats(admin):
    """Scans, and gives the answer of the stats route."""

    def fetch(**query):
        scanner.scan(first_only=True)
        views.cached_report.cache_clear()  # a test's transaction never commits, so it announces no change
        response = admin.get("/api/usage/stats", {"days": 3650, **query})
        assert response.status_code == 200, response.json()
        return response.json()

    return fetch
