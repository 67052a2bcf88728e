"""The folder that holds everything Commander stores. The server and the node both keep files there."""

import contextlib
import fcntl
import hashlib
import os
import secrets
import stat
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from common import files

# A socket's path may have 103 bytes on macOS, and its name takes up to 38 of them.
MAX_SOCKET_FOLDER = 64


class UnsafeFolder(OSError):
    pass


def locate() -> Path:
    chosen = os.environ.get("COMMANDER_HOME") or platformdirs.user_data_dir("claude-commander")
    if not os.path.isdir(chosen):  # systemd and Docker pass ${HOME} on as it is written
        chosen = os.path.expandvars(chosen)
    return Path(chosen).expanduser().resolve()


def fingerprint(home: Path) -> str:
    return hashlib.sha256(bytes(home)).hexdigest()[:10]


def private_folder(path: Path) -> Path:
    """Makes sure that `path` is a real folder, ours, and closed to everyone else."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    facts = path.lstat()
    if not stat.S_ISDIR(facts.st_mode) or facts.st_uid != os.geteuid():
        raise UnsafeFolder(f"{path} is a link, or belongs to another user. Remove it, or run as its owner.")
    if facts.st_mode & 0o077:
        path.chmod(0o700)
    return path


def socket_folder(home: Path) -> Path:
    """In the home if that is short enough, where nothing tidies it away."""
    inside = home / "run"
    if len(bytes(inside)) <= MAX_SOCKET_FOLDER:
        return inside
    return Path(f"/tmp/commander-{os.geteuid()}-{fingerprint(home)}")


def worktree_folder(home: Path) -> Path:
    """Where new worktrees go. Native builds fail on a path with a space, as the usual home has on macOS."""
    inside = home.resolve() / "worktrees"
    outside = Path.home().resolve() / ".local/share/claude-commander-worktrees" / fingerprint(home)
    return outside if " " in str(inside) and " " not in str(outside) else inside


def create_once(path: Path, content: str) -> None:
    """Writes a private file whole, unless it exists. Of two racing writers, one wins."""
    with contextlib.suppress(FileExistsError):
        files.create_whole(path, content.encode())


def stored_secret(path: Path) -> str:
    if not path.exists():
        create_once(path, secrets.token_hex(32) + "\n")
    return path.read_text(errors="replace").strip()


@contextlib.contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """A lock between processes. Without `wait`, raises BlockingIOError if another has it."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


def is_locked(path: Path) -> bool:
    try:
        with locked(path, wait=False):
            return False
    except BlockingIOError:
        return True
