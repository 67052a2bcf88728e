"""Finds where a session works, and what its diff starts from."""

from common.errors import Conflict
from core import nodes
from node.git.data import HEAD, Snapshot, Workspace
from review.models import Baseline
from sessions_app.models import Session


def of(session: Session) -> Workspace:
    """The session's work. It follows an agent that has entered a worktree of its own."""
    begun = as_begun(session)
    agents_folder = session.launch and (session.launch.current_cwd or session.launch.cwd)
    if agents_folder and agents_folder != begun.folder:
        return nodes.local().git.follow(begun, agents_folder)
    return begun


def as_begun(session: Session) -> Workspace:
    """The session's work, in the folder where it began."""
    if baseline := Baseline.objects.select_related("worktree__project").filter(session=session).first():
        return baseline.work
    if session.launch is None:
        raise Conflict("This session has not been launched, so it has changed nothing.", code="NOT_LAUNCHED")
    return Workspace(session.launch.cwd, Snapshot(HEAD))
