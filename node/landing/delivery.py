"""Says what a worktree would land, and puts a checked commit on the base, which only moves forward."""

import contextlib
import dataclasses
from dataclasses import dataclass
from pathlib import Path

import psutil

from common.errors import Conflict
from node.git import bases, checkouts, fetches, landed, repository, wary
from node.git.data import MAX_NAMED, Base, Landed, Workspace
from node.git.logins import Pusher
from node.git.repository import POINTER_MODE, SLOW_TIMEOUT_S, Repository, failure, legible
from node.landing.data import BaseMoved, Candidate, LandingOffer, PushRefused

# A hook can be a file of the checkout, and so the agent's code.
NO_HOOKS = ("-c", "core.hooksPath=/dev/null")
PUSH_VARIABLE = "COMMANDER_LANDING"  # names the job, in every process of its push
PUSH_GRACE_S = 3
UNDER_WAY = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


@dataclass(frozen=True)
class Destination:
    """The branch that a landing moves."""

    remote: str  # empty if the branch is only here
    tip: str
    local_tip: str


def destination(origin: Repository, base: Base) -> Destination:
    tips = bases.tips(origin, base)
    if not tips.both:
        raise Conflict(
            f"The base {base.branch} no longer exists. Put it back, or push the work as a branch.",
            code="NO_BASE",
        )
    remote = bases.remote_of(origin, base) if tips.remote else ""
    return Destination(remote, tips.remote or tips.local, tips.local)


def tip(project_path: str, base: Base) -> str:
    """The commit that work lands on: the remote's tip as it was last fetched, or else the local one."""
    return destination(repository.of_project(project_path), base).tip


def offer(work: Workspace, base: Base, known: Landed) -> LandingOffer:
    """What would land now."""
    checkout = checkouts.of(work)
    if any(checkout.own_file(name).exists() for name in UNDER_WAY):
        raise Conflict(
            "A rebase or a merge is under way in the worktree. Have it finished, then land.", code="MERGING"
        )
    head, target = checkout.require_commit(), destination(checkout, base)
    _require_pushed_submodules(checkout, target.tip, head)
    earlier = landed.earlier_part(checkout, target.tip, head, known)
    subjects = ("--no-commit-header", "--format=%B%x00", "--no-merges", "--reverse")
    messages = checkout.git("rev-list", *subjects, head, "--not", target.tip, *earlier, "--").fields
    uncommitted = checkout.uncommitted()
    return LandingOffer(
        commit=head,
        remote=legible(target.remote) or None,
        messages=[legible(message.strip()) for message in messages[:MAX_NAMED]],
        commit_count=len(messages),
        uncommitted=[legible(path) for path in uncommitted[:MAX_NAMED]],
        uncommitted_count=len(uncommitted),
    )


def _require_pushed_submodules(checkout: Repository, tip: str, head: str) -> None:
    """Refuses a pointer to a commit that only this worktree has, since nobody could check the base out."""
    fork = checkout.answer("merge-base", tip, head) or tip
    fields = checkout.git(
        "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", fork, head
    ).fields
    for change, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, commit, _ = change.split()
        if mode != POINTER_MODE or not (checkout.top / path / ".git").exists():
            continue
        inner = wary.nested(checkout.top / path)
        if inner.answer("rev-list", "--max-count=1", commit, "--not", "--remotes", "--tags", "--"):
            raise Conflict(
                f"The submodule {legible(path)} is at {commit[:7]}, which its remote lacks. "
                "Push that commit, then land.",
                code="SUBMODULE_UNPUSHED",
            )


