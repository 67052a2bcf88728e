"""Works out where a new worktree starts: its base, its branch and its first commit."""

import dataclasses
from pathlib import Path

from common import home
from common.errors import Conflict, Refusal
from node.git import bases, branch_names, fetches, jobs, pull_heads, repository
from node.git.data import Base, BranchPoint, ConfinedWork, Fetched, PullHead, Start, StartRequest
from node.git.repository import Repository, legible


def branch_point(project_path: str, branch: str, own_home: Path) -> BranchPoint:
    """What is known of a new worktree before any fetch. Refuses what no fetch could put right."""
    origin = repository.of_project(project_path)
    head = origin.require_commit()
    origin.require_scope_in(head)
    if branch:
        branch = branch_names.parse(origin, branch).branch
        branch_names.require_valid(origin, branch)
    return BranchPoint(
        legible(origin.branch()), legible(branch), origin.scope, str(home.worktree_folder(own_home))
    )


def commit_named(project_path: str, name: str) -> str:
    return repository.of_project(project_path).commit(name)


def settle(project_path: str, request: StartRequest, timeout_s: float, job: str) -> Start:
    """Fetches what the request names, and says where the worktree starts."""
    with jobs.step_of(job) as cancel:
        origin = dataclasses.replace(repository.of_project(project_path), cancel=cancel)
        asked = request.base if request.base != "HEAD" else ""
        named = branch_names.parse(origin, asked) if asked else Base(origin.branch())
        base = Base(named.branch if branch_names.is_valid(origin, named.branch) else "", named.remote)
        base = Base(base.branch, bases.remote_of(origin, base))
        own = branch_names.parse(origin, request.branch)
        if request.pull and branch_names.is_valid(origin, request.pull.branch):
            own = Base(request.pull.branch, request.pull.remote)
        fetched = fetches.branches(origin, [base, own], timeout_s)
        if asked and base.branch and base.remote and not fetched.problem:
            _fetch_tag(origin, base, timeout_s)
        start = _on_base(origin, base, asked, fetched, is_remotes=bool(named.remote))
        if request.pull:
            pull_heads.fetch(origin, request.pull, timeout_s)
            start = _on_pull_request(origin, start, request.pull)
        elif request.branch:
            start = _on_branch(origin, start, own)
        origin.require_not_cancelled()  # git's answers since a stop are empty
        origin.require_scope_in(start.commit)
        if fetched.problem:
            start = _noting(start, f"{fetched.problem} The worktree starts from what was already here.")
        is_from_fork = start.is_from_fork or _holds_any(origin, start.commit, request.fork_commits)
    return dataclasses.replace(start, is_from_fork=is_from_fork)


def _fetch_tag(origin: Repository, base: Base, timeout_s: float) -> None:
    """A name that is nothing here may be a tag of the remote's. If it is not, the base is refused later."""
    if not (bases.tips(origin, base).both or origin.commit(base.branch)):
        fetches.refs(origin, base.remote, [f"refs/tags/{base.branch}:refs/tags/{base.branch}"], timeout_s)


def _on_base(origin: Repository, base: Base, asked: str, fetched: Fetched, *, is_remotes: bool) -> Start:
    tips = bases.tips(origin, base)
    if not tips.both:
        commit = _commit_named(origin, asked, fetched) if asked else origin.require_commit()
        return Start(Base(""), commit, commit, fetched)
    commit = (is_remotes and tips.remote) or bases.tip(origin, base)
    start = Start(Base(legible(base.branch), legible(base.remote)), commit, commit, fetched)
    return _noting_divergence(origin, start, base)


def _commit_named(origin: Repository, name: str, fetched: Fetched) -> str:
    """A tag's or a commit's id. One that no branch or tag holds may be a fork's, which nobody confirmed."""
    commit = origin.commit(name)
    holders = ("--count=1", "--contains", commit, "refs/heads", "refs/remotes", "refs/tags")
    if commit and origin.answer("for-each-ref", *holders):
        return commit
    raise Conflict(
        f"The base {name} is no branch or tag of this project, nor a commit on one. "
        + (fetched.problem or "Check its name."),
        code="NO_BASE",
    )


