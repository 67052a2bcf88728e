"""Fetches branches from a project's remotes. It moves no local branch, and asks nobody for a password."""

import dataclasses
import os
import re
import time
from collections import defaultdict

from claude_code.transcript.masking import mask_all
from common.locks import KeyedLocks
from common.processes import CutShort, Outcome
from node.git import bases, repository
from node.git.data import Base, BaseTip, Fetched
from node.git.repository import Repository, legible

# git has no terminal here, but these would open a window.
NO_PROMPTS = {"SSH_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
# --refmap= sets the configured refspecs aside. A mirror's would overwrite local branches.
FLAGS = (
    *("--quiet", "--refmap=", "--prune", "--no-prune-tags", "--no-tags"),
    *("--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"),
)
MAX_REASON = 300
# A remote that has the branch fix/login can no longer have the branch fix.
IN_THE_WAY = re.compile(r"'(refs/remotes/\S+)' exists; cannot create")

_locks = KeyedLocks()  # by repository
_timed_out_at: dict[tuple[str, str], float] = {}  # by repository and remote


def fetch(project_path: str, wanted: list[Base], timeout_s: float) -> Fetched:
    """Brings the remote-tracking branches of these bases up to date."""
    return branches(repository.of_project(project_path), wanted, timeout_s)


def fresh_tip(project_path: str, base: Base, timeout_s: float) -> BaseTip:
    """A base's tip after a fetch, or as it was last known if that fails."""
    origin = repository.of_project(project_path)
    fetched = branches(origin, [base], timeout_s)
    return BaseTip(bases.tip(origin, base), fetched.problem)


def branches(origin: Repository, wanted: list[Base], timeout_s: float) -> Fetched:
    by_remote = defaultdict(set)
    for base in wanted:
        if base.branch and (remote := bases.remote_of(origin, base)):
            by_remote[remote].add(base.branch)
    if not by_remote:
        return Fetched()
    before, problems = _remote_tips(origin), []
    for remote, names in by_remote.items():
        # A pattern may match nothing, where a plain name that the remote lacks would fail the whole fetch.
        refspecs = [f"+refs/heads/{name}*:refs/remotes/{remote}/{name}*" for name in sorted(names)]
        problems.append(refs(origin, remote, refspecs, timeout_s))
    return Fetched(" ".join(filter(None, problems)), has_moved=_remote_tips(origin) != before)


def refs(origin: Repository, remote: str, refspecs: list[str], timeout_s: float) -> str:
    """Runs one fetch, after any other in this repository. Returns why it failed, or nothing."""
    asked_at = time.monotonic()
    shared = str(origin.shared_folder())
    unattended = dataclasses.replace(origin, variables={**origin.variables, **NO_PROMPTS})
    too_slow = f"Fetching from {legible(remote)} took more than {timeout_s:g} s."
    with _locks[shared]:
        origin.require_not_cancelled()
        if _timed_out_at.get((shared, remote), 0) > asked_at:
            return too_slow  # or each of those who waited would wait as long again
        command = ("fetch", *FLAGS, "--", remote, *refspecs)
        outcome = unattended.attempt(*command, timeout_s=timeout_s)
        for stale in IN_THE_WAY.findall(os.fsdecode(outcome.errors)):
            origin.attempt("update-ref", "--no-deref", "-d", stale)
        if b"cannot lock ref" in outcome.errors:  # that, or an agent's own git fetched at the same moment
            outcome = unattended.attempt(*command, timeout_s=timeout_s)
        if outcome.cut_short is CutShort.TIME:
            _timed_out_at[shared, remote] = time.monotonic()
            return too_slow
    origin.require_not_cancelled()
    return f"Fetching from {legible(remote)} failed: {reason(outcome)}." if outcome.failed else ""


def reason(outcome: Outcome) -> str:
    """The first line of git's complaint, with no secret."""
    lines = mask_all(outcome.tail).splitlines()
    first = next((line for line in lines if not line.lower().startswith(("warning", "hint", "cloning"))), "")
    return (
        first.removeprefix("fatal: ").removeprefix("error: ")[:MAX_REASON].rstrip(". ")
        or "git gave no reason"
    )


def _remote_tips(origin: Repository) -> str:
    return origin.answer("for-each-ref", "refs/remotes")
