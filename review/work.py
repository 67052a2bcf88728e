"""Finds where a session works, and what its diff starts from."""

import functools
from dataclasses import replace

from django.db import transaction

from claude_code.transcript.failures import ApiFailure
from common.errors import Conflict
from core import nodes
from node.git.data import HEAD, Workspace
from sessions_app.launch import sandboxed_folders, working_folder
from sessions_app.models import Baseline, Session, Turn
from worktrees import branches
from worktrees.models import Worktree


def node_of(session: Session) -> "nodes.Node":
    """The machine that has the session's files."""
    worktree = Worktree.objects.filter(baselines__session=session).select_related("project").first()
    return worktree.node if worktree else nodes.of(session.project.host_id)


def of(session: Session) -> Workspace:
    begun = _begun(session)
    found = _entered(session, begun) or begun.workspace
    if found.worktree or found.is_confined:
        return found
    held = working_folder.holding(found.folder)  # the agent may have entered another session's worktree
    is_confined = bool(held and held.place.is_confined) or sandboxed_folders.had_sandbox(
        session, found.folder
    )
    return replace(found, had_sandbox=is_confined)


def of_worktree(worktree: Worktree) -> Workspace:
    branches.follow(worktree)
    return Baseline(worktree=worktree, folder=str(worktree.cwd), commit=worktree.base_commit).workspace


def baseline_of(session: Session) -> Baseline:
    """The session's baseline. For an agent that has entered a worktree of its own, an unsaved one there."""
    begun = _begun(session)
    if entered := _entered(session, begun):
        return Baseline(folder=entered.folder, commit=node_of(session).git.start_commit(entered))
    return begun


def follow_branch(session: Session, turn: Turn, failure: ApiFailure | None) -> None:
    """Notes at a turn's end whether the agent has switched its worktree's branch."""
    follow = functools.partial(branches.follow, *Worktree.objects.filter(baselines__session=session))
    if session.last_launch.host_id is None:
        follow()
    else:  # the turn's transaction must not wait for a host
        transaction.on_commit(follow, robust=True)


def _begun(session: Session) -> Baseline:
    if stored := Baseline.objects.select_related("worktree__project").filter(session=session).first():
        if stored.worktree:
            branches.follow(stored.worktree)
        return stored
    if session.launch is None:
        raise Conflict("This session has not been launched, so it has changed nothing.", code="NOT_LAUNCHED")
    return Baseline(folder=session.launch.cwd, commit=HEAD)


def _entered(session: Session, begun: Baseline) -> Workspace | None:
    agents_folder = (session.launch.current_cwd or session.launch.cwd) if session.launch else begun.folder
    if agents_folder == begun.folder:
        return None
    return node_of(session).git.entered(begun.workspace, agents_folder)
