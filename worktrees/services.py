"""Makes a session's worktree, and has the project's set-up command run in it."""

import uuid

from django.db import transaction
from django.utils.text import slugify

from common.locks import KeyedLocks
from core import audit, changes, nodes
from core.models import Project
from worktrees.models import REVIEW_TOPIC, Worktree
from worktrees.options import SETUP_TIMEOUT_S

BRANCH_PREFIX = "commander/"

locks = KeyedLocks()  # by a worktree's name


def draft(project: Project, title: str, launch_id: uuid.UUID) -> Worktree:
    """A new worktree's unsaved row. It is named by the launch's id, so a preview shows the very folder."""
    mark = launch_id.hex[:8]
    start = nodes.local().git.branch_point(project.path)
    return Worktree(
        project=project,
        parent="" if start.parent == str(Worktree.home()) else start.parent,
        name=f"{_slug(project.name) or 'project'}-{mark}",
        branch=f"{BRANCH_PREFIX}{_slug(title) or 'agent'}-{mark}",
        subfolder=start.subfolder,
        base_commit=start.commit,
        base_branch=start.branch,
    )


def _slug(text: str) -> str:
    return slugify(text)[:40].strip("-_")


def check_out(*, actor: audit.Actor, worktree: Worktree, job: str) -> None:
    """Makes the folder, or puts it back. The row is saved first, so that no folder is ever unknown."""
    nodes.local().folders.require(worktree.project.path)
    worktree.is_set_up, worktree.removed_at = False, None
    worktree.save()
    changes.announce(REVIEW_TOPIC)
    nodes.local().git.add_worktree(worktree.place, worktree.last_commit or worktree.base_commit, job)
    audit.record(actor, "worktree.create", worktree, path=str(worktree.path))


def set_up(*, actor: audit.Actor, worktree: Worktree, job: str) -> None:
    if command := worktree.project.worktree_setup.strip():
        worktree.set_up_stamps = nodes.local().git.set_up_worktree(
            worktree.place, command, subfolder=worktree.subfolder, timeout_s=SETUP_TIMEOUT_S.get(), job=job
        )
    with transaction.atomic():
        worktree.is_set_up = True
        worktree.save(update_fields=["is_set_up", "set_up_stamps"])
        if command:
            audit.record(actor, "worktree.set_up", worktree)
        changes.announce(REVIEW_TOPIC)
