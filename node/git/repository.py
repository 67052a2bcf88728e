"""One checkout of a repository, and the running of git in it."""

import json
import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from claude_code.launching.routing import without_routing
from claude_code.transcript.masking import mask_all
from common import processes
from common.errors import Conflict
from common.processes import CutShort, Outcome
from node.git.data import Cancelled
from node.shell import login_shell

TIMEOUT_S = 60
SLOW_TIMEOUT_S = 600  # whatever runs the repository's hooks, or uses the network

POINTER_MODE = "160000"  # git's mode for a link to another repository's commit
REDIRECTIONS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}
# Reading never takes a lock that an agent's own git would trip over, and nothing asks for a password.
UNATTENDED = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LANGUAGE": "en"}
# For commits that are only merged, and never kept on a branch.
NOBODY = {
    **dict.fromkeys(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"], "Commander"),
    **dict.fromkeys(["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"], "commander@localhost"),
}
SETTINGS = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "color.ui=false")
# To find edits in one, git would run the filters that its own configuration names, which an agent can write.
STAY_OUT_OF_SUBMODULES = "--ignore-submodules=dirty"


class GitFailed(Conflict):
    code = "GIT_FAILED"


def environment() -> dict[str, str]:
    """The user's own environment, with their identity and SSH agent."""
    variables = without_routing(login_shell.login().variables)
    return {name: value for name, value in variables.items() if name not in REDIRECTIONS}


def legible(name: str) -> str:
    """A file's or a branch's name as text. It may be any bytes."""
    return os.fsencode(name).decode(errors="backslashreplace")


def listing(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


@dataclass(frozen=True)
class Repository:
    """A checkout that git can be run in."""

    top: Path
    scope: str = ""  # the folder within it that matters, or all of it
    variables: Mapping[str, str] = field(default_factory=dict)
    cancel: threading.Event | None = None

    def attempt(self, *arguments: str, stdin: bytes = b"", timeout_s: float = TIMEOUT_S) -> Outcome:
        try:
            return processes.run(
                ["git", *SETTINGS, *arguments],
                cwd=self.top,
                env={**environment(), **UNATTENDED, **self.variables},
                stdin=stdin,
                timeout_s=timeout_s,
                cancel=self.cancel,
            )
        except OSError as error:
            raise Conflict(
                f"git cannot be run: {error}. Install it, and put it on your login shell's PATH.",
                code="NO_GIT",
            ) from error

    def git(self, *arguments: str, stdin: bytes = b"", timeout_s: float = TIMEOUT_S) -> Outcome:
        outcome = self.attempt(*arguments, stdin=stdin, timeout_s=timeout_s)
        if outcome.failed:
            verb = next(word for word in arguments if not word.startswith("-") and "=" not in word)
            raise failure(f"git {verb}", outcome, timeout_s)
        return outcome

    def answer(self, *arguments: str) -> str:
        """What git prints, or nothing if it fails."""
        outcome = self.attempt(*arguments)
        return "" if outcome.code else outcome.text

    def commit(self, name: str = "HEAD") -> str:
        return self.answer("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def tree(self, commit: str) -> str:
        return self.git("rev-parse", "--verify", f"{commit}^{{tree}}").text

    def stand_in(self, tree: str, parents: Iterable[str], date: str = "") -> str:
        """A commit that tells `merge-tree` what to merge, and from where. A `date` makes it repeatable."""
        dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], date) if date else {}
        links = [word for parent in dict.fromkeys(parents) for word in ("-p", parent)]
        nobody = replace(self, variables={**self.variables, **NOBODY, **dates})
        return nobody.git("commit-tree", "--no-gpg-sign", "-m", "Stand-in", *links, tree).text

    def branch(self) -> str:
        """The current branch, or nothing on a detached HEAD."""
        return self.answer("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")

    def own_file(self, name: str) -> Path:
        return self.top / self.git("rev-parse", "--git-path", name).text

    def writing_to(self, store: Path, also_read: Iterable[Path] = ()) -> "Repository":
        """The same checkout, whose new objects go to `store` and not to the repository."""
        folders = [self.own_file("objects"), *also_read]
        alternates = ":".join(json.dumps(str(folder), ensure_ascii=False) for folder in folders)
        variables = {"GIT_OBJECT_DIRECTORY": str(store), "GIT_ALTERNATE_OBJECT_DIRECTORIES": alternates}
        return replace(self, variables={**self.variables, **variables})

    def shared_folder(self) -> Path:
        """The git folder that all of the repository's checkouts share."""
        return (self.top / self.git("rev-parse", "--git-common-dir").text).resolve()

    @property
    def pathspec(self) -> list[str]:
        return ["--", f":(literal){self.scope}"] if self.scope else ["--"]

    def uncommitted(self) -> list[str]:
        """Every path that `git status` reports, apart from edits inside a submodule."""
        arguments = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", STAY_OUT_OF_SUBMODULES)
        entries = self.git("status", *arguments, *self.pathspec).fields
        return list(dict.fromkeys(entry[3:].removesuffix("/") for entry in entries))

    def untracked(self) -> list[str]:
        """The files that git neither tracks nor ignores. A repository among them ends in a slash."""
        return self.git("ls-files", "--others", "--exclude-standard", "-z", *self.pathspec).fields

    def empty_tree(self) -> str:
        return self.git("hash-object", "-t", "tree", "--stdin").text

    def submodules(self) -> list[str]:
        """The paths of the submodules that are checked out."""
        return [path for path in self.submodule_paths() if (self.top / path / ".git").exists()]

    def submodule_paths(self) -> list[str]:
        entries = self.attempt("ls-files", "--stage", "-z").fields
        return [entry.partition("\t")[2] for entry in entries if entry.startswith(f"{POINTER_MODE} ")]

    def require_not_cancelled(self) -> None:
        if self.cancel and self.cancel.is_set():
            raise Cancelled("The launch was stopped.")

    def require_scope_in(self, commit: str) -> None:
        if self.scope and not self.answer("ls-tree", commit, *self.pathspec):
            raise Conflict(
                f"Nothing in {self.top / self.scope} is committed to the repository in {self.top} at "
                f"{commit[:8]}, so a worktree would be empty. Commit it first, or launch without a worktree.",
                code="NO_COMMIT",
            )

    def require_commit(self) -> str:
        if head := self.commit():
            return head
        raise Conflict(
            f"The repository in {self.top} has no commit yet, so there is nothing to compare with or to "
            "branch from. Make a first commit.",
            code="NO_COMMIT",
        )


