"""The data that the operations on files take and give."""

import os
from dataclasses import dataclass

from claude_code.config_folder.config import CREDENTIALS_FILE, STATE_FILE
from common.errors import Forbidden, Refusal, TooLarge


class OutsideRoots(Forbidden):
    """A file may not be served."""

    code = "OUTSIDE_ROOTS"


class NotRegular(Refusal):
    """A path names a folder, a pipe or a device."""

    status = 415
    code = "NOT_A_FILE"


class Gone(Refusal):
    """A file is no longer there."""

    status = 410
    code = "GONE"


@dataclass(frozen=True)
class RootChoice:
    """Which folders an admin has chosen to serve."""

    folders: list[str]
    projects: list[str] | None  # served with their worktrees; None if they were not chosen
    config_dirs: list[str]  # never served
    is_nested_home: bool  # the home lies in that of another Commander, which is never served either
    max_bytes: int


@dataclass(frozen=True)
class Roots:
    """The folders whose files may be stored and served. Each ends in a slash."""

    open: tuple[str, ...]
    worktrees: str
    homes: tuple[str, ...]
    closed: tuple[str, ...]
    max_bytes: int

    def is_secret(self, path: str) -> bool:
        is_credential = os.path.basename(path).casefold().startswith((CREDENTIALS_FILE, STATE_FILE))
        is_commanders = _is_in(path, self.homes) and not path.startswith(self.worktrees)
        return is_credential or is_commanders or _is_in(path, self.closed)

    def holds(self, path: str) -> bool:
        """Whether a file may be served, judged by its name alone."""
        return path == os.path.normpath(path) and path.startswith(self.open) and not self.is_secret(path)

    def require(self, path: str, *, known_as: str) -> None:
        if not self.holds(path):
            raise OutsideRoots(
                f"{known_as} is outside the serving roots. Add its folder as a project, or to "
                "artifact_serve_roots. Commander's home and the accounts' folders are never served."
            )

    def check_size(self, path: str, size: int) -> None:
        if size > self.max_bytes:
            raise TooLarge(
                f"{path} has {size} bytes, and the limit is {self.max_bytes}. "
                "An admin can raise artifact_serve_max_bytes."
            )


def _is_in(path: str, folders: tuple[str, ...]) -> bool:
    """Whether a path is in one of the folders, in any case of letters: on macOS, any opens the file."""
    return f"{path}/".casefold().startswith(tuple(map(str.casefold, folders)))


@dataclass(frozen=True)
class FileContent:
    """A file's bytes, and when they last changed by the node's clock."""

    content: bytes
    changed_at: float
