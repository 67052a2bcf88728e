"""Reads what a throwaway checkout needs from the project's own repository."""

import contextlib
import os
from pathlib import Path

from common.errors import Conflict, TooLarge
from node.checkouts.data import MAX_HIDDEN_BYTES, HiddenFile, Source
from node.checks import scripts
from node.git import furnishing, repository
from node.git.repository import legible

FILE_MODE, EXECUTABLE_MODE = "100644", "100755"


def pin(project_path: str, name: str) -> str:
    """The id of a commit. One that no branch or tag holds may be a fork's, or be pruned."""
    origin = repository.of_project(project_path)
    commit = origin.commit(name)
    holders = ("--count=1", "--contains", commit, "refs/heads", "refs/remotes", "refs/tags")
    if commit and origin.answer("for-each-ref", *holders):
        return commit
    raise Conflict(
        f"{name[:64]} is no commit on a branch or tag of {project_path}. Check it, or fetch it there.",
        code="NO_COMMIT",
    )


def describe(project_path: str, commit: str) -> Source:
    origin, shallow = repository.of_project(project_path), []
    origin.require_scope_in(pin(project_path, commit))
    with contextlib.suppress(FileNotFoundError):
        shallow = origin.own_file("shallow").read_text().split()
    return Source(origin.scope, origin.git("rev-parse", "--show-object-format").text, shallow)


def changed_files(project_path: str, old: str, new: str, *, with_deleted: bool = False) -> list[str]:
    """The files that `new` has added or changed. Empty if either commit is gone."""
    kinds = "--diff-filter=AMD" if with_deleted else "--diff-filter=AM"
    listing = ("diff-tree", "-r", "-z", "--name-only", kinds, "--end-of-options", old, new)
    return [legible(path) for path in repository.of_project(project_path).attempt(*listing).fields]


def check_scripts(project_path: str, commit: str, command: str) -> list[str]:
    """The plain files of a commit that say what a check command does."""
    origin = repository.of_project(project_path)
    if not (paths := sorted(scripts.run_by(origin, origin.scope, command, commit))):
        return []
    listing = ("--literal-pathspecs", "ls-tree", "-z", "--full-tree", "--end-of-options", commit)
    entries = (entry.split("\t", 1) for entry in origin.attempt(*listing, *paths).fields)
    return [legible(path) for facts, path in entries if facts.startswith((FILE_MODE, EXECUTABLE_MODE))]


def read_files(project_path: str, commit: str, paths: list[str]) -> list[HiddenFile]:
    origin, room = repository.of_project(project_path), MAX_HIDDEN_BYTES
    listing = ("--literal-pathspecs", "ls-tree", "-r", "-l", "-z", "--full-tree", pin(project_path, commit))
    entries = (entry.split("\t", 1) for entry in origin.git(*listing, "--", *paths).fields)
    found = {path: facts.split() for facts, path in entries}
    files = []
    for path in paths:
        if path not in found or found[path][0] not in (FILE_MODE, EXECUTABLE_MODE):
            raise Conflict(f"The commit {commit[:8]} has no plain file {path}.", code="NO_FILE")
        mode, _, blob, size = found[path]
        room -= int(size)
        if room < 0:
            raise TooLarge(f"A case's hidden files may take {MAX_HIDDEN_BYTES >> 20} MB. Leave some out.")
        files.append(HiddenFile(path, origin.git("cat-file", "blob", blob).output, mode == EXECUTABLE_MODE))
    return files


def checkouts_of(project_path: str) -> list[Path]:
    """The repository's git folder, and all of its working folders."""
    origin = repository.of_project(project_path)
    lines = origin.git("worktree", "list", "--porcelain", "-z").fields
    linked = [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]
    return [folder.resolve() for folder in (origin.top, origin.shared_folder(), *linked)]


def dependencies(project_path: str) -> list[str]:
    """The usual ignored entries of the project. A tracked one would show later work."""
    origin = repository.of_project(project_path)
    usual = {str(Path(level, name)) for level in ("", origin.scope) for name in furnishing.OFTEN_NEEDED}
    present = sorted(name for name in usual if os.path.exists(origin.top / name))
    return [str(origin.top / name) for name in sorted(furnishing.ignored_among(origin, present))]