def publish(
    project_path: str, base: Base, candidate: Candidate, *, job: str, busy: list[str], pusher: Pusher
) -> None:
    """Moves the base to the candidate. `busy` are the folders in which an agent is in a turn."""
    origin = repository.of_project(project_path)
    origin = dataclasses.replace(origin, variables={**fetches.NO_PROMPTS, PUSH_VARIABLE: job})
    target = destination(origin, base)
    if target.tip != candidate.onto:
        raise BaseMoved(f"{base.branch} has moved.")
    refspec = f"{candidate.result}:refs/heads/{base.branch}"
    if target.remote:
        # From the project's checkout, so that the pre-push hook is the user's own.
        flags = ("--no-follow-tags", "--recurse-submodules=no")
        with pusher.towards(origin, target.remote) as sending:
            outcome = sending.attempt("push", *flags, "--", target.remote, refspec, timeout_s=SLOW_TIMEOUT_S)
        if outcome.failed:
            failed = failure(f"The push to {legible(target.remote)}", outcome, SLOW_TIMEOUT_S)
            raise PushRefused(str(failed), **failed.details)
    elif holders := _checkouts_of(origin, base.branch):
        _move_with_checkout(origin, holders, base, candidate.result, busy)
    else:
        # Unlike update-ref, this refuses a branch that somebody is rebasing or bisecting.
        alone = ("--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
        origin.git("fetch", "--quiet", "--no-prune", *alone, ".", refspec)


def end_push(job: str) -> None:
    """Ends a push that has outlived its server. It may finish first, and is never killed with a lock held."""
    running = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(PUSH_VARIABLE) == job:
                running.append(process)
    _, running = psutil.wait_procs(running, timeout=PUSH_GRACE_S)
    for process in running:
        with contextlib.suppress(psutil.Error):
            process.terminate()
    psutil.wait_procs(running, timeout=PUSH_GRACE_S)


def _checkouts_of(origin: Repository, branch: str) -> list[Path]:
    found, folder = [], ""
    for line in origin.git("worktree", "list", "--porcelain", "-z").fields:
        if line.startswith("worktree "):
            folder = line.removeprefix("worktree ")
        elif line == f"branch refs/heads/{branch}":
            found.append(Path(folder))
    return found


def _move_with_checkout(
    origin: Repository, holders: list[Path], base: Base, result: str, busy: list[str]
) -> None:
    """Fast-forwards a branch that is checked out, together with its files, if nobody is at work there."""

    def refusal(problem: str, advice: str, **details: str) -> Conflict:
        where = f"{base.branch} is checked out in {legible(str(holders[0]))}"
        return Conflict(f"{where}, {problem}. {advice}, then land again.", code="CHECKED_OUT", **details)

    if holders[1:] or not holders[0].is_dir():
        raise refusal("and elsewhere too, or that folder is gone", "See `git worktree list`")
    checkout = dataclasses.replace(origin, top=holders[0], scope="")
    if any(Path(folder).resolve().is_relative_to(checkout.top) for folder in busy):
        raise refusal("where an agent is working", "Wait for its turn to end")
    if checkout.git("status", "--porcelain", "--untracked-files=no", "--ignore-submodules").output:
        raise refusal("which has uncommitted changes", "Commit or stash them")
    if checkout.branch() != base.branch:
        raise BaseMoved(f"{base.branch} is no longer checked out.")
    flags = ("--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
    outcome = checkout.attempt(*NO_HOOKS, "merge", *flags, result, timeout_s=SLOW_TIMEOUT_S)
    if outcome.failed:
        details = failure("git merge", outcome, SLOW_TIMEOUT_S).details
        raise refusal("where git would not bring the files up to date", "Clear the way", **details)


def commits_made(project_path: str, base: Base, candidate: Candidate, method: str) -> list[str] | None:
    """The commits that the candidate has added to the base, oldest first. None if it is not on the base."""
    origin = repository.of_project(project_path)
    if not any(bases.is_ancestor(origin, candidate.result, tip) for tip in bases.tips(origin, base).both):
        return None
    # A forge may have merged onto a newer tip than the one that was checked.
    before = candidate.onto if method == "rebase" else f"{candidate.result}^"
    return origin.git(
        "rev-list", "--reverse", "--topo-order", candidate.result, f"^{before}", "--"
    ).text.split()
