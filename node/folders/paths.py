"""Resolves, checks and completes folder paths."""

import os
import stat

from common.errors import Conflict, Refusal
from node.folders.data import MAX_LISTED, FolderChoice


def resolve(typed: str) -> str:
    """The real path of what a person typed. Expands `~`, and drops the quotes that "copy as path" adds."""
    text = typed
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    text = os.path.expanduser(text)
    if not os.path.isabs(text) or "\0" in text:
        raise Refusal(f"{typed!r} is not a full path. Start it with / or ~.")
    return os.path.realpath(text)


def resolve_existing(typed: str, machine: str = "the server") -> str:
    """The real path of a folder that a person typed, which must be there."""
    path = resolve(typed)
    if not os.path.isdir(path):
        problem = "is a file, not a folder" if os.path.exists(path) else f"does not exist on {machine}"
        raise Refusal(f"{path} {problem}. Create the folder, or correct the path.")
    return path


def require(path: str) -> None:
    """Refuses a project folder that an agent could not start in."""
    if not os.path.isdir(path):
        problem = "does not exist" if is_gone(path) else "cannot be reached"
        raise Conflict(
            f"The project folder {path} {problem}. Restore it, or change the project's path.",
            code="NO_FOLDER",
        )


def is_gone(path: str) -> bool:
    """Whether a folder is known not to be there. One that cannot be looked at is not gone."""
    try:
        return not stat.S_ISDIR(os.stat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return True
    except OSError:
        return False


def has_moved(old: str, new: str) -> bool:
    """Whether the folder `old` has become `new`. If another folder is still at `old`, it has not."""
    try:
        return is_gone(old) or os.path.samefile(old, new)
    except OSError:
        return False


def completions(typed: str) -> list[FolderChoice]:
    """The folders whose path starts with what was typed."""
    parent, beginning = os.path.split(os.path.expanduser(typed or "~/"))
    if not os.path.isabs(parent):
        return []
    try:
        with os.scandir(parent) as entries:
            names = [
                entry.name
                for entry in entries
                if entry.name.casefold().startswith(beginning.casefold())
                and (beginning or not entry.name.startswith("."))
                and entry.name.isprintable()
                and os.path.isdir(entry.path)
            ]
    except (OSError, ValueError):
        return []
    return [
        FolderChoice(name, os.path.join(parent, name))
        for name in sorted(names, key=str.casefold)[:MAX_LISTED]
    ]
