"""Finds where a session works, and what its diff starts from."""

from common.errors import Conflict
from core import nodes
from node.git.data import HEAD, Workspace
from sessions_app.models import Baseline, Session
from worktrees.models import Worktree


def of(session: Session) -> Workspace:
    return baseline_of(session).workspace


def of_worktree(worktree: Worktree) -> Workspace:
    return Baseline(worktree=worktree, folder=str(worktree.cwd), commit=worktree.base_commit).workspace


def baseline_of(session: Session) -> Baseline:
    """The session's baseline. For an agent that has entered a worktree of its own, an unsaved one there."""
    stored = Baseline.objects.select_related("worktree__project").filter(session=session).first()
    if session.launch is None:
        if stored is None:
            raise Conflict(
                "This session has not been launched, so it has changed nothing.", code="NOT_LAUNCHED"
            )
        return stored
    begun = stored or Baseline(folder=session.launch.cwd, commit=HEAD)
    agents_folder = session.launch.current_cwd or session.launch.cwd
    if agents_folder != begun.folder and (
        entered := nodes.local().git.entered(begun.workspace, agents_folder)
    ):
        return Baseline(folder=entered.folder, commit=entered.start.commit)
    return begun
