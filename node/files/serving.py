"""Reads the files that agents make, and only within the serving roots."""

import contextlib
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from common import home
from common.errors import Forbidden, Refusal
from node.accounts import config_files
from node.files.data import FileContent, Gone, NotRegular, OutsideRoots, RootChoice, Roots

# O_PATH passes through a folder that may be entered but not listed.
FOLDER_FLAGS = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
FILE_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


def checked_path(roots: Roots, path: str) -> str:
    """The real path of a file that may be served, whether or not it is there."""
    roots.require(path, known_as=path)
    real = os.path.realpath(path)
    roots.require(real, known_as=path)
    return real


def read(roots: Roots, path: str) -> FileContent:
    """Reads the very file that was checked, or refuses."""
    try:
        real = checked_path(roots, path)
        checked = os.lstat(real)
        if not stat.S_ISREG(checked.st_mode):
            raise NotRegular(f"{path} is not a regular file, so it is not served.")
        if checked.st_nlink > 1 and _is_linked_to_secret(roots, checked):
            raise OutsideRoots(f"{path} is another name for one of Commander's secrets.")
        roots.check_size(path, checked.st_size)
        with open(_open_without_links(real), "rb") as file:
            if _state(os.fstat(file.fileno())) == _state(checked):
                content = file.read(checked.st_size)
                if _state(os.fstat(file.fileno())) == _state(checked):
                    return FileContent(content, checked.st_mtime)
    except FileNotFoundError:
        raise Gone(f"{path} is gone, and there is no stored copy.") from None
    except OSError as error:
        raise Forbidden(f"{path} cannot be read: {error.strerror}.", code="UNREADABLE") from error
    raise Forbidden(f"{path} changed while it was being read. Try again.", code="SWAPPED")


def readable(roots: Roots, paths: list[str]) -> list[str]:
    """Those that `read` is likely to give."""
    found = []
    for path in paths:
        with contextlib.suppress(OSError, Refusal):
            facts = os.lstat(checked_path(roots, path))
            if stat.S_ISREG(facts.st_mode) and facts.st_size <= roots.max_bytes:
                found.append(path)
    return found


def changed_at(path: str) -> float | None:
    """When a file last changed, in seconds since the epoch. None if that cannot be seen."""
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return None


def is_through_link(path: str, cwd: str) -> bool:
    """Whether a symbolic link may take a path somewhere other than it says."""
    whole = os.path.join(cwd, path)
    try:
        return os.path.realpath(whole) != os.path.abspath(whole)
    except (OSError, ValueError):
        return True


def is_gone(path: str) -> bool:
    """Whether a file is known not to be there. One that cannot be looked at is not gone."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def gone(paths: list[str]) -> list[str]:
    return list(filter(is_gone, paths))


def _is_linked_to_secret(roots: Roots, facts: os.stat_result) -> bool:
    for folder in (*roots.homes, *roots.closed):
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.inode() == facts.st_ino and entry.stat().st_dev == facts.st_dev:
                    return True
    return False


def _state(facts: os.stat_result) -> tuple[int, ...]:
    return facts.st_dev, facts.st_ino, facts.st_mode, facts.st_size, facts.st_mtime_ns


def _open_without_links(real: str) -> int:
    """Opens a file folder by folder, so that none of them can have become a link since the check."""
    top, *folders, name = PurePath(real).parts
    with contextlib.ExitStack() as opened:
        parent = None
        for folder in (top, *folders):
            parent = os.open(folder, FOLDER_FLAGS, dir_fd=parent)
            opened.callback(os.close, parent)
        return os.open(name, FILE_FLAGS, dir_fd=parent)


def find_roots(choice: RootChoice, own: Path) -> Roots:
    """The folders that a choice stands for, in each of their spellings. `own` is Commander's home."""
    folders: list[str | Path] = [os.path.expanduser(folder) for folder in choice.folders]
    if choice.projects is not None:
        folders += [own / "worktrees", home.worktree_folder(own)]
        for project in choice.projects:
            folders += [project, *_git_worktrees(Path(project))]
    return Roots(
        open=_spellings(folders),
        worktrees=f"{own}/worktrees/",
        homes=_spellings([own, own.parent] if choice.is_nested_home else [own]),
        closed=_spellings([*choice.config_dirs, config_files.usual_folder(), home.socket_folder(own)]),
        max_bytes=choice.max_bytes,
    )


def _spellings(folders: Iterable[str | Path]) -> tuple[str, ...]:
    forms = {form(folder) for folder in map(str, folders) for form in (os.path.abspath, os.path.realpath)}
    return tuple(sorted(f"{folder.rstrip('/')}/" for folder in forms))


def _git_worktrees(project: Path) -> Iterator[Path]:
    """A project's worktrees that point back to it. A sandboxed agent can write its half of a link."""
    with contextlib.suppress(OSError):
        for entry in (project / ".git/worktrees").iterdir():
            with contextlib.suppress(OSError, ValueError):
                link = _pointer(entry / "gitdir")
                if _pointer(link).samefile(entry):
                    yield link.parent


def _pointer(file: Path) -> Path:
    with open(os.open(file, FILE_FLAGS), "rb", buffering=0) as opened:
        return file.parent / os.fsdecode(opened.read(4096) or b"").removeprefix("gitdir: ").rstrip("\n")
