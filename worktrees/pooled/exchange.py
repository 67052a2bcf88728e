"""Keeps a pool's repository and its project's in step: bases go there, and the work comes home."""

import dataclasses

from common.errors import Conflict
from common.locks import KeyedLocks
from core import nodes
from core.models import POOL_REPOSITORY
from node.conflicts.data import Reading
from node.git.data import ForgeLogin, Pushed, Workspace
from node.pools.data import Outline, PooledWorktree, require_ids
from worktrees.models import Worktree
from worktrees.pooled import carrying

MAX_COUNT = 1_000_000

_locks = KeyedLocks()  # by a worktree's name
_sent: dict[str, Outline] = {}  # what each has been told since the server started


def at_home(worktree: Worktree) -> PooledWorktree:
    first_branch = worktree.first_branch or worktree.branch
    return PooledWorktree(worktree.project.path, worktree.name, first_branch, worktree.adopted_branch)


def fill(worktree: Worktree, commit: str) -> str:
    """Makes the pool's repository, and returns the commit to check out: `commit`, or later work."""
    project, pools = worktree.project, nodes.of(worktree.project.host_id).pools
    with _locks[worktree.name]:
        commit = pools.start(at_home(worktree), worktree.branch, commit)
        outline = pools.outline(project.path, worktree.base, worktree.branch, tags_of=commit)
        worktree.node.pools.make_repository(POOL_REPOSITORY, outline)
        carrying.to_pool(worktree, [commit, *outline.refs.values()])
        worktree.node.pools.follow(worktree.place, outline)
        _sent.pop(worktree.name, None)
    return commit


def send_base(worktree: Worktree) -> None:
    """Tells a worktree's pool, if it has one, where the base and the remote's copy of the branch are."""
    if not worktree.lives_in_pool:
        return
    with _locks[worktree.name]:
        project = worktree.project
        outline = nodes.of(project.host_id).pools.outline(project.path, worktree.base, worktree.branch)
        if outline != _sent.get(worktree.name):
            carrying.to_pool(worktree, outline.refs.values())
            worktree.node.pools.follow(worktree.place, outline)
            _sent[worktree.name] = outline


def bring_head(worktree: Worktree, commit: str, branch: str) -> None:
    """Brings a worktree's last commit from its pool, if it has one, into the project's repository."""
    if worktree.lives_in_pool:
        with _locks[worktree.name]:
            carrying.home(worktree, [commit])
            known = at_home(worktree)
            pools = nodes.of(worktree.project.host_id).pools
            pools.note_head(known, commit, is_on_branch=branch == known.branch)


def read(worktree: Worktree, own_commit: str) -> Reading:
    """Reads the worktree, and brings home what comparing it there needs."""
    with _locks[worktree.name]:
        reading = worktree.node.pools.read(worktree.place, own_commit)
        require_ids(reading.head, reading.tree, reading.snapshot)
        bring_head(worktree, reading.head, worktree.branch)
        carrying.home(worktree, [reading.own_commit] if reading.own_commit != own_commit else [])
        carrying.home(worktree, [reading.snapshot], is_reading=True)
    return dataclasses.replace(reading, uncommitted=min(max(reading.uncommitted, 0), MAX_COUNT))


def push(
    worktree: Worktree, work: Workspace, head: str, bases: list[str], login: ForgeLogin | None
) -> Pushed:
    """Pushes the pool's branch from the project's host. `head` is the commit that was shown, if any."""
    with _locks[worktree.name]:
        now = worktree.node.git.proposal(work, worktree.base)
        if not now.branch:
            raise Conflict(
                "HEAD is on no branch. Make one with `git switch -c`, then push.", code="NO_BRANCH"
            )
        bring_head(worktree, now.head, now.branch)
        pushed = nodes.of(worktree.project.host_id).pools.push(
            at_home(worktree), now.branch, head, bases, login
        )
        send_base(worktree)
    return pushed
