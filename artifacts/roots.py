"""Which files may be stored and served, and the one way in which they are read."""

import contextlib
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from django.conf import settings

from artifacts import options
from claude_code.config_folder.config import USUAL_FOLDER
from common import home
from common.errors import Forbidden, Refusal, TooLarge
from core import instances
from core.models import Account, Project

CREDENTIAL_NAMES = (".credentials.json", ".claude.json")
# O_PATH passes through a folder that may be entered but not listed.
FOLDER_FLAGS = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
FILE_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


class OutsideRoots(Forbidden):
    code = "OUTSIDE_ROOTS"


class NotRegular(Refusal):
    status = 415
    code = "NOT_A_FILE"


class Gone(Refusal):
    status = 410
    code = "GONE"


@dataclass(frozen=True)
class Roots:
    """Each folder ends in a slash."""

    open: tuple[str, ...]
    worktrees: str
    homes: tuple[str, ...]
    closed: tuple[str, ...]
    max_bytes: int

    def is_secret(self, path: str) -> bool:
        folded = f"{path}/".casefold()  # on macOS, any spelling opens the file
        return (
            os.path.basename(path).casefold().startswith(CREDENTIAL_NAMES)
            or folded.startswith(tuple(map(str.casefold, self.closed)))
            or (
                folded.startswith(tuple(map(str.casefold, self.homes)))
                and not path.startswith(self.worktrees)
            )
        )

    def holds(self, path: str) -> bool:
        """By its name alone."""
        return path == os.path.normpath(path) and path.startswith(self.open) and not self.is_secret(path)

    def resolve(self, path: str) -> str:
        if not self.holds(path) or not self.holds(real := os.path.realpath(path)):
            raise OutsideRoots(
                f"{path} is outside the serving roots. Add its folder as a project, or to "
                f"{options.ROOTS.key}. Commander's home and the accounts' folders are never served."
            )
        return real

    def check_size(self, path: str, size: int) -> None:
        if size > self.max_bytes:
            raise TooLarge(
                f"{path} has {size} bytes, and the limit is {self.max_bytes}. "
                f"An admin can raise {options.MAX_BYTES.key}."
            )

    def read(self, path: str) -> bytes:
        """The very file that was checked, or a refusal."""
        try:
            real = self.resolve(path)
            checked = os.lstat(real)
            if not stat.S_ISREG(checked.st_mode):
                raise NotRegular(f"{path} is not a regular file, so it is not served.")
            if checked.st_nlink > 1 and self._is_linked_to_secret(checked):
                raise OutsideRoots(f"{path} is another name for one of Commander's secrets.")
            self.check_size(path, checked.st_size)
            with open(_open_without_links(real), "rb") as file:
                if _state(os.fstat(file.fileno())) == _state(checked):
                    content = file.read(checked.st_size)
                    if _state(os.fstat(file.fileno())) == _state(checked):
                        return content
        except FileNotFoundError:
            raise Gone(f"{path} is gone, and there is no stored copy.") from None
        except OSError as error:
            raise Forbidden(f"{path} cannot be read: {error.strerror}.", code="UNREADABLE") from error
        raise Forbidden(f"{path} changed while it was being read. Try again.", code="SWAPPED")

    def _is_linked_to_secret(self, facts: os.stat_result) -> bool:
        for folder in (*self.homes, *self.closed):
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if entry.inode() == facts.st_ino and entry.stat().st_dev == facts.st_dev:
                        return True
        return False


def _state(facts: os.stat_result) -> tuple[int, ...]:
    return facts.st_dev, facts.st_ino, facts.st_mode, facts.st_size, facts.st_mtime_ns


def _open_without_links(real: str) -> int:
    """Folder by folder, so that none of them can have become a link since the check."""
    top, *folders, name = PurePath(real).parts
    with contextlib.ExitStack() as opened:
        parent = None
        for folder in (top, *folders):
            parent = os.open(folder, FOLDER_FLAGS, dir_fd=parent)
            opened.callback(os.close, parent)
        return os.open(name, FILE_FLAGS, dir_fd=parent)


def current() -> Roots:
    own = Path(settings.HOME)
    chosen = options.ROOTS.get()
    folders: list[str | Path] = [os.path.expanduser(root) for root in chosen if root != options.PROJECTS]
    if options.PROJECTS in chosen:
        folders += [own / "worktrees", home.worktree_folder(own)]
        for project in Project.objects.values_list("path", flat=True):
            folders += [project, *_git_worktrees(Path(project))]
    accounts = Account.objects.values_list("config_dir", flat=True)
    return Roots(
        open=_spellings(folders),
        worktrees=f"{own}/worktrees/",
        homes=_spellings([own, own.parent] if instances.current() == "dev" else [own]),
        closed=_spellings([*accounts, Path.home() / USUAL_FOLDER, home.socket_folder(own)]),
        max_bytes=options.MAX_BYTES.get(),
    )


def _spellings(folders: Iterable[str | Path]) -> tuple[str, ...]:
    forms = {form(folder) for folder in map(str, folders) for form in (os.path.abspath, os.path.realpath)}
    return tuple(sorted(f"{folder.rstrip('/')}/" for folder in forms))


def _git_worktrees(project: Path) -> Iterator[Path]:
    """Only those that point back, since a sandboxed agent can write the project's half of the link."""
    with contextlib.suppress(OSError):
        for entry in (project / ".git/worktrees").iterdir():
            with contextlib.suppress(OSError, ValueError):
                link = _pointer(entry / "gitdir")
                if _pointer(link).samefile(entry):
                    yield link.parent


def _pointer(file: Path) -> Path:
    with open(os.open(file, FILE_FLAGS), "rb", buffering=0) as opened:
        return file.parent / os.fsdecode(opened.read(4096) or b"").removeprefix("gitdir: ").rstrip("\n")
