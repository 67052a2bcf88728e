from dataclasses import dataclass
from pathlib import Path

import pytest

from landing.queue import processing
from sessions_app.models import Session
from tests.review.conftest import begin, folder, project  # noqa: F401
from tests.support.repositories import add_remote, commit, git


@pytest.fixture
def bare(folder, tmp_path):  # noqa: F811
    return add_remote(folder, tmp_path / "bare.git")


@pytest.fixture
def teammate(bare, tmp_path):
    """`teammate(files)` pushes a commit from another clone, and returns it."""
    clone = tmp_path / "teammate"
    git(tmp_path, "clone", "-c", "user.name=Mate", "-c", "user.email=mate@example.invalid", bare, clone)

    def push(files, to="main"):
        git(clone, "pull", "--rebase")
        commit(clone, files, "A teammate's change")
        git(clone, "push", "origin", f"HEAD:refs/heads/{to}")
        return git(clone, "rev-parse", "HEAD")

    return push


@dataclass
class Work:
    client: object
    session: Session
    cwd: Path

    @property
    def path(self):
        return f"/api/worktrees/{self.session.baseline.worktree_id}"

    def commit(self, files, message="Change"):
        commit(self.cwd, files, message)
        return git(self.cwd, "rev-parse", "HEAD")

    def ask(self, **body):
        return self.client.post(f"{self.path}/land", {"message": "Land it", **body})

    def queue(self, **body):
        response = self.ask(**body)
        assert response.status_code == 202, response.data
        return response.data["id"]

    def process(self, entry_id):
        processing.process(entry_id)
        return self.client.get(f"/api/landings/{entry_id}").json()

    def land(self, **body):
        """Queues it, and does what the server's runner would."""
        return self.process(self.queue(**body))

    def row(self):
        return self.client.get(f"{self.path}?compare=false").json()


@pytest.fixture
def work(begin):  # noqa: F811
    """`work(files)` is a new worktree with one commit."""

    def started(files=None, **options):
        begun = begin(worktree=True, **options)
        made = Work(begun.client, Session.objects.get(pk=begun.session.pk), begun.cwd)
        if files:
            made.commit(files)
        return made

    return started


@pytest.fixture
def configure(project):  # noqa: F811
    return lambda **fields: type(project).objects.filter(pk=project.pk).update(**fields)


def hook(git_folder, name, script):
    path = git_folder / "hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path
