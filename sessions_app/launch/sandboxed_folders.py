"""Follows sandboxed agents outside the worktrees that they were launched in, so that git stays wary there."""

from pathlib import Path

from django.db.models import Q

from sessions_app.models import Launch, Session
from worktrees.models import Worktree


def had_sandbox(session: Session, folder: str) -> bool:
    """Whether the session has been sandboxed, or has shared the folder with an agent that was.

    What an agent left there before the session began counts as part of the user's own checkout.
    """
    there = Q(cwd=folder) | Q(current_cwd=folder) | Q(current_cwd__startswith=f"{folder}/")
    meanwhile = Q(ended_at=None) | Q(ended_at__gte=session.created_at)
    launches = Launch.objects.filter(session__project=session.project_id, sandbox=True)
    return launches.filter(Q(session=session) | (there & meanwhile)).exists()


def note_move(launch: Launch, folder: str) -> None:
    """Marks the worktree that a sandboxed agent has walked into."""
    if launch.sandbox and folder != launch.current_cwd:
        entered = Worktree.objects.filter(name__in=Path(folder).parts, project__host=launch.host_id)
        entered.filter(pool_host=None).update(had_sandbox=True)
