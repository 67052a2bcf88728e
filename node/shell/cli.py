"""Finds the CLI's program the way the user's terminal does, and asks it short questions."""

import os
import shlex
import shutil
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from claude_code.launching import routing
from claude_code.program import installation, probes
from common import processes
from node.shell import login_shell
from node.shell.data import CLI_VARIABLE, CliStatus, LoginShell, NoProgram, ProbeFailed

Parsed = TypeVar("Parsed")

RETRY_S = 30
PROBE_TIMEOUT_S = 20
MAX_PLACEHOLDER_BYTES = 4096
CHOOSE_ANOTHER = f"You can set {CLI_VARIABLE} to the path of a working Claude Code."


def path() -> str:
    """The absolute path that every launch and probe uses."""
    login = login_shell.login()
    chosen = os.environ.get(CLI_VARIABLE)
    program = _chosen_program(chosen, login) if chosen else _users_program(login)
    if script := _missed_install_script(program):
        raise NoProgram(
            f"{program} is only a placeholder, because npm skipped Claude Code's install script. "
            f"Run `node {shlex.quote(str(script))}` to finish the installation. {CHOOSE_ANOTHER}"
        )
    return os.path.abspath(program)


def _chosen_program(chosen: str, login: LoginShell) -> str:
    found = shutil.which(os.path.expanduser(chosen), path=login.variables["PATH"])
    if found is None:
        raise NoProgram(
            f"{CLI_VARIABLE} is {chosen}, which is not an executable file. Correct it, or unset it."
        )
    return found


def _users_program(login: LoginShell) -> str:
    """The alias's program, else the first on the path, else the one that the CLI's own installer leaves."""
    alias, search_path = login.claude_alias, login.variables["PATH"]
    places = [*search_path.split(os.pathsep), str(Path.home() / ".local/bin")]
    candidates = [shutil.which(alias.program, path=search_path) if alias.program else None]
    candidates += [shutil.which("claude", path=place) for place in places]
    if found := [program for program in candidates if program]:
        return next((program for program in found if not _missed_install_script(program)), found[0])
    if alias.text:
        raise NoProgram(
            f"In your shell `claude` is {alias.text}, which Commander cannot start. {CHOOSE_ANOTHER}"
        )
    remedy = (
        f"{login.problem} Fix that"
        if login.problem
        else f"Install it with `{installation.install_command()}`"
    )
    raise NoProgram(
        "Claude Code was not found on your login shell's PATH. "
        f"{remedy}, or set {CLI_VARIABLE} to Claude Code's path."
    )


def _missed_install_script(program: str) -> Path | None:
    """The script to run, if `program` is the placeholder that npm leaves when it skips that script."""
    real = Path(program).resolve()
    script = real.parent.parent / "install.cjs"
    return script if script.is_file() and real.stat().st_size < MAX_PLACEHOLDER_BYTES else None


def probe(
    arguments: Sequence[str], variables: Mapping[str, str], parse: Callable[[str], Parsed | None]
) -> Parsed:
    """Runs the CLI outside any project, and parses what it prints."""
    command = [path(), *arguments]
    try:
        outcome = processes.run(command, env=variables, cwd="/", timeout_s=PROBE_TIMEOUT_S)
    except OSError as error:
        raise ProbeFailed(f"{command[0]} could not be run: {error}") from error
    if outcome.cut_short:
        raise ProbeFailed(f"{command[0]} did not answer in {PROBE_TIMEOUT_S} seconds")
    if (answer := parse(outcome.text)) is None:
        said = outcome.tail[-300:] or f"exit code {outcome.code}"
        raise ProbeFailed(f"{' '.join(command)} gave no usable answer: {said}")
    return answer


_lock = threading.Lock()
_known = CliStatus(None, None, None)
_known_build: tuple[str, int] | None = None
_checked_at = 0.0


def status(trusted_for_s: float) -> CliStatus:
    """The CLI's path and version. A failed detection keeps the last good version, and reports the problem."""
    global _known, _known_build, _checked_at
    try:
        program = path()
        build = (os.path.realpath(program), os.stat(program).st_mtime_ns)  # the CLI updates itself
    except (NoProgram, OSError) as error:
        return CliStatus(None, None, str(error))
    with _lock:
        is_stale = time.monotonic() - _checked_at >= (RETRY_S if _known.problem else trusted_for_s)
        if build != _known_build or is_stale:
            variables = routing.without_routing(login_shell.login().variables)
            try:
                _known = CliStatus(program, probe(probes.VERSION, variables, probes.parse_version), None)
            except (NoProgram, ProbeFailed) as error:
                _known = CliStatus(program, _known.version, f"{error}. Reinstall Claude Code.")
            _known_build, _checked_at = build, time.monotonic()
        return _known
