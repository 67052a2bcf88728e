"""The environment of a fresh login, so that an agent does not depend on how the server was started."""

import contextlib
import os
import pwd
import re
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_S = 10
FRESH_FOR_S = 60

INHERITED = re.compile(
    r"HOME|USER|LOGNAME|SHELL|PATH|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|XDG_\w+_(HOME|DIR)|ZDOTDIR|SSH_AUTH_SOCK"
    r"|(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE"
)
WITHHELD = re.compile(
    r"COMMANDER_\w+|DATABASE_URL|DJANGO_SETTINGS_MODULE|PYTHONPATH|_|PWD|OLDPWD|SHLVL|LINES|COLUMNS"
)
TERMINAL = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}


@dataclass(frozen=True)
class Login:
    shell: str
    variables: dict[str, str]
    problem: str  # why the shell's own exports are missing, if they are
    read_at: float


_lock = threading.Lock()
_latest: Login | None = None


def login() -> Login:
    """A shell can take seconds to start, so an old answer is served while a new one is fetched."""
    latest = _latest
    if latest is None:
        return _refresh()
    if time.monotonic() - latest.read_at > FRESH_FOR_S and not _lock.locked():
        threading.Thread(target=_refresh, daemon=True).start()
    return latest


def _refresh() -> Login:
    global _latest
    with _lock:
        if _latest is None or time.monotonic() - _latest.read_at > FRESH_FOR_S:
            _latest = read_login()
        return _latest


def read_login() -> Login:
    shell = os.environ.get("SHELL") or _registered_shell()
    inherited = {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)}
    start = {"HOME": str(Path.home()), "SHELL": shell, "PATH": os.defpath, **inherited, **TERMINAL}
    try:
        exported, problem = _exports(shell, start), ""
    except (OSError, subprocess.TimeoutExpired) as error:
        exported = start
        problem = f"Your login shell ({shell}) could not be read, so its exports are missing: {error}"
    variables = {name: value for name, value in exported.items() if not WITHHELD.fullmatch(name)} | TERMINAL
    # Some profiles replace PATH outright.
    folders = [*variables.get("PATH", "").split(os.pathsep), *start["PATH"].split(os.pathsep)]
    variables["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))
    if not variables.keys() & {"LANG", "LC_ALL", "LC_CTYPE"}:
        variables["LANG"] = "C.UTF-8"
    return Login(shell, variables, problem, time.monotonic())


def _registered_shell() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_shell
    except KeyError:  # a container's user may have no entry
        return "/bin/sh"


def _exports(shell: str, start: dict[str, str]) -> dict[str, str]:
    # Through a file, because a profile may print anything.
    with tempfile.NamedTemporaryFile() as listing:
        process = subprocess.Popen(
            [shell, "-l", "-i", "-c", f"/usr/bin/env -0 >> {shlex.quote(listing.name)}"],
            env=start,
            cwd=start["HOME"] if os.path.isdir(start["HOME"]) else "/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            process.wait(TIMEOUT_S)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise
        entries = [os.fsdecode(entry).partition("=") for entry in listing.read().split(b"\0")]
    if not any(name for name, _, _ in entries):
        raise OSError(f"it ended with code {process.returncode} before running a command")
    return {name: value for name, _, value in entries if name}
