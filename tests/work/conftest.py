import pytest

from tests.review.conftest import begin, folder, project
from tests.support.repositories import add_remote, git
from worktrees.models import Worktree

__all__ = ["begin", "folder", "project"]


@pytest.fixture
def teammate(folder, tmp_path):
    """Another clone of the project's remote."""
    clone = tmp_path / "teammate"
    git(tmp_path, "clone", add_remote(folder, tmp_path / "remote.git"), clone)
    git(clone, "config", "user.name", "Teammate")
    git(clone, "config", "user.email", "teammate@example.invalid")
    return clone


class Work:
    """A session in a worktree of its own."""

    def __init__(self, begun):
        self.client, self.session, self.cwd = begun.client, begun.session, begun.cwd
        self.row = Worktree.objects.get(baselines__session=self.session)
        self.id, self.path = self.row.pk, f"/api/worktrees/{self.row.pk}"

    def read(self, query=""):
        response = self.client.get(self.path + query)
        assert response.status_code == 200, response.data
        return response.json()

    def stored(self):
        return self.read("?compare=false")


@pytest.fixture
def work(begin):
    return lambda: Work(begin(worktree=True))
