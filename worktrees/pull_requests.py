"""Looks up the pull request that a worktree is to start from."""

from dataclasses import dataclass

from common.errors import Conflict
from core import nodes
from core.models import Project
from forges import projects
from node.git.data import PullHead
from worktrees.options import FETCH_TIMEOUT_S


@dataclass(frozen=True)
class FoundPullRequest:
    """A pull request's head. Only a forge integration tells the rest."""

    head: PullHead
    base: str = ""
    title: str = ""
    author: str = ""
    url: str = ""
    state: str = ""


def look_up(project: Project, number: int) -> FoundPullRequest:
    forge = projects.of_project(project)
    if forge is None:
        return FoundPullRequest(
            nodes.of(project.host_id).git.find_pull_head(project.path, number, FETCH_TIMEOUT_S.get())
        )
    pull = forge.pull_request(number)
    branch = "" if pull.is_from_fork else pull.head_branch
    head = PullHead(number, forge.remote, pull.ref, pull.head_commit, branch, pull.is_from_fork)
    return FoundPullRequest(head, pull.base_branch, pull.title, pull.author, pull.url, pull.state)


def require_confirmed(found: FoundPullRequest, confirm: str) -> None:
    """Refuses a fork's pull request unless `confirm` is the whole id of its present head."""
    head = found.head
    if not head.is_from_fork or confirm == head.commit:
        return
    state = "is not at the commit that you confirmed" if confirm else "comes from a fork"
    raise Conflict(
        f"Pull request {head.number} {state}. Its hooks, settings and set-up would run here unasked, "
        f"so read commit {head.commit} first, and then confirm that commit.",
        code="FORK_UNCONFIRMED",
        confirm=head.commit,
        url=found.url or None,
    )
