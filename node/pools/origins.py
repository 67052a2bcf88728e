"""The project's side of a pool's worktree. It has refs and no folder, so no file of the agent's runs."""

import contextlib

from common.errors import Conflict
from node.git import bases, branch_names, forges, pushing, removal, repository, worktrees
from node.git.data import Base, Pushed
from node.git.logins import Pusher
from node.git.repository import Repository, legible
from node.pools.data import Outline, PooledWorktree, require_ids

HEADS = "refs/commander/pools/"  # each worktree's HEAD as it was last brought here, with a log
IDENTITY = ("user.name", "user.email")
MAX_TAGS = 1000


def outline(project_path: str, base: Base, branch: str, tags_of: str = "") -> Outline:
    """Where the base is, and the remote's copy of the branch. With `tags_of`, also that commit's tags."""
    origin = repository.of_project(project_path)
    pushed_to = pushing.remote_of(origin, branch)
    remotes = [name for name in dict.fromkeys([bases.remote_of(origin, base), pushed_to]) if name]
    names = {f"refs/remotes/{remote}/{name}" for remote in remotes for name in (base.branch, branch)}
    names.add(f"refs/heads/{base.branch}")
    refs = {ref: commit for ref, commit in _refs(origin, "--", *names).items() if ref in names}
    if tags_of:
        refs |= _refs(
            origin, f"--merged={tags_of}", "--sort=-creatordate", f"--count={MAX_TAGS}", "refs/tags"
        )
    addresses = {found.name: found.address for found in reversed(forges.remotes(str(origin.top)))}
    settings = {key: origin.answer("config", "--get", key) for key in IDENTITY}
    settings["remote.pushDefault"] = pushed_to
    shallow = []
    with contextlib.suppress(FileNotFoundError):
        shallow = origin.own_file("shallow").read_text().split()
    return Outline(
        object_format=origin.git("rev-parse", "--show-object-format").text,
        shallow=shallow,
        refs=refs,
        remotes={remote: addresses.get(remote, "") for remote in remotes},
        settings={key: value for key, value in settings.items() if value},
    )


def _refs(origin: Repository, *which: str) -> dict[str, str]:
    lines = origin.git("for-each-ref", "--format=%(refname) %(objectname)", *which).text.split("\n")
    return dict(line.split(" ") for line in lines if line)


def start(worktree: PooledWorktree, branch: str, commit: str) -> str:
    """The commit to check out: the last one that came from the pool, else the branch's, else `commit`."""
    origin = repository.of_project(worktree.project_path)
    branch_names.require_free(origin, branch)
    names = (HEADS + worktree.name, f"refs/heads/{branch}", commit)
    return next(filter(None, map(origin.commit, names)), "") or origin.require_commit()


def note_head(worktree: PooledWorktree, commit: str, *, is_on_branch: bool) -> None:
    """Keeps a commit that has arrived. The branch follows, unless somebody has moved it or checked it out."""
    require_ids(commit)
    origin, own = repository.of_project(worktree.project_path), HEADS + worktree.name
    with worktrees.project_locks[worktree.project_path]:
        origin.git("update-ref", "--create-reflog", own, commit)
        ref = f"refs/heads/{worktree.branch}"
        if not is_on_branch or (tip := origin.commit(ref)) == commit:
            return
        is_ours = not tip or tip in pushing.earlier_tips(origin, own)
        if is_ours and worktree.branch not in branch_names.checkouts(origin):
            origin.attempt("update-ref", "-m", "brought from a pool", ref, commit, tip)


def push(worktree: PooledWorktree, branch: str, head: str, shared: list[str], pusher: Pusher) -> Pushed:
    """Pushes the commit that was last noted. The pool names `branch`, so that must not be a shared one."""
    origin = repository.of_project(worktree.project_path)
    remote = pushing.require_remote(origin, worktree.branch)
    is_shared = legible(branch) in (*shared, *pushing.USUAL_TRUNKS, pushing.default_branch(origin, remote))
    if is_shared or "\0" in branch or not branch_names.is_valid(origin, branch):
        raise Conflict(
            f"The worktree is on {legible(branch)}, to which a pool does not push. "
            "Land the work, or have it moved to a branch of its own.",
            code="SHARED_BRANCH",
        )
    return pushing.push_ref(origin, remote, HEADS + worktree.name, branch, head, shared, pusher)


def let_go(worktree: PooledWorktree, work: list[str], landed: list[str]) -> list[str]:
    """Gives a branch to each commit of `work` that has none, and returns those. A spent branch goes."""
    require_ids(*work, *landed)
    origin, own, made = repository.of_project(worktree.project_path), HEADS + worktree.name, []
    with worktrees.project_locks[worktree.project_path]:
        elsewhere = ("--not", *landed, "--branches", "--remotes", "--")
        for commit in filter(None, [*work, origin.commit(own)]):
            if origin.git("rev-list", "--ignore-missing", "--max-count=1", commit, *elsewhere).text:
                made.append(f"{worktree.branch}-rescued-{commit[:8]}")
                origin.git("branch", "--no-track", "--", made[-1], commit)
        if not worktree.keeps_branch:
            removal.delete_if_spent(origin, worktree.branch, [*filter(origin.commit, landed)])
        origin.git("update-ref", "-d", own)
    return made
