"""Runs the project's check on merged work, in a scratch checkout."""

import dataclasses
import uuid
from collections.abc import Set

from common.errors import Conflict
from core import nodes
from landing.models import Landing
from landing.queue.states import CheckFailed
from node.git.data import Cancelled, SetUp, WorktreePlace
from node.landing.data import Candidate
from review.checks import requests
from worktrees.options import SETUP_TIMEOUT_S
from worktrees.pooled import carrying


def require_pass(entry: Landing, candidate: Candidate) -> str:
    """Returns the check's output. A project with no check command passes."""
    node, worktree, job = entry.worktree.node, entry.worktree, entry.job.hex
    project = worktree.project
    if not project.check_command.strip():
        return ""
    if worktree.is_pooled:
        carrying.to_pool(worktree, [candidate.onto, candidate.result])
    node.landing.remove_scratch(worktree.repository, job)
    try:
        folder = node.landing.make_scratch(
            worktree.repository, job, candidate.onto, is_trusted=not worktree.is_from_fork
        )
        request = requests.request_for(worktree, job=job, folder=folder)
        if request.is_confined:
            _set_up_on_base(entry, folder)
        elif set_up := project.worktree_setup.strip():
            limit_s = request.timeout_s + SETUP_TIMEOUT_S.get()
            request = dataclasses.replace(request, set_up=set_up, timeout_s=limit_s)
        node.landing.move_scratch(
            worktree.repository, job, candidate.result, is_trusted=not request.is_confined
        )
        result = node.checks.run(request)
    finally:
        node.landing.remove_scratch(worktree.repository, job)
    if not result.passed:
        raise CheckFailed(result.summary, output=result.output)
    return result.output


def _set_up_on_base(entry: Landing, folder: str) -> None:
    """A sandbox has no network to install with, so the set-up runs outside it, before the work is there."""
    worktree = entry.worktree
    if not (command := worktree.project.worktree_setup.strip()):
        return
    try:
        worktree.node.git.set_up_worktree(
            WorktreePlace(worktree.repository, folder, "", is_trusted=not worktree.is_from_fork),
            SetUp(command, worktree.subfolder, SETUP_TIMEOUT_S.get(), worktree.variables),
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


def remove_leftovers(host_id: int | None, *, but: Set[str]) -> None:
    """Ends the checks that a killed server left running, and deletes their checkouts."""
    landing = nodes.of(host_id).landing
    for job in set(landing.scratch_jobs()) - but:
        try:
            entry = Landing.objects.filter(job=uuid.UUID(job)).select_related("worktree__project").first()
        except ValueError:
            continue  # it is not ours
        landing.remove_scratch(entry.worktree.repository if entry else "", job)
