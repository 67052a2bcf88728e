"""The environment of a fresh login, so that an agent does not depend on how the server was started."""

import contextlib
import os
import pwd
import re
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from claude_code.program.installation import Alias, read_alias
from common import processes
from core import shell_scripts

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
    claude_alias: Alias = field(default_factory=Alias)

    @property
    def cli_variables(self) -> dict[str, str]:
        """What the CLI is given when the user types `claude`, with any variables that an alias adds."""
        return self.variables | self.claude_alias.variables


@dataclass(frozen=True)
class Report:
    """What one run of the shell wrote."""

    variables: dict[str, str]
    claude: str = ""  # its description of the command `claude`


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
        report, problem = _read_shell(shell, start), ""
    except OSError as error:
        report = Report(start)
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
    return Login(shell, variables, problem, time.monotonic(), alias)


def _registered_shell() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_shell
    except KeyError:  # a container's user may have no entry
        return "/bin/sh"


def _read_shell(shell: str, start: dict[str, str]) -> Report:
    """A profile may hand over to tmux or another shell and never return. A second try gets past that."""
    with contextlib.suppress(OSError):
        return _run(shell_scripts.as_login, shell, start)
    markers = shell_scripts.INSIDE_MULTIPLEXER
    report = _run(shell_scripts.without_exec, shell, start | markers)
    variables = {name: value for name, value in report.variables.items() if name not in markers}
    return Report(variables, report.claude)


def _run(command_line: Callable[[str, Path, str], list[str]], shell: str, start: dict[str, str]) -> Report:
    home = Path(start["HOME"])
    # Through files, because a profile may print anything.
    with tempfile.TemporaryDirectory() as folder:
        variables_file, claude_file = Path(folder, "variables"), Path(folder, "claude")
        variables_file.touch()
        claude_file.touch()
        outcome = processes.run(
            command_line(shell, home, shell_scripts.report(variables_file, claude_file)),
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
    return Report({name: value for name, _, value in entries if name}, claude)
