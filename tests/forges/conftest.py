import contextlib
from dataclasses import dataclass
from pathlib import Path

import pytest

from forges import github as github_api
from forges import rate_limits
from sessions_app.models import Session
from tests.review.conftest import begin, folder, project
from tests.support import github as stand_in
from tests.support.repositories import add_remote, commit, git
from worktrees.models import Worktree

__all__ = ["begin", "folder", "project"]


@dataclass
class Work:
    client: object
    session: Session
    cwd: Path
    worktree: Worktree

    @property
    def head(self):
        return git(self.cwd, "rev-parse", "HEAD")

    def get(self, route=""):
        return self.client.get(f"/api/worktrees/{self.worktree.pk}/pull-request{route}")

    def post(self, route="", **body):
        return self.client.post(f"/api/worktrees/{self.worktree.pk}/pull-request{route}", body, format="json")

    def ok(self, route="", **body):
        response = self.post(route, **body)
        assert response.status_code in (200, 201), response.data
        return response.json()

    def refreshed(self):
        self.ok("/refresh")
        return self.get().json()


@pytest.fixture
def start(begin):
    """Makes a worktree, with one commit unless `files` is empty."""

    def started(files=None, **options):
        begun = begin(worktree=True, **options)
        if files != {}:
            commit(begun.cwd, files or {"feature.py": "one\ntwo\n"}, "Add a feature\n\nIt counts.")
        return Work(begun.client, begun.session, begun.cwd, Worktree.objects.latest("pk"))

    return started


@pytest.fixture
def github(admin, project, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(github_api, "PAGE_SIZE", stand_in.PAGE_SIZE)
    monkeypatch.setattr(rate_limits, "_paused_until", {})
    stand_in.description()
    with contextlib.closing(stand_in.GitHub(tmp_path / "bare.git")) as server:
        add_remote(folder, server.bare, known_as=f"{server.url}/acme/app.git")
        assert admin.post("/api/integrations", server.integration).status_code == 201
        yield server
    assert server.faults == []


@pytest.fixture
def opened(github, start):
    """A worktree with a pull request on the stand-in for GitHub."""
    work = start()
    work.ok(title="Add a feature")
    return work


@pytest.fixture
def repository(gitea, admin, project, folder):
    """The project's repository on a real Gitea, as its path in that API."""
    assert admin.post("/api/integrations", gitea.integration).status_code == 201
    return gitea.publish(folder)
