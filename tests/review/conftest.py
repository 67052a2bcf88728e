import uuid
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from core.models import Project
from sessions_app import services
from sessions_app.launch import working_folder
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.resolving import resolve
from sessions_app.models import LaunchMode, Session
from tests.support import repositories
from tests.support.lab import PINNED_CLI
from tests.support.launches import launched

FILES = {"app.py": "one\ntwo\nthree\n", "notes.txt": "notes\n", ".gitignore": "ignored/\n"}


@pytest.fixture
def folder(tmp_path):
    return repositories.init(tmp_path / "project", FILES)


@pytest.fixture
def project(seeded, folder, tmp_path, settings, monkeypatch):
    monkeypatch.setenv("COMMANDER_CLAUDE_BIN", str(PINNED_CLI))
    settings.HOME = tmp_path / 'our-home:"odd"ü'
    settings.HOME.mkdir()
    return Project.objects.create(name="project", path=str(folder))


@dataclass
class Begun:
    client: object
    session: Session
    cwd: Path
    notes: list[str] = field(default_factory=list)

    @property
    def path(self):
        return f"/api/sessions/{self.session.pk}"

    def get(self, route):
        return self.client.get(f"{self.path}/{route}")

    def post(self, route, **body):
        return self.client.post(f"{self.path}/{route}", body)

    def diff(self):
        response = self.get("diff")
        assert response.status_code == 200, response.data
        return {file["path"]: file for file in response.json()["results"]}


@pytest.fixture
def begin(admin, project):
    """All of a launch but the program."""

    def prepared(session=None, mode="new", **options):
        session = session or services.create(actor="test", project=project)
        context = resolve(session, LaunchOptions(LaunchMode(mode), **options))
        context = working_folder.prepare("test", context)
        session.status, session.next_launch_id = Session.Status.STOPPED, uuid.uuid4()
        session.save()
        launched(session, cwd=context.cwd)
        return Begun(admin, session, Path(context.cwd), context.folder_notes)

    return prepared
