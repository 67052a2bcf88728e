"""Reads which branch folders are on. It starts no git, since the wall asks about every agent's at once."""

import os
from pathlib import Path

from node.git.repository import Repository, legible

MAX_BYTES = 4096
LINK = "gitdir: "  # begins the `.git` file of a linked worktree or a submodule
BRANCH = "ref: refs/heads/"
IN_REFTABLE = ".invalid"  # what HEAD names where git keeps its refs in another format


def branches(folders: list[str]) -> dict[str, str]:
    """The branch of each folder that is on one. A detached or unreadable checkout is left out."""
    return {folder: branch for folder in folders if (branch := _branch(Path(folder)))}


def of_worktrees(paths: list[str]) -> dict[str, str]:
    """The branch of each worktree that is there and on one."""
    return {path: legible(branch) for path in paths if (branch := of_worktree(Path(path)))}


def of_worktree(top: Path) -> str:
    """The branch of the checkout at `top`. Only for a repository in the reftable format is git asked."""
    branch = _head(top)
    return Repository(top).branch() if branch == IN_REFTABLE else branch


def is_merging(top: Path) -> bool:
    try:
        return (_git_folder(top) / "MERGE_HEAD").exists()
    except (OSError, ValueError):
        return False


def is_in_repository(folder: str) -> bool:
    """Whether a folder is in a checkout, or is a bare repository."""
    path = Path(folder)
    is_bare = os.path.isfile(path / "HEAD") and os.path.isdir(path / "objects")
    return is_bare or any(os.path.exists(parent / ".git") for parent in (path, *path.parents))


def is_linked_to(top: Path, project: Path) -> bool:
    """Whether a worktree plainly shares the repository of a project's folder. If not, only git can tell."""
    try:
        folder = project.resolve()
        own = next(parent for parent in (folder, *folder.parents) if (parent / ".git").exists())
        return _shared_folder(top) == _shared_folder(own)
    except (OSError, ValueError, RuntimeError, StopIteration):
        return False


def _shared_folder(top: Path) -> Path:
    own = top / ".git"
    if own.is_file():
        own = top / _path_in(own).removeprefix(LINK)
    link = own / "commondir"
    return (own / _path_in(link) if link.is_file() else own).resolve()


def _path_in(file: Path) -> str:
    """As git reads it: spaces and further lines are part of the path."""
    return os.fsdecode(file.read_bytes()).rstrip("\r\n")


def _branch(folder: Path) -> str:
    tops = (parent for parent in (folder, *folder.parents) if (parent / ".git").exists())
    try:
        top = next(tops, None) if folder.is_dir() else None
    except (OSError, ValueError):
        return ""
    branch = _head(top) if top else ""
    return "" if branch == IN_REFTABLE else branch


def _head(top: Path) -> str:
    try:
        head = _first_line(_git_folder(top) / "HEAD")
    except (OSError, ValueError):
        return ""
    return head.removeprefix(BRANCH) if head.startswith(BRANCH) else ""


def _git_folder(top: Path) -> Path:
    mark = top / ".git"
    return mark if mark.is_dir() else top / _first_line(mark).removeprefix(LINK)


def _first_line(path: Path) -> str:
    """Reads without waiting, in case a pipe has the file's name."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        return os.read(descriptor, MAX_BYTES).decode(errors="replace").partition("\n")[0].strip()
    finally:
        os.close(descriptor)
