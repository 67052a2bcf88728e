"""Finds and fetches the head of a pull request, which forges publish as a ref."""

import dataclasses

from common.errors import Conflict, NotFound
from node.git import bases, fetches, repository
from node.git.data import Base, PullHead
from node.git.repository import Repository, legible

PUBLISHED = ("refs/pull/{}/head", "refs/merge-requests/{}/head")
KEPT = "refs/commander/pulls"  # outside refs/remotes, so that no base or branch can name one


def find(project_path: str, number: int, timeout_s: float) -> PullHead:
    """What git alone can tell. A head that is no branch of the remote counts as a fork's."""
    origin = repository.of_project(project_path)
    if not (remote := bases.remote_of(origin, Base(origin.branch()))):
        raise Conflict("The repository has no remote, so it has no pull requests.", code="NO_REMOTE")
    candidates = [ref.format(number) for ref in PUBLISHED]
    unattended = dataclasses.replace(origin, variables=fetches.NO_PROMPTS)
    outcome = unattended.attempt("ls-remote", "--", remote, "refs/heads/*", *candidates, timeout_s=timeout_s)
    if outcome.failed:
        why = f"It took more than {timeout_s:g} s" if outcome.cut_short else fetches.reason(outcome)
        raise Conflict(f"{legible(remote)} could not be asked for the pull request. {why}.", code="NO_FETCH")
    commits = {ref: commit for commit, _, ref in (line.partition("\t") for line in outcome.text.split("\n"))}
    ref = next((ref for ref in candidates if ref in commits), None)
    if ref is None:
        raise NotFound(f"{legible(remote)} has no pull request {number}.", code="NO_PULL_REQUEST")
    branches = [
        name.removeprefix("refs/heads/")
        for name, commit in commits.items()
        if commit == commits[ref] and name.startswith("refs/heads/")
    ]
    branch = legible(branches[0]) if len(branches) == 1 else ""
    return PullHead(number, remote, ref, commits[ref], branch, is_from_fork=not branches)


def fetch(origin: Repository, pull: PullHead, timeout_s: float) -> None:
    """Fetches the head, and refuses if it is no longer the commit that was looked up."""
    kept = f"{KEPT}/{pull.number}"
    if problem := fetches.refs(origin, pull.remote, [f"+{pull.ref}:{kept}"], timeout_s):
        raise Conflict(f"Pull request {pull.number} could not be fetched. {problem}", code="NO_FETCH")
    if origin.commit(kept) != pull.commit:
        raise Conflict(
            f"Pull request {pull.number} has just changed, so nothing was checked out. Launch again.",
            code="CHANGED",
        )
