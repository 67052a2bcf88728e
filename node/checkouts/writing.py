"""Writes a check's files into a checkout in which an agent may have left links."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from common.errors import Refusal
from node.checkouts.data import HiddenFile, is_plain_path

FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW


def put(top: Path, file: HiddenFile) -> None:
    """Replaces whatever is at the file's path, or in the way of it. It follows no link."""
    with _folder_of(top, file.path) as (parent, name):
        _clear(name, parent)
        with open(
            os.open(name, NEW_FILE, 0o755 if file.is_executable else 0o644, dir_fd=parent), "wb"
        ) as new:
            new.write(file.content)


def remove(top: Path, path: str) -> None:
    with _folder_of(top, path) as (parent, name):
        _clear(name, parent)


@contextlib.contextmanager
def _folder_of(top: Path, path: str) -> Iterator[tuple[int, str]]:
    """The open folder that is to hold the path, and the path's last name."""
    if not is_plain_path(path):
        raise Refusal(f"{path!r} is no path within the checkout.")
    *folders, name = path.split("/")
    with contextlib.ExitStack() as stack:
        parent = os.open(top, FOLDER)
        stack.callback(os.close, parent)
        os.fchmod(parent, 0o755)
        for folder in folders:
            if not _is_folder(folder, parent):
                _clear(folder, parent)
                os.mkdir(folder, dir_fd=parent)
            os.chmod(folder, 0o755, dir_fd=parent)
            parent = os.open(folder, FOLDER, dir_fd=parent)
            stack.callback(os.close, parent)
        yield parent, name


def _is_folder(name: str, parent: int) -> bool:
    try:
        return stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode)
    except FileNotFoundError:
        return False


def _clear(name: str, parent: int) -> None:
    if _is_folder(name, parent):
        shutil.rmtree(name, dir_fd=parent)
    else:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(name, dir_fd=parent)
