"""The environment of a fresh login, so that an agent does not depend on how the server was started."""

import contextlib
import os
import pwd
import re
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from claude_code.launching import routing
from claude_code.program.installation import read_alias
from common import processes
from node.shell import scripts
from node.shell.data import LoginShell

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
class ShellReport:
    """What one run of the shell wrote."""

    variables: dict[str, str]
    claude: str = ""  # its description of the command `claude`


_lock = threading.Lock()
_latest: LoginShell | None = None


def login() -> LoginShell:
    """The login shell. It can be slow to start, so an old answer is served while a new one is fetched."""
    latest = _latest
    if latest is None:
        return _refresh()
    if time.monotonic() - latest.read_at > FRESH_FOR_S and not _lock.locked():
        threading.Thread(target=_refresh, daemon=True).start()
    return latest


def routing_variables() -> dict[str, str]:
    """The gateway, cloud and API-key variables that the user's shell or this process has."""
    return routing.routing_in({**login().cli_variables, **os.environ})


def _refresh() -> LoginShell:
    global _latest
    with _lock:
        if _latest is None or time.monotonic() - _latest.read_at > FRESH_FOR_S:
            _latest = read_login()
        return _latest


def read_login() -> LoginShell:
    shell = os.environ.get("SHELL") or _registered_shell()
    inherited = {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)}
    start = {"HOME": str(Path.home()), "SHELL": shell, "PATH": os.defpath, **inherited, **TERMINAL}
    try:
        report, problem = _read_shell(shell, start), ""
    except OSError as error:
        report = ShellReport(start)
        problem = f"Your login shell ({shell}) could not be read, so its exports are missing: {error}."
    variables = {name: value for name, value in report.variables.items() if not WITHHELD.fullmatch(name)}
    variables |= TERMINAL
    # Some profiles replace PATH outright.
    folders = [*variables.get("PATH", "").split(os.pathsep), *start["PATH"].split(os.pathsep)]
    variables["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))
    if not variables.keys() & {"LANG", "LC_ALL", "LC_CTYPE"}:
        variables["LANG"] = "C.UTF-8"
    alias = read_alias(report.claude, start | variables)
    if missing := [name for name in alias.computed if name not in variables]:
        problem = (
            f"Your alias `claude` computes {', '.join(missing)}, which Commander cannot do. "
            "Export it in your profile instead."
        )
    return LoginShell(shell, variables, problem, time.monotonic(), alias)


def _registered_shell() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_shell
    except KeyError:  # a container's user may have no entry
        return "/bin/sh"


def _read_shell(shell: str, start: dict[str, str]) -> ShellReport:
    """Runs the shell. A profile may hand over to tmux and never return; a second try gets past that."""
    with contextlib.suppress(OSError):
        return _run(scripts.as_login, shell, start)
    markers = scripts.INSIDE_MULTIPLEXER
    report = _run(scripts.without_exec, shell, start | markers)
    variables = {name: value for name, value in report.variables.items() if name not in markers}
    return ShellReport(variables, report.claude)


def _run(
    command_line: Callable[[str, Path, str], list[str]], shell: str, start: dict[str, str]
) -> ShellReport:
    home = Path(start["HOME"])
    # Through files, because a profile may print anything.
    with tempfile.TemporaryDirectory() as folder:
        variables_file, claude_file = Path(folder, "variables"), Path(folder, "claude")
        variables_file.touch()
        claude_file.touch()
        outcome = processes.run(
            command_line(shell, home, scripts.report(variables_file, claude_file)),
            env=start,
            cwd=home if home.is_dir() else "/",
            timeout_s=TIMEOUT_S,
        )
        if outcome.cut_short:
            raise TimeoutError(f"its start-up files did not finish in {TIMEOUT_S} seconds")
        entries = [os.fsdecode(entry).partition("=") for entry in variables_file.read_bytes().split(b"\0")]
        claude = os.fsdecode(claude_file.read_bytes())
    if not any(name for name, _, _ in entries):
        raise OSError(f"its start-up files ended it with code {outcome.code}, by `exit` or `exec`")
    return ShellReport({name: value for name, _, value in entries if name}, claude)
