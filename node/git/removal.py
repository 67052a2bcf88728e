"""Removes a worktree, and loses nothing that a person has not been shown."""

import contextlib
import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common.errors import Conflict
from node.git import ignored, left_branches, pull_heads, repository, wary, worktrees
from node.git.data import MAX_NAMED, Removed, WorktreePlace
from node.git.repository import Repository, legible

IN_MESSAGE = 10


@dataclass(frozen=True)
class AtRisk:
    """The work that exists only in a worktree."""

    ignored: list[str]  # a folder that git ignores as a whole is one entry
    uncommitted: list[str]
    unpushed: list[str]  # each commit's id and subject
    confirm: str  # changes when any of them does

    @property
    def lists(self) -> dict[str, list[str]]:
        return {"ignored": self.ignored, "uncommitted": self.uncommitted, "unpushed": self.unpushed}


def remove(worktree: WorktreePlace, set_up_stamps: str, confirm: str, landed: list[str]) -> Removed:
    """Removes a worktree. Its branch goes too, unless it has commits that exist nowhere else.

    The commits in `landed`, and those before them, are in the base, if under other ids.
    """
    removed = require_saved(worktree, set_up_stamps, confirm, landed)
    if removed.rescue_branch:
        worktrees.checkout(worktree).git("branch", "--no-track", removed.rescue_branch, removed.head)
    _delete(worktree, landed, has_repository=bool(removed.head))
    return removed


def require_saved(worktree: WorktreePlace, set_up_stamps: str, confirm: str, landed: list[str]) -> Removed:
    """Refuses as `remove` would, or says what it would do."""
    checkout, head = Repository(Path(worktree.path)), ""
    if worktrees.exists(worktree.path):
        with contextlib.suppress(Conflict):  # its repository is gone, or its link is to another
            checkout = worktrees.checkout(worktree)
            head = checkout.commit()
    risk = _at_risk(checkout, worktree, set_up_stamps, landed) if head else _loose_files(checkout.top)
    rescue_branch = _rescue_branch(checkout, worktree, head) if head and head not in landed else None
    if any(risk.lists.values()) and confirm != risk.confirm:
        raise _unconfirmed(risk, rescue_branch)
    return Removed(head, rescue_branch, {kind: names[:MAX_NAMED] for kind, names in risk.lists.items()})


def _only_here(
    checkout: Repository, branch: str, *tips: str, left: Sequence[str] = (), landed: Sequence[str] = ()
) -> list[str]:
    """The commits that only these have: the branch, and those that the worktree has `left`."""
    tips += tuple(f"refs/heads/{name}" for name in left)
    own = [f"--exclude={name}" for name in (branch, *left)]
    elsewhere = ("--not", *landed, "--remotes", f"--glob={pull_heads.KEPT}", *own, "--branches")
    log = checkout.git("log", "-z", "--no-show-signature", "--format=%h %s", *tips, *elsewhere, "--")
    return [legible(line) for line in log.fields]


def _rescue_branch(checkout: Repository, worktree: WorktreePlace, head: str) -> str | None:
    """The name for a new branch, if HEAD has commits that no branch or remote would keep."""
    if checkout.git("rev-list", "--max-count=1", head, "--not", "--branches", "--remotes", "--").text:
        return f"{worktree.branch}-detached-{head[:8]}"
    return None


def _at_risk(checkout: Repository, worktree: WorktreePlace, set_up_stamps: str, landed: list[str]) -> AtRisk:
    tips = filter(None, ["HEAD", checkout.commit(f"refs/heads/{worktree.branch}")])
    paths = checkout.uncommitted() + ignored.hidden_edits(checkout)
    paths += _in_submodules(checkout)  # with these, since the branch that is kept does not keep them
    from_set_up = json.loads(set_up_stamps)
    made_here = {
        name: stamp for name, stamp in ignored.stamps(checkout).items() if from_set_up.get(name) != stamp
    }
    unpushed = _only_here(checkout, worktree.branch, *tips, left=left_branches.names(checkout), landed=landed)
    return _named(checkout.top, made_here, paths, unpushed)


