"""Reads which branch folders are on. It starts no git, since the wall asks about every agent's at once."""

import os
from pathlib import Path

MAX_BYTES = 4096
LINK = "gitdir: "  # begins the `.git` file of a linked worktree or a submodule
BRANCH = "ref: refs/heads/"
IN_REFTABLE = ".invalid"  # what HEAD names where git keeps its refs in another format


def branches(folders: list[str]) -> dict[str, str]:
    """The branch of each folder that is on one. A detached or unreadable checkout is left out."""
    return {folder: branch for folder in folders if (branch := _branch(Path(folder)))}


def _branch(folder: Path) -> str:
    marks = (parent / ".git" for parent in (folder, *folder.parents))
    try:
        git_folder = next((mark for mark in marks if mark.exists()), None) if folder.is_dir() else None
        if git_folder is None:
            return ""
        if not git_folder.is_dir():
            git_folder = git_folder.parent / _first_line(git_folder).removeprefix(LINK)
        head = _first_line(git_folder / "HEAD")
    except (OSError, ValueError):
        return ""
    branch = head.removeprefix(BRANCH)
    return branch if head.startswith(BRANCH) and branch != IN_REFTABLE else ""


def _first_line(path: Path) -> str:
    """Reads without waiting, in case a pipe has the file's name."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        return os.read(descriptor, MAX_BYTES).decode(errors="replace").partition("\n")[0].strip()
    finally:
        os.close(descriptor)
