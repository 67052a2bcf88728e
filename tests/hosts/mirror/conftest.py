"""A real node over a pipe, with no server: the test says when the mirror is fetched and scanned."""

import sys

import pytest
from django.db import connection

from core import nodes
from core.models import Account, Host, Project
from tests.support.conversation_files import Chat
from tests.support.lab import CHECKOUT
from tests.support.mirrors import contents
from transcripts.mirror import copying, fetching, places
from transcripts.scanning import scanner


class Machine:
    def __init__(self, root):
        self.root, self.config_dir, self.folder = root, root / "claude", root / "shop"
        for folder in (self.config_dir, self.folder):
            folder.mkdir(parents=True)
        command = ["env", "-i", f"HOME={root}", f"PYTHONPATH={CHECKOUT}", sys.executable, "-m", "node"]
        self.host = Host.objects.create(name=root.name, command=command, state=Host.State.ONLINE)
        self.id = self.host.pk
        self.account = self.add_account(self.config_dir)
        self.project = Project.objects.create(name=root.name, host=self.host, path=self.folder)
        self.mirror = places.folder(self.id) / str(self.account.pk) / "projects"

    def add_account(self, folder):
        folder.mkdir(exist_ok=True)
        return Account.objects.create(name=str(folder)[-90:], host=self.host, config_dir=str(folder))

    def chat(self, **options):
        return Chat(self.config_dir, self.folder, **options)

    def sync(self):
        fetching.fetch_all(self.id)
        scanner.scan()

    def is_mirrored(self):
        return contents(self.mirror) == contents(self.config_dir / "projects")

    def become(self, state):
        Host.objects.filter(pk=self.id).update(state=state)
        nodes.close_side_link(self.id)


@pytest.fixture
def machine(transactional_db, admin, settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    monkeypatch.setattr(copying, "_mirrors", {})
    Account.objects.update(config_dir=tmp_path / "claude")
    made = Machine(tmp_path / "far")
    yield made
    nodes.close_side_link(made.id)
    with connection.cursor() as cursor:  # Django's flush does not know these tables
        for table in ("transcript_text", "title_text", "screenshot_text"):
            cursor.execute(f"DELETE FROM {table}")


@pytest.fixture
def get(admin):
    def get(path, **query):
        response = admin.get(f"/api{path}", query)
        assert response.status_code == 200, response.content
        return response.json()

    return get
