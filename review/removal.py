"""Removes a worktree that no session runs in."""

import dataclasses
from collections.abc import Callable

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from common.errors import Conflict, NotFound
from core import audit, changes, nodes
from core.models import Host, Project
from node.git.data import Removed
from review import pooled_removal
from review.conflicts import comparing
from sessions_app import shell_tabs
from sessions_app.models import Session
from worktrees import branches, fetching, landed
from worktrees import services as worktrees
from worktrees.models import REVIEW_TOPIC, Worktree

# Each refuses by raising a Conflict.
guards: list[Callable[[Worktree], None]] = []  # set in commander_site.wiring
last_readers: list[Callable[[Worktree], None]] = []  # they run before its folder goes; set there too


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
        try:
            removed = _remove(actor, worktree, confirm)
        except Conflict as refusal:
            # Its commits may have been merged elsewhere since the last fetch.
            if not (refusal.details.get("unpushed") and _fetch_moves_base(worktree)):
                raise
            removed = _remove(actor, worktree, confirm)
        with transaction.atomic():
            worktree.removed_at, worktree.last_commit = timezone.now(), removed.head or worktree.last_commit
            worktree.save(update_fields=["removed_at", "last_commit"])
            details = {"head": removed.head, "rescue_branch": removed.rescue_branch, **removed.lost}
            audit.record(actor, "worktree.remove", worktree, **details)
            changes.announce(REVIEW_TOPIC)
    comparing.forget(worktree)
    shell_tabs.close_all(actor=actor, worktree=worktree)


def _remove(actor: audit.Actor, worktree: Worktree, confirm: str) -> Removed:
    comparing.compare(worktree.project, fresh=[worktree.pk])  # the last chance to note that it has landed
    worktree.refresh_from_db(fields=landed.FIELDS)
    for reader in last_readers:
        reader(worktree)
    if worktree.lives_in_pool:
        return pooled_removal.remove(actor, worktree, confirm)
    place = worktree.place
    stacked = Worktree.objects.filter(project=worktree.project_id, removed_at=None).exclude(pk=worktree.pk)
    if stacked.filter(base_branch=place.left_branch or place.branch).exists():
        place = dataclasses.replace(place, keeps_branch=True, left_branch="")  # others have yet to land on it
    return worktree.node.git.remove_worktree(place, worktree.set_up_stamps, confirm, _landed(worktree))


def require_saved(worktree: Worktree, confirm: str) -> None:
    """Refuses as `remove` would for the work that exists only there, and removes nothing."""
    branches.follow(worktree)
    worktree.node.git.require_saved(worktree.place, worktree.set_up_stamps, confirm, _landed(worktree))


def _landed(worktree: Worktree) -> list[str]:
    return worktree.node.git.landed_commits(worktree.place, worktree.base, worktree.landed)


def _fetch_moves_base(worktree: Worktree) -> bool:
    return fetching.fetch(worktree.project, [worktree.base]).has_moved


def users_of(worktree: Worktree) -> QuerySet[Session]:
    """The sessions that run in a worktree, or are being prepared to."""
    inside = Q()
    for column in ("launch__cwd", "launch__current_cwd"):
        inside |= Q(**{column: worktree.path}) | Q(**{f"{column}__startswith": f"{worktree.path}/"})
    return Session.in_use().filter(
        Q(baseline__worktree=worktree) | (inside & Q(launch__host=worktree.host_id))
    )


def _require_unused(worktree: Worktree) -> None:
    for guard in guards:
        guard(worktree)
    ending_with_it = shell_tabs.of(worktree).filter(status=Session.Status.RUNNING)
    if user := users_of(worktree).exclude(pk__in=ending_with_it).first():
        raise Conflict(
            f"The session {user} is running in this worktree. Stop it first.",
            code="IN_USE",
            session_id=user.pk,
        )


def release_project(project: Project) -> None:
    """Refuses the deletion of a project that has worktrees."""
    if project.host and project.host.state == Host.State.LOST:
        return
    rows = list(project.worktrees.all())
    paths = sorted(str(one.path) for one in rows if not one.lives_in_pool)
    states = nodes.of(project.host_id).folders.states(paths) if paths else {}
    if count := len(rows) - sum(path in states and not states[path].exists for path in paths):
        raise Conflict(
            f"{project} still has worktrees ({count}). Remove them on the Projects page first.", code="IN_USE"
        )
