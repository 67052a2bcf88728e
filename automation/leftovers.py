"""Removes the worktrees that unattended work or a child leaves unchanged."""

import contextlib

from artifacts import upkeep
from common.errors import Refusal
from core import audit
from review import removal
from sessions_app import family
from sessions_app.models import Session


def remove_worktrees(actor: audit.Actor, session: Session) -> None:
    """Those that were made for a stopped session and for all below it, unless that would lose anything."""
    below = Session.objects.filter(pk__in=family.descendant_ids(session.pk)).order_by("-id")
    for member in (*below, session):
        with contextlib.suppress(Refusal):
            _remove(actor, member)


def _remove(actor: audit.Actor, session: Session) -> None:
    worktree = removal.of_session(session)
    if worktree.created_at < session.created_at:
        return
    users = set(worktree.baselines.values_list("session", flat=True))
    if users - {session.pk, *family.descendant_ids(session.pk)}:
        return  # another session has worked there, or somebody has opened its shell
    for session_id in users:
        upkeep.sync(actor=actor, session=session_id)  # artifacts are read while the folder is still there
    removal.remove(actor=actor, worktree=worktree)
