"""Makes a worktree's folder ready for work. Each step returns what the launch should say of it."""

import json
from collections.abc import Callable
from dataclasses import replace

from django.db import transaction

from common.errors import Conflict, Refusal
from common.locks import KeyedLocks
from core import audit, changes, nodes
from node.git.data import SetUp
from worktrees import confined_work
from worktrees.models import REVIEW_TOPIC, Worktree
from worktrees.options import SETUP_TIMEOUT_S
from worktrees.pooled import exchange

FORK_NOTE = "This worktree holds a fork's work, so it has no copy of the project's ignored files."
SANDBOXED_NOTE = (
    "The set-up command was left out, since it would run a sandboxed agent's commits outside the sandbox. "
    "Read them, then run it in the Shell tab."
)

locks = KeyedLocks()  # by a worktree's name


def check_out(
    *,
    actor: audit.Actor,
    worktree: Worktree,
    job: str,
    is_wary: bool = False,
    on_created: Callable[[], None] | None = None,
) -> list[str]:
    """Makes the folder, or puts it back. The row is saved first, so that no folder is ever unknown.

    With `is_wary`, none of git's hooks runs. `on_created` is called in the transaction of a new row.
    """
    nodes.of(worktree.project.host_id).folders.require(worktree.project.path)
    is_new, was_there = worktree.pk is None, worktree.exists
    worktree.is_set_up, worktree.removed_at = False, None
    with transaction.atomic():
        worktree.save(update_fields=None if is_new else ["is_set_up", "removed_at"])
        if is_new and on_created:
            on_created()
    changes.announce(REVIEW_TOPIC)
    commit = worktree.last_commit or worktree.start_commit or worktree.base_commit
    try:
        if worktree.is_pooled:
            commit = exchange.fill(worktree, commit)
        place = replace(worktree.place, had_sandbox=True) if is_wary else worktree.place
        notes = worktree.node.git.add_worktree(place, commit, job)
    except Refusal:
        if is_new and not worktree.exists:
            worktree.delete()
            changes.announce(REVIEW_TOPIC)
        raise
    if not was_there:
        details = {"path": str(worktree.path), "commit": commit, "from_fork": worktree.is_from_fork}
        audit.record(actor, "worktree.create", worktree, **details)
    return notes


def set_up(*, actor: audit.Actor, worktree: Worktree, job: str, objection: str = "") -> list[str]:
    """Brings in submodules and ignored files. With no `objection`, it runs the project's set-up command."""
    git = worktree.node.git
    furnished = git.furnish_worktree(worktree.place, job)
    worktree.set_up_stamps = json.dumps(json.loads(worktree.set_up_stamps) | json.loads(furnished.stamps))
    worktree.save(update_fields=["set_up_stamps"])
    notes = [FORK_NOTE, *furnished.notes] if worktree.is_from_fork else list(furnished.notes)
    command = worktree.project.worktree_setup.strip()
    if command and (objection or _has_sandboxed_commits(worktree)):
        command, notes = "", [*notes, objection or SANDBOXED_NOTE]
    try:
        if command:
            notes += _run(worktree, command, job)
        with transaction.atomic():
            worktree.is_set_up = True
            worktree.save(update_fields=["is_set_up", "set_up_stamps"])
            if command:
                audit.record(actor, "worktree.set_up", worktree)
            changes.announce(REVIEW_TOPIC)
    finally:
        if command:  # the next launch may have the same job
            worktree.node.steps.forget(job)
    return notes + git.worktree_gaps(worktree.place)


def _has_sandboxed_commits(worktree: Worktree) -> bool:
    """Whether it starts from a sandboxed agent's commits, or is being put back with some of its own."""
    if not worktree.had_sandbox:
        return False
    tip = nodes.of(worktree.project.host_id).git.commit_named(
        worktree.project.path, f"refs/heads/{worktree.branch}"
    )
    return tip != worktree.start_commit or confined_work.is_start_of(worktree)


def _run(worktree: Worktree, command: str, job: str) -> list[str]:
    timeout_s = SETUP_TIMEOUT_S.get()
    order = SetUp(command, worktree.subfolder, timeout_s, worktree.variables, worktree.set_up_stamps)
    try:
        worktree.set_up_stamps = worktree.node.git.set_up_worktree(worktree.place, order, job)
    except Conflict as refusal:
        if not (worktree.is_from_fork and refusal.code == "SETUP_FAILED"):
            raise
        # A command that copies from the project could never pass here.
        last_line = refusal.details["output"].rpartition("\n")[2][:300]
        return [f"The set-up command failed. A fork's PROJECT_DIR is an empty folder. {last_line}"]
    return []
