"""A host whose operations run in this process, and can be made to hang or to fail."""

import threading
from types import SimpleNamespace

from django.db import connection

from core.models import Account, Host, Project
from node.operations import Node
from node.wire import catalogue
from sessions_app.models import Session
from tests.support.launches import launched
from worktrees.models import Worktree


class FaultyHost:
    """It is also its own link. `faults` has an exception, or HANG, by an operation's name."""

    HANG = "hang"
    is_open, has_ended = True, threading.Event()

    def __init__(self, root):
        self.folder = root / "project"
        self.folder.mkdir(parents=True)
        self.welcome = SimpleNamespace(home=str(root), python="python3")
        self.faults, self.calls, self.released = {}, [], threading.Event()
        self._operations = catalogue.operations_of(Node(root))
        self.row = Host.objects.create(name="faulty", command=["false"], state=Host.State.ONLINE)
        self.id = self.row.pk
        self.account = Account.objects.create(name="faulty", host=self.row, config_dir=str(root / "claude"))
        self.project = Project.objects.create(name="faulty", host=self.row, path=str(self.folder))

    def call(self, name, arguments, expected):
        assert not connection.in_atomic_block, name
        self.calls.append(name)
        if (fault := self.faults.get(name)) == self.HANG:
            assert self.released.wait(30)
        elif fault:
            raise fault
        return self._operations[name].function(**arguments)

    def session(self, launch=None, **fields):
        session = Session.objects.create(project=self.project, **{"status": "running"} | fields)
        return launched(session, **{"host": self.row, "pid": 1, "cwd": str(self.folder)} | (launch or {}))

    def worktree(self, name="tree", **fields):
        place = {"name": name, "branch": name, "parent": str(self.folder.parent), "is_set_up": True}
        return Worktree.objects.create(project=self.project, **place | fields)