def failure(what: str, outcome: Outcome, timeout_s: float) -> Conflict:
    if outcome.cut_short is CutShort.CANCELLED:
        return Cancelled(f"{what} was stopped.")
    how: dict[CutShort | None, str] = {
        CutShort.TIME: f"took more than {timeout_s:g} s, and was stopped",
        CutShort.SIZE: "printed too much",
    }
    return GitFailed(f"{what} {how.get(outcome.cut_short, 'failed')}.", output=mask_all(outcome.tail))


def of_project(folder: str) -> Repository:
    """A project's repository. It may be a bare one, as at the top of a `.bare` layout."""
    try:
        return around(folder)
    except Conflict as refusal:
        bare = Repository(Path(folder))
        if refusal.code == "NOT_A_REPOSITORY" and bare.answer("rev-parse", "--is-bare-repository") == "true":
            return bare
        raise


def around(folder: str) -> Repository:
    """The checkout that holds a folder, with that folder as its scope."""
    if not os.path.isdir(folder):
        raise Conflict(f"The folder {folder} no longer exists.", code="NO_FOLDER")
    outcome = Repository(Path(folder)).attempt("rev-parse", "--show-toplevel")
    if outcome.code:
        is_plain = b"not a git repository (or any" in outcome.errors
        advice = "Run `git init` and commit there." if is_plain else f"git said: {mask_all(outcome.tail)}"
        raise Conflict(f"{folder} is not in a git repository. {advice}", code="NOT_A_REPOSITORY")
    scope = os.path.relpath(os.path.realpath(folder), outcome.text)
    return Repository(Path(outcome.text), "" if scope == "." else scope)