def _on_branch(origin: Repository, start: Start, own: Base) -> Start:
    """The start on a named branch, which is new unless the repository or its remote has it."""
    if legible(own.branch) == start.base.branch:
        raise Refusal(
            f"{start.base.branch} is the base, so it cannot be the worktree's own branch too. "
            "Name another branch, or another base.",
            code="BAD_BRANCH",
        )
    branch_names.require_free(origin, own.branch)
    commit = bases.tip(origin, own)
    if not commit:
        return dataclasses.replace(start, branch=legible(own.branch))
    earlier = dataclasses.replace(start, notes=[])
    return _noting_divergence(origin, _continuing(origin, earlier, own.branch, commit), own)


def _on_pull_request(origin: Repository, start: Start, pull: PullHead) -> Start:
    """The start at a pull request's head: on its own branch if that is the repository's, and free."""
    start = dataclasses.replace(start, notes=[], is_from_fork=pull.is_from_fork)
    if pull.is_from_fork or not branch_names.is_valid(origin, pull.branch):
        return _continuing(origin, start, "", pull.commit)
    local = origin.commit(f"refs/heads/{pull.branch}")
    if pull.branch == start.base.branch:
        obstacle = "is the base"
    elif folder := branch_names.checkouts(origin).get(pull.branch):
        obstacle = f"is checked out in {legible(folder)}"
    elif local and not bases.is_ancestor(origin, local, pull.commit):
        obstacle = "has commits here that the pull request lacks"
    else:
        return _continuing(origin, start, pull.branch, pull.commit)
    note = f"The pull request's branch, {pull.branch}, {obstacle}, so this worktree has a branch of its own."
    return _noting(_continuing(origin, start, "", pull.commit), note)


def _continuing(origin: Repository, start: Start, branch: str, commit: str) -> Start:
    """The start at earlier work. A local branch that is behind it is brought forward."""
    local = origin.commit(f"refs/heads/{branch}") if branch else ""
    if local and local != commit:
        origin.git("branch", "--force", "--", branch, commit)
    tips = bases.tips(origin, start.base).both or [start.base_commit]
    return dataclasses.replace(
        start,
        commit=commit,
        base_commit=origin.answer("merge-base", commit, *tips) or commit,
        branch=legible(branch),
        is_adopted=bool(local),
    )


def _noting_divergence(origin: Repository, start: Start, base: Base) -> Start:
    tips = bases.tips(origin, base)
    if not tips.remote or tips.remote == start.commit or bases.is_ancestor(origin, tips.remote, start.commit):
        return start
    name, remote = legible(base.branch), legible(bases.remote_of(origin, base))
    return _noting(
        start,
        f"Your {name} has commits of its own, so the worktree starts from it, "
        f"without the newer ones of {remote}/{name}.",
    )


def _noting(start: Start, note: str) -> Start:
    return dataclasses.replace(start, notes=[*start.notes, note])


def _holds_any(origin: Repository, commit: str, fork_commits: dict[str, Base]) -> bool:
    """Whether a commit builds on a fork's work that has not been merged."""
    if not fork_commits:
        return False
    targets = {Base(origin.branch()), *fork_commits.values()}
    taken = [tip for target in targets for tip in bases.tips(origin, target).both]
    new = origin.git("rev-list", commit, "--not", "HEAD", *taken, "--").text.split()
    earlier = ("rev-list", "--ignore-missing", *fork_commits, "--not", "HEAD", *taken, "--remotes", "--")
    return not set(new).isdisjoint([*fork_commits, *origin.git(*earlier).text.split()])


def builds_on(project_path: str, commit: str, works: list[ConfinedWork]) -> bool:
    """Whether a commit holds any of that work, apart from what its base or the project's checkout has."""
    origin = repository.of_project(project_path)
    new = set(origin.git("rev-list", "--ignore-missing", commit, "--not", "HEAD", "--").text.split())
    if not new:
        return False
    taken = {base: bases.tips(origin, base).both for base in {work.base for work in works}}
    for work in works:
        own = origin.git(
            "rev-list", "--ignore-missing", *work.tips, "--not", *work.earlier, *taken[work.base], "--"
        )
        if not new.isdisjoint(own.text.split()):
            return True
    return False
