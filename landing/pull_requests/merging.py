"""The last step of a landing for a worktree that has a pull request: its forge merges it."""

import contextlib

from common.errors import Conflict, Refusal
from core import audit
from forges.errors import NotYet
from landing.models import PullRequest
from landing.pull_requests import lookup, opening, reading
from review import authors
from worktrees.models import Worktree

__all__ = ["BaseMoved", "NotYet", "is_through_forge", "look_for_one", "merge", "merged_as"]

CHECKS_WAIT_S = 20
SHORT_WAIT_S = 2


class BaseMoved(Conflict):
    """The base is no longer the commit that the check ran on."""

    code = "BASE_MOVED"


def look_for_one(worktree: Worktree) -> None:
    """Finds a pull request that was opened outside Commander, so that a landing does not go around it."""
    if not is_through_forge(worktree):
        with contextlib.suppress(Refusal):  # a forge that is down does not stop a plain push
            opening.refresh(worktree)


def is_through_forge(worktree: Worktree) -> bool:
    """Whether the worktree had an open pull request when the forge was last asked."""
    pull = lookup.of(worktree)
    return pull is not None and pull.state == PullRequest.State.OPEN


def merged_as(worktree: Worktree, commit: str) -> str:
    """Asks the forge for the base's commit that merged `commit`. Nothing if it has not merged that one."""
    return _merge_commit(reading.read(worktree), commit) if lookup.of(worktree) else ""


def _merge_commit(pull: PullRequest, commit: str) -> str:
    is_ours = pull.head_commit == commit and reading.is_for_base(pull, pull.worktree)
    return pull.merge_commit if is_ours else ""


def merge(
    *, actor: audit.Actor, worktree: Worktree, commit: str, base_commit: str, method: str, message: str
) -> str:
    """Has the forge merge exactly `commit` onto `base_commit`, and returns the base's new commit.

    Calling it again merges nothing twice. After a `NotYet`, the merge may have happened.
    """
    with lookup.locks[worktree.pk]:
        pull = reading.read(worktree)
        if merged := _merge_commit(pull, commit):
            return merged
        _require_open(pull, worktree)
        if pull.head_commit != commit:
            opening.push(actor=actor, worktree=worktree, commit=commit)
            pull = reading.read(worktree)
            if pull.head_commit != commit:
                raise NotYet(f"{pull.forge} has not noticed the push yet.", wait_s=SHORT_WAIT_S)
        _require_no_objection(pull)
        forge = lookup.forge_of(pull, authors.acting(actor, worktree))
        if forge.tip(pull.base_branch) != base_commit:
            raise BaseMoved(f"{pull.base_branch} has moved since the check.")
        title, _, body = message.strip().partition("\n")
        forge.merge(pull.number, commit=commit, method=method, title=title, body=body.strip())
        audit.record(actor, "pull_request.merge", worktree, number=pull.number, commit=commit, method=method)
        if merged := merged_as(worktree, commit):
            return merged
        raise NotYet(f"{pull.forge} has not confirmed the merge yet.", wait_s=SHORT_WAIT_S)


def _require_open(pull: PullRequest, worktree: Worktree) -> None:
    if pull.state == PullRequest.State.MERGED:
        problem = "has been merged without this commit. Open another."
    elif pull.state == PullRequest.State.CLOSED:
        problem = "has been closed. Reopen it, or land again without it."
    elif pull.is_draft:
        problem = f"is a draft. Mark it as ready on {pull.forge}."
    elif not reading.is_for_base(pull, worktree):
        problem = f"is for {pull.base_branch}, but this worktree lands on {worktree.base_branch}."
    else:
        return
    raise Conflict(f"Pull request #{pull.number} {problem}", code="PULL_REQUEST_NOT_READY")


def _require_no_objection(pull: PullRequest) -> None:
    """Holds for an unprotected branch too, and for a token that may override the protection."""
    if failed := sum(check["state"] == "failed" for check in pull.checks):
        checks = "A check has" if failed == 1 else f"{failed} checks have"
        raise Conflict(f"{checks} failed on pull request #{pull.number}.", code="FORGE_CHECK_FAILED")
    if pull.review_state == "changes_requested":
        raise Conflict(
            f"A reviewer has asked for changes to pull request #{pull.number}, and not approved it since.",
            code="CHANGES_REQUESTED",
        )
    if pull.checks_state == "running":
        raise NotYet(f"The checks of pull request #{pull.number} are still running.", wait_s=CHECKS_WAIT_S)
