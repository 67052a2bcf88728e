"""Runs the project's check on merged work, in a scratch checkout."""

import dataclasses
import hashlib
import uuid

from common.errors import Conflict
from core import nodes
from landing.models import Landing
from landing.queue.states import CheckFailed
from node.checks.data import CheckResult
from node.git.data import Cancelled, SetUp, WorktreePlace
from node.landing.data import Candidate
from node.wire.data import HostUnreachable
from review.checks import requests, running
from worktrees.options import SETUP_TIMEOUT_S
from worktrees.pooled import carrying


def require_pass(entry: Landing, candidate: Candidate) -> str:
    """Returns the check's output. A project with no check command passes.

    The set-up and the check outlive a lost link and the server. A call for the same merge takes them up.
    """
    node, worktree, job = entry.worktree.node, entry.worktree, entry.job.hex
    if not worktree.project.check_command.strip():
        return ""
    if worktree.is_pooled:
        carrying.to_pool(worktree, [candidate.onto, candidate.result])
    try:
        result = _run(entry, candidate)
    except BaseException as error:
        if not isinstance(error, HostUnreachable):
            node.landing.remove_scratch(worktree.repository, job)
        raise
    node.landing.remove_scratch(worktree.repository, job)
    running.report(worktree, entry.created_at, passed=result.passed)
    if not result.passed:
        raise CheckFailed(result.summary, output=result.output)
    return result.output


def _run(entry: Landing, candidate: Candidate) -> CheckResult:
    node, worktree, job = entry.worktree.node, entry.worktree, entry.job.hex
    set_up = worktree.project.worktree_setup.strip()
    request = requests.request_for(worktree, job=job, folder=node.landing.scratch_folder(job))
    # Not `candidate.result`, since the same merge gives another commit each time.
    decisive = (candidate.onto, worktree.landed, set_up, request.command, request.is_confined)
    mark = hashlib.sha256(repr(decisive).encode()).hexdigest()[:16]
    request, set_up_step = dataclasses.replace(request, step=f"check-{mark}"), f"set-up-{mark}"
    if set_up and not request.is_confined:
        limit_s = request.timeout_s + SETUP_TIMEOUT_S.get()
        request = dataclasses.replace(request, set_up=set_up, timeout_s=limit_s)
    begun = node.steps.last(job)
    if begun not in (set_up_step, request.step):
        node.steps.forget(job)
        node.landing.remove_scratch(worktree.repository, job)
        node.landing.make_scratch(
            worktree.repository, job, candidate.onto, is_trusted=not worktree.is_from_fork
        )
    if begun != request.step:
        if request.is_confined:
            _set_up_on_base(entry, request.folder, set_up_step)
        node.landing.move_scratch(
            worktree.repository, job, candidate.result, is_trusted=not request.is_confined
        )
    return node.checks.run(request)


def _set_up_on_base(entry: Landing, folder: str, step: str) -> None:
    """A sandbox has no network to install with, so the set-up runs outside it, before the work is there."""
    worktree = entry.worktree
    if not (command := worktree.project.worktree_setup.strip()):
        return
    try:
        worktree.node.git.set_up_worktree(
            WorktreePlace(worktree.repository, folder, "", is_trusted=not worktree.is_from_fork),
            SetUp(command, worktree.subfolder, SETUP_TIMEOUT_S.get(), worktree.variables, step=step),
            entry.job.hex,
        )
    except Cancelled:
        raise
    except Conflict as refusal:
        if worktree.is_from_fork:
            return  # it may copy from the project, whose folder a fork is not given
        raise Conflict(
            f"The project's set-up command failed on {worktree.base_branch} itself. Fix it, then land again.",
            **refusal.details,
        ) from refusal


def active_jobs() -> set[str]:
    return {job.hex for job in Landing.objects.filter(state__in=Landing.ACTIVE).values_list("job", flat=True)}


def remove_leftovers(host_id: int | None) -> None:
    """Ends the checks that nobody waits for, and deletes their checkouts."""
    landing = nodes.of(host_id).landing
    for job in set(landing.scratch_jobs()) - active_jobs():
        try:
            entry = Landing.objects.filter(job=uuid.UUID(job)).select_related("worktree__project").first()
        except ValueError:
            continue  # it is not ours
        landing.remove_scratch(entry.worktree.repository if entry else "", job)
