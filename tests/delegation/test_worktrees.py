"""What runs while a child's worktree is made, and which worktrees go at the end. No agent is started."""

import uuid
from pathlib import Path

import pytest

from automation import leftovers
from automation.delegation import children
from common.errors import Conflict
from node.git import worktrees as git_worktrees
from sessions_app.launch import working_folder
from sessions_app.launch.confinement import BYPASS, Confinement
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.resolving import resolve
from sessions_app.models import Baseline, Session
from tests.support import repositories
from tests.support.launches import launched
from worktrees.models import Worktree

pytestmark = pytest.mark.database

EDITS, SANDBOXED = Confinement("acceptEdits"), Confinement(BYPASS, sandbox=True)
OWN = {"worktree": True, "from_parent": True}


@pytest.fixture
def begin(project):
    """Makes a session's folder ready, as its launch would."""
    repositories.init(Path(project.path), {"a.txt": "one"})

    def session_with(rights, parent=None, **options):
        session = Session.objects.create(project=project, parent=parent, ceiling=parent and rights.stored)
        context = working_folder.prepare("test", resolve(session, LaunchOptions(**options)))
        return launched(
            session, confinement=rights.stored, permission_mode=rights.permission_mode, cwd=context.cwd
        )

    return session_with


@pytest.mark.parametrize(
    ("rights", "line", "runs"),
    [
        (SANDBOXED, [{}, OWN], False),
        (EDITS, [{}, OWN], False),
        (SANDBOXED, [{}, OWN, OWN], False),
        (EDITS, [{"worktree": True}, {"base": "main"}], False),
        (EDITS, [{"worktree": True}, OWN, OWN], True),
        (Confinement(BYPASS), [{}, OWN], True),
    ],
)
def test_nothing_that_a_confined_agent_could_write_runs_for_its_child(
    begin, project, tmp_path, rights, line, runs
):
    session, folder = None, Path(project.path)
    for options in line[:-1]:
        session = begin(rights, session, **options)
    repositories.git(folder, "config", "core.hooksPath", ".githooks")
    repositories.write(folder, {".githooks/post-checkout": f"#!/bin/sh\ntouch {tmp_path}/hook\n"})
    (folder / ".githooks/post-checkout").chmod(0o755)
    project.worktree_setup = f"touch {tmp_path}/set-up"
    project.save()

    begin(rights, session, **line[-1])

    assert [(tmp_path / name).exists() for name in ("hook", "set-up")] == [runs, runs]


def test_a_child_cannot_join_another_session_s_worktree_by_its_branch(begin):
    parent, _ = begin(EDITS, worktree=True), begin(EDITS, branch="theirs")

    with pytest.raises(Conflict, match="no child's of yours"):
        children.create_and_launch(parent=parent, options=LaunchOptions(task="Edit.", branch="theirs"))
    assert not parent.children.exists()


def test_a_family_s_unchanged_worktrees_go_and_the_others_stay(begin, project):
    parent = begin(EDITS, worktree=True)
    reader = Session.objects.create(project=project, parent=parent)
    Baseline.objects.create(session=reader, worktree=parent.baseline.worktree, folder=parent.baseline.folder)
    _, writer = begin(EDITS, parent, **OWN), begin(EDITS, parent, **OWN)
    Path(writer.last_launch.cwd, "new.txt").write_text("Work.")

    leftovers.remove_worktrees("test", reader)
    assert Worktree.objects.filter(removed_at=None).count() == 3
    leftovers.remove_worktrees("test", parent)
    assert Worktree.objects.get(removed_at=None).baselines.get().session == writer


def test_a_crash_during_the_checkout_leaves_the_worktree_to_its_session(begin, monkeypatch):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(git_worktrees, "_check_out", die)
        with pytest.raises(SystemExit):
            begin(EDITS, worktree=True)
    Session.objects.update(next_launch_id=uuid.uuid4())  # as the sweep of abandoned launches does

    context = working_folder.prepare("test", resolve(Session.objects.get(), LaunchOptions(worktree=True)))

    assert Worktree.objects.get() == context.worktree
    assert Path(context.cwd, "a.txt").exists()


def test_a_refused_checkout_leaves_a_session_its_earlier_work(begin, monkeypatch):
    def refuse(*_):
        raise Conflict("The disk is full.")

    session = begin(EDITS)
    monkeypatch.setattr(git_worktrees, "_check_out", refuse)

    with pytest.raises(Conflict, match="disk"):
        working_folder.prepare("test", resolve(session, LaunchOptions(worktree=True)))

    assert (Baseline.objects.get().folder, Worktree.objects.count()) == (session.project.path, 0)
