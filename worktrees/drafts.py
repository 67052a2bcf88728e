"""Turns what a launch asks for into a worktree's row."""

import uuid
from dataclasses import dataclass

from django.utils.text import slugify

from common.errors import Conflict, NotFound, Refusal
from core import nodes
from core.models import POOL_VOLUME, Host, Pool, Project
from node.git.data import StartRequest
from worktrees import confined_work, fetching, pull_requests
from worktrees.models import Worktree
from worktrees.options import FETCH_TIMEOUT_S

BRANCH_PREFIX = "commander/"
MARK_LENGTH = 8


@dataclass(frozen=True)
class Wish:
    """Where a launch wants its worktree to start. With nothing, it is a new branch from the project's."""

    base: str = ""
    branch: str = ""
    pull_request: int | None = None
    confirm: str = ""  # the commit of a fork's pull request that a person has read
    pool_id: int | None = None

    def __bool__(self) -> bool:
        return bool(self.base or self.branch or self.pull_request or self.pool_id)

    def is_met_by(self, worktree: Worktree) -> bool:
        if self.pool_id and self.pool_id != (worktree.pool_host and worktree.pool_host.pool_id):
            return False
        if self.pull_request not in (None, worktree.pull_request_number):
            return False
        if self.pull_request and self.confirm not in ("", worktree.start_commit):
            return False
        if self.branch not in ("", worktree.branch, f"{worktree.base_remote}/{worktree.branch}"):
            return False
        if self.base in ("", worktree.base_branch, f"{worktree.base_remote}/{worktree.base_branch}"):
            return True
        if worktree.base_branch:
            return False
        return (
            nodes.of(worktree.project.host_id).git.commit_named(worktree.project.path, self.base)
            == worktree.base_commit
        )


def draft(project: Project, title: str, launch_id: uuid.UUID, wish: Wish) -> Worktree:
    """A new worktree's unsaved row, or the one that an earlier try of this launch left. It does not fetch.

    The row is named by the launch's id, so a preview shows the very folder.
    """
    if wish.pull_request and wish.branch:
        raise Refusal("A pull request brings its own branch. Leave branch or pull_request out.")
    pool_host = _host_in(wish.pool_id) if wish.pool_id else None
    point = nodes.of(project.host_id).git.branch_point(project.path, wish.branch)
    while True:
        mark = launch_id.hex[:MARK_LENGTH]
        name = f"{_slug(project.name) or 'project'}-{mark}"
        earlier = Worktree.objects.filter(name=name).first()
        if earlier is None:
            break
        if earlier.project == project and _was_made_for(earlier, wish, point.usual_base):
            return earlier
        launch_id = uuid.uuid5(launch_id, "another start")
    subject = f"pr-{wish.pull_request}" if wish.pull_request else _slug(title) or "agent"
    parent = f"{POOL_VOLUME}/worktrees" if pool_host else point.parent
    return Worktree(
        project=project,
        pool_host=pool_host,
        parent="" if parent == str(Worktree.home()) and not pool_host else parent,
        name=name,
        branch=point.branch or f"{BRANCH_PREFIX}{subject}-{mark}",
        subfolder=point.subfolder,
    )


def _host_in(pool_id: int) -> Host:
    """The unsaved row of a host that the pool has not made yet."""
    if pool := Pool.objects.filter(pk=pool_id).first():
        return Host(pool=pool, phase=Host.Phase.GONE)
    raise NotFound(f"There is no pool {pool_id}.")


def _was_made_for(worktree: Worktree, wish: Wish, usual_base: str) -> bool:
    """Whether a worktree meets a wish, and has the defaults wherever that is silent."""
    if worktree.is_pooled != bool(wish.pool_id):
        return False
    if wish.pull_request:
        return wish.is_met_by(worktree)
    has_branch = bool(wish.branch) or worktree.branch.endswith(worktree.name[-MARK_LENGTH:])
    has_base = bool(wish.base) or worktree.base_branch == usual_base
    return has_branch and has_base and not worktree.pull_request_number and wish.is_met_by(worktree)


def _slug(text: str) -> str:
    return slugify(text)[:40].strip("-_")


def settle(worktree: Worktree, wish: Wish, job: str) -> list[str]:
    """Fetches, and fills in where a drafted worktree starts. Returns what the launch should say of that."""
    project, base, pull = worktree.project, wish.base, None
    if wish.pull_request:
        found = pull_requests.look_up(project, wish.pull_request)
        if found.base and base not in ("", found.base):
            raise Conflict(f"Pull request {wish.pull_request} has the base {found.base}. Leave base out.")
        pull_requests.require_confirmed(found, wish.confirm)
        pull = found.head
        base = f"{pull.remote}/{found.base}" if found.base else base
    forks = project.worktrees.filter(is_from_fork=True).exclude(pull_request_number=None)
    request = StartRequest(base, wish.branch, pull, {fork.start_commit: fork.base for fork in forks})
    start = nodes.of(project.host_id).git.settle_start(project.path, request, FETCH_TIMEOUT_S.get(), job)
    fetching.report(project, start.fetched)
    worktree.base_branch, worktree.base_remote = start.base.branch, start.base.remote
    worktree.base_commit, worktree.start_commit = start.base_commit, start.commit
    worktree.branch, worktree.adopted_branch = start.branch or worktree.branch, start.is_adopted
    worktree.pull_request_number, worktree.is_from_fork = wish.pull_request, start.is_from_fork
    worktree.had_sandbox = confined_work.is_start_of(worktree)
    return start.notes
