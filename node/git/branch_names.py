"""Reads the names that people give for branches, and lists the ones that a repository has."""

from common.errors import Conflict, Refusal
from node.git import bases, repository
from node.git.data import Base, Branch, Branches
from node.git.repository import Repository, legible

MAX_LISTED = 500


def parse(origin: Repository, name: str) -> Base:
    """A branch, with its remote if the name is like `origin/main` and no local branch has it."""
    name = name.removeprefix("refs/heads/")
    if "/" in name and not origin.commit(f"refs/heads/{name}"):
        short = name.removeprefix("refs/remotes/")
        for remote in bases.remotes(origin):
            if short.startswith(f"{remote}/"):
                return Base(short.removeprefix(f"{remote}/"), remote)
    return Base(name)


def is_valid(origin: Repository, name: str) -> bool:
    if name in ("", "HEAD", "@") or name.startswith(("-", "refs/")):
        return False
    return not origin.attempt("check-ref-format", f"refs/heads/{name}").failed


def require_valid(origin: Repository, name: str) -> None:
    if not is_valid(origin, name):
        raise Refusal(
            f"git takes no branch named {name!r}. Use letters, digits, dashes and slashes, as in fix/login.",
            code="BAD_BRANCH",
        )


def checkouts(origin: Repository) -> dict[str, str]:
    """The folder in which each branch is checked out."""
    found, folder = {}, ""
    for line in origin.git("worktree", "list", "--porcelain").text.split("\n"):
        if line.startswith("worktree "):
            folder = line.removeprefix("worktree ")
        elif line.startswith("branch refs/heads/"):
            found[line.removeprefix("branch refs/heads/")] = folder
    return found


def require_free(origin: Repository, branch: str) -> None:
    if folder := checkouts(origin).get(branch):
        raise Conflict(
            f"The branch {legible(branch)} is checked out in {legible(folder)}, and git allows that in one "
            "place only. Switch that folder to another branch, or give this one as the base.",
            code="BRANCH_IN_USE",
        )


def of_project(project_path: str) -> Branches:
    """The local branches and the fetched ones, the latest first."""
    origin = repository.of_project(project_path)
    origin.require_scope_in(origin.require_commit())
    current = origin.branch()
    usual = f"refs/remotes/{bases.remote_of(origin, Base(current))}/"
    listing = ("--sort=-committerdate", f"--count={MAX_LISTED}", "--format=%(refname)")
    refs = origin.git("for-each-ref", *listing, "refs/heads", "refs/remotes").text.split("\n")
    names = dict.fromkeys(
        ref.removeprefix("refs/heads/").removeprefix(usual).removeprefix("refs/remotes/")
        for ref in refs
        if ref and not ref.endswith("/HEAD")
    )
    taken = checkouts(origin)
    return Branches(legible(current), [Branch(legible(name), name in taken) for name in names])
