"""Removes a worktree that no session runs in."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from common.errors import Conflict, NotFound
from core import audit, changes, nodes
from core.models import Project
from sessions_app.models import Session
from worktrees import branches
from worktrees import services as worktrees
from worktrees.models import REVIEW_TOPIC, Worktree


def of_session(session: Session) -> Worktree:
    if worktree := Worktree.objects.filter(baselines__session=session, removed_at=None).first():
        return worktree
    raise NotFound("This session has no worktree.", code="NO_WORKTREE")


def remove(*, actor: audit.Actor, worktree: Worktree, confirm: str = "") -> None:
    """Removes the folder. Without `confirm`, a refusal names any work that exists only there."""
    _require_unused(worktree)  # at once, since a launch holds the lock during its set-up
    with worktrees.locks[worktree.name]:
        _require_unused(worktree)
        branches.follow(worktree)
        removed = nodes.local().git.remove_worktree(worktree.place, worktree.set_up_stamps, confirm)
        with transaction.atomic():
            worktree.removed_at, worktree.last_commit = timezone.now(), removed.head or worktree.last_commit
            worktree.save(update_fields=["removed_at", "last_commit"])
            details = {"head": removed.head, "rescue_branch": removed.rescue_branch, **removed.lost}
            audit.record(actor, "worktree.remove", worktree, **details)
            changes.announce(REVIEW_TOPIC)


def _require_unused(worktree: Worktree) -> None:
    inside = Q(baseline__worktree=worktree)
    for column in ("launch__cwd", "launch__current_cwd"):
        inside |= Q(**{column: worktree.path}) | Q(**{f"{column}__startswith": f"{worktree.path}/"})
    if user := Session.in_use().filter(inside).first():
        raise Conflict(
            f"The session {user} is running in this worktree. Stop it first.",
            code="IN_USE",
            session_id=user.pk,
        )


def release_project(project: Project) -> None:
    """Refuses the deletion of a project that has worktrees."""
    folders = nodes.local().folders
    if count := sum(not folders.is_gone(str(worktree.path)) for worktree in project.worktrees.all()):
        raise Conflict(
            f"{project} still has worktrees ({count}). Remove them on the Projects page first.", code="IN_USE"
        )
