"""A run's worktree: making it, reading where its work stands, and committing that."""

import contextlib
import dataclasses
from dataclasses import dataclass

from common.errors import Conflict
from core import audit, changes
from core.models import Host
from node.git.data import Cancelled, CommitRequest
from review import publishing, work
from sessions_app.launch import pool_hosts
from sessions_app.models import Session
from workflows import records
from workflows.models import WORKFLOWS_TOPIC, WorkflowRun
from worktrees import drafts, ports
from worktrees import services as worktrees
from worktrees.models import Worktree


@dataclass(frozen=True)
class Standing:
    """A worktree's last commit, and what differs from it. The check's leftovers are no part of the work."""

    head: str
    changed: list[str]
    new: list[str]  # those of `changed` that the commit does not have


def of(run: WorkflowRun) -> Worktree:
    if run.worktree is None:
        raise Conflict("The run has no worktree.", code="NO_WORKTREE")
    return run.worktree


def is_ready(run: WorkflowRun) -> bool:
    worktree = run.worktree
    return worktree is not None and worktree.is_set_up and not worktree.removed_at and worktree.exists


def prepare(run: WorkflowRun) -> None:
    """Makes the worktree, or puts it back. After a crash it takes up the one begun, and its set-up."""
    wish, job = run.options.wish, run.job.hex
    worktree = run.worktree or drafts.draft(run.project, run.title, run.job, wish)
    with worktrees.locks[worktree.name]:
        if worktree.pk is None:
            _settle(run, worktree, wish)
        try:
            with _host_for(run, worktree):
                worktrees.check_out(actor=run.actor, worktree=worktree, job=job)
        finally:
            if worktree.pk:
                WorkflowRun.objects.filter(pk=run.pk).update(worktree=worktree)
                changes.announce(WORKFLOWS_TOPIC)
        ports.assign(worktree)
        worktrees.set_up(actor=run.actor, worktree=worktree, job=job)


def jobs_under_way() -> list[str]:
    runs = WorkflowRun.objects.filter(state__in=WorkflowRun.UNDER_WAY)
    return [job.hex for job in runs.values_list("job", flat=True)]


def _settle(run: WorkflowRun, worktree: Worktree, wish: drafts.Wish) -> None:
    """A fork's code needs no confirmation in a pool, since it runs nowhere else."""
    try:
        drafts.settle(worktree, wish, run.job.hex)
    except Conflict as refusal:
        if refusal.code != "FORK_UNCONFIRMED" or not worktree.is_pooled:
            raise
        drafts.settle(worktree, dataclasses.replace(wish, confirm=refusal.details["confirm"]), run.job.hex)


def _host_for(run: WorkflowRun, worktree: Worktree) -> contextlib.AbstractContextManager[None]:
    def check_in(host: Host) -> None:
        if not records.under_way(run).exists():
            raise Cancelled("The run was cancelled.")

    if worktree.pool_host is None or worktree.lives_in_pool:
        return contextlib.nullcontext()
    return pool_hosts.providing(run.actor, worktree.pool_host, check_in)


def standing(run: WorkflowRun) -> Standing:
    worktree = of(run)
    checkout = worktree.node.git.describe(work.of_worktree(worktree))
    leftovers = set(run.leftovers)
    files = [
        file
        for file in checkout.uncommitted
        if not file.warning and not (file.status == "added" and file.path in leftovers)
    ]
    new = [file.path for file in files if file.status == "added"]
    return Standing(checkout.head, [file.path for file in files], new)


def commit(run: WorkflowRun, *, actor: audit.Actor, session: Session | None, message: str) -> Standing:
    """Commits all that has changed. It runs none of the code that a sandboxed agent or a fork has written."""
    request = CommitRequest(message, left_out=run.leftovers)
    try:
        publishing.commit_worktree(actor=actor, worktree=of(run), session=session, request=request)
    except Conflict as refusal:
        if refusal.code != "NOTHING_TO_COMMIT":
            raise
    return standing(run)


def merge_base(run: WorkflowRun) -> str:
    worktree = of(run)
    return worktree.node.git.start_commit(work.of_worktree(worktree))


def restore(run: WorkflowRun, commit: str) -> None:
    """Throws away all that has changed since a commit."""
    worktree = of(run)
    worktree.node.git.restore(work.of_worktree(worktree), commit)
