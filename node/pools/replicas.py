"""The repository on a pool's host. It has the worktree's branch, its base and their tags, and no files."""

import os
from pathlib import Path

from common.files import writing
from node.git import branch_names, repository
from node.git.data import WorktreePlace
from node.git.repository import Repository
from node.pools.data import Outline

SENT = "refs/commander/sent/"  # where each local branch was when it came from the project
UNBORN = "never-checked-out"
NO_PUSH = "push-from-Commander-and-not-from-the-pool://"  # git names it, as a transport that it lacks


def make(path: str, outline: Outline) -> None:
    """Makes the empty repository, unless it is there. Claude Code would not take a bare one as trusted."""
    git = _init(Path(path), outline)
    for key, value in outline.settings.items():
        git.git("config", "--", key, value)


def _init(folder: Path, outline: Outline, *flags: str) -> Repository:
    git = Repository(folder)
    with writing():
        folder.mkdir(parents=True, exist_ok=True)
        git.git(
            "init",
            "--quiet",
            *flags,
            f"--object-format={outline.object_format}",
            f"--initial-branch={UNBORN}",
        )
        if outline.shallow and not (shallow := git.own_file("shallow")).exists():
            shallow.write_text("".join(f"{commit}\n" for commit in outline.shallow))
    return git


def follow(place: WorktreePlace, outline: Outline) -> None:
    """Moves refs to where the project has them. Their objects have arrived. A checked-out branch stays."""
    git = Repository(Path(place.project_path))
    in_use = {f"refs/heads/{name}" for name in branch_names.checkouts(git)}
    refs = {ref: commit for ref, commit in outline.refs.items() if ref not in in_use}
    sent = {SENT + ref: commit for ref, commit in refs.items() if ref.startswith("refs/heads/")}
    _set_refs(git, refs | sent, pruning="refs/remotes")
    for remote, address in outline.remotes.items():
        _stand_in(git, remote, address, outline)
        theirs = f"refs/remotes/{remote}/{place.branch}"
        if theirs in refs and not git.answer("config", "--get", f"branch.{place.branch}.merge"):
            git.attempt("branch", f"--set-upstream-to={theirs}", "--", place.branch)


def _stand_in(git: Repository, remote: str, address: str, outline: Outline) -> None:
    """Lets `git fetch` and `git pull` work, on what the project last fetched."""
    folder, prefix = git.top.with_name("remotes") / f"{remote}.git", f"refs/remotes/{remote}/"
    stand_in = _init(folder, outline, "--bare")
    with writing():
        (folder / "objects/info/alternates").write_text(f"{git.own_file('objects')}\n")
    theirs = {
        ref.removeprefix(prefix): commit for ref, commit in outline.refs.items() if ref.startswith(prefix)
    }
    _set_refs(
        stand_in, {f"refs/heads/{name}": commit for name, commit in theirs.items()}, pruning="refs/heads"
    )
    url = f"{address}.git" if address else str(folder)  # the link to a pull request is made from it
    if git.answer("config", "--get", f"remote.{remote}.url") != url:
        git.git("config", f"url.{folder}.insteadOf", url)
        git.git("config", f"remote.{remote}.pushurl", NO_PUSH)
        git.git("config", f"remote.{remote}.fetch", f"+refs/heads/*:{prefix}*")
        git.git("config", f"remote.{remote}.url", url)


def _set_refs(git: Repository, refs: dict[str, str], *, pruning: str) -> None:
    listed = git.git("for-each-ref", "--format=%(refname)", pruning).text.split("\n")
    orders = [f"delete {ref}\n" for ref in listed if ref and ref not in refs]
    orders += [f"update {ref} {commit}\n" for ref, commit in refs.items()]
    git.git("update-ref", "--no-deref", "--stdin", stdin=os.fsencode("".join(orders)))


def work_in(place: WorktreePlace) -> list[str]:
    """The last commit of all work that the project may lack: in any worktree, branch or stash."""
    if not os.path.isdir(place.project_path):
        return []
    git = repository.of_project(place.project_path)
    heads = [
        line.removeprefix("HEAD ")
        for line in git.git("worktree", "list", "--porcelain", "-z").fields
        if line.startswith("HEAD ") and line.strip("HEAD 0")
    ]
    branches = git.git("for-each-ref", "--format=%(objectname)", "refs/heads").text.split()
    stashes = git.answer("reflog", "show", "--no-show-signature", "--format=%H", "refs/stash", "--").split()
    sent = git.git("for-each-ref", "--format=%(objectname)", SENT, "refs/remotes").text.split()
    tips = [commit for commit in dict.fromkeys([*heads, *branches, *stashes]) if commit not in sent]
    return git.git("merge-base", "--independent", *tips).text.split() if tips else []