def _in_submodules(checkout: Repository, prefix: str = "") -> Iterator[str]:
    """The submodules' edits and unpushed commits, which exist only in this worktree's own clone of each."""
    for path in checkout.submodules():
        inner = wary.nested(checkout.top / path)
        yield from (f"{prefix}{path}/{name}" for name in inner.uncommitted())
        for commit in _only_here(inner, "*", "HEAD", "--branches"):
            yield f"{prefix}{path} (its commit {commit})"
        yield from _in_submodules(inner, f"{prefix}{path}/")


def _loose_files(folder: Path) -> AtRisk:
    """Every file, since without the repository nothing says which are saved."""
    return _named(folder, {}, sorted(path.name for path in folder.glob("*") if path.name != ".git"), [])


def _named(folder: Path, ignored_stamps: dict[str, str], paths: list[str], commits: list[str]) -> AtRisk:
    state = [commits, ignored_stamps, [(path, ignored.deep_stamp(folder / path)) for path in paths]]
    mark = hashlib.sha256(json.dumps(state).encode()).hexdigest()[:16]
    # Single files near the top come first: a .env matters more than the caches in every folder.
    names = sorted(ignored_stamps, key=lambda name: (name.count("/"), name))
    return AtRisk([legible(name) for name in names], [legible(path) for path in paths], commits, mark)


def _unconfirmed(risk: AtRisk, rescue_branch: str | None) -> Conflict:
    kinds = {
        "the ignored files": risk.ignored,
        "uncommitted changes to": risk.uncommitted,
        "the unpushed commits": risk.unpushed,
    }
    named = " and ".join(f"{kind} {_some(names)}" for kind, names in kinds.items() if names)
    details: dict[str, Any] = {kind: names[:MAX_NAMED] for kind, names in risk.lists.items()}
    details |= {f"{kind}_count": len(names) for kind, names in risk.lists.items()}
    return Conflict(
        f"This worktree has {named}. Save what you need, or repeat this with ?confirm={risk.confirm}.",
        code="UNSAVED_WORK",
        rescue_branch=rescue_branch,
        confirm=risk.confirm,
        **details,
    )


def _some(names: list[str]) -> str:
    rest = f" and {len(names) - IN_MESSAGE} more" if len(names) > IN_MESSAGE else ""
    return ", ".join(names[:IN_MESSAGE]) + rest


def _delete(worktree: WorktreePlace, landed: list[str], *, has_repository: bool) -> None:
    try:
        origin = repository.of_project(worktree.project_path)
    except Conflict:
        origin = None
    with worktrees.project_locks[worktree.project_path]:
        if origin:
            # --force is for ignored files and submodules. A worktree that someone has locked still stays.
            outcome = origin.attempt("worktree", "remove", "--force", worktree.path)
            if has_repository and b"locked" in outcome.errors:
                raise repository.failure("git worktree remove", outcome, repository.TIMEOUT_S)
        if Path(worktree.path).exists():
            _remove_folder(worktree.path)
        made = worktree.left_branch if worktree.keeps_branch else worktree.branch
        if origin and made:
            delete_if_spent(origin, made, landed)


def delete_if_spent(origin: Repository, branch: str, landed: list[str]) -> None:
    """Deletes a branch, unless it has commits that exist nowhere else."""
    tip = origin.commit(f"refs/heads/{branch}")
    if tip and not _only_here(origin, branch, tip, landed=landed):
        origin.attempt("branch", "--delete", "--force", branch)


def _remove_folder(path: str) -> None:
    try:
        shutil.rmtree(path)
    except OSError as error:
        raise Conflict(f"{path} could not be removed: {error}. Delete it by hand, then try again.") from error
