"""Which Claude Code runs, and its version."""

import contextlib
import os
import shutil
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

from claude_code.launching import routing
from claude_code.program import installation, probes
from common.errors import Refusal
from core import shell
from core.options import VERSION_TTL_MS

VARIABLE = "COMMANDER_CLAUDE_BIN"
RETRY_S = 30


class NoProgram(Refusal):
    status = 409
    code = "NO_CLI"


@dataclass(frozen=True)
class CliStatus:
    path: str | None
    version: str | None
    problem: str | None


def path() -> str:
    """The absolute path that every launch and probe uses."""
    login = shell.login()
    search_path = login.variables["PATH"]
    try:
        if chosen := os.environ.get(VARIABLE):
            return os.path.abspath(_chosen_program(chosen, search_path))
        return os.path.abspath(installation.find_program(search_path, login.claude_alias))
    except installation.NotFound as error:
        if login.problem:
            remedy = f"{login.problem} Mend that"
        else:
            remedy = f"Install it with `{installation.install_command()}`"
        raise NoProgram(f"{error} {remedy}, or set {VARIABLE} to Claude Code's path.") from None
    except installation.NotInstalled as error:
        raise NoProgram(f"{error} You can set {VARIABLE} to the path of a working Claude Code.") from None


def _chosen_program(chosen: str, search_path: str) -> str:
    found = shutil.which(os.path.expanduser(chosen), path=search_path)
    if found is None:
        raise NoProgram(f"{VARIABLE} is {chosen}, which is not an executable file. Correct it, or unset it.")
    installation.require_finished(found)
    return found


_lock = threading.Lock()
_known = CliStatus(None, None, None)
_known_build: tuple[str, int] | None = None
_checked_at = 0.0


def status() -> CliStatus:
    """Never raises. A failed detection keeps the last good version, and reports the problem."""
    global _known, _known_build, _checked_at
    try:
        program = path()
        build = (os.path.realpath(program), os.stat(program).st_mtime_ns)  # the CLI updates itself
    except (NoProgram, OSError) as error:
        return CliStatus(None, None, str(error))
    with _lock:
        trusted_for = RETRY_S if _known.problem else VERSION_TTL_MS.get() / 1000
        if build != _known_build or time.monotonic() - _checked_at >= trusted_for:
            try:
                version = probes.version(program, routing.without_routing(shell.login().variables))
                _known = CliStatus(program, version, None)
            except probes.ProbeFailed as error:
                _known = CliStatus(program, _known.version, f"{error}. Reinstall Claude Code.")
            _known_build, _checked_at = build, time.monotonic()
        return _known


@contextlib.contextmanager
def warmed_up() -> Iterator[None]:
    """Spares the first launch the wait for the login shell."""
    status()
    yield
