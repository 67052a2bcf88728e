"""The command lines that make a user's shell read its start-up files and then report what it has."""

import shlex
import sys
from pathlib import Path

# A profile that starts a terminal multiplexer checks one of these first, to see that it is not inside one.
INSIDE_MULTIPLEXER = {"TMUX": "/dev/null,0,0", "STY": "0.commander", "ZELLIJ": "0", "TERM": "screen-256color"}

BASH_PROFILES = (".bash_profile", ".bash_login", ".profile")
ZSH_FILES = (
    '"${ZDOTDIR:-$HOME}/.zshenv"',
    *(
        path
        for name in ("zprofile", "zshrc", "zlogin")
        for path in (f"/etc/{name}", f"/etc/zsh/{name}", f'"${{ZDOTDIR:-$HOME}}/.{name}"')
    ),
)


def report(variables_file: Path, claude_file: Path) -> str:
    """Writes the exported variables, and what `claude` means. It is valid in POSIX shells and in fish."""
    variables, claude = shlex.quote(str(variables_file)), shlex.quote(str(claude_file))
    return f"/usr/bin/env -0 >> {variables}; command -v claude >> {claude}; type claude >> {claude}"


def as_login(shell: str, home: Path, command: str) -> list[str]:
    """Runs `command` after the shell's usual start."""
    extra = "".join(f". {path}\n" for path in _unread_bashrc(shell, home))
    return [shell, "-l", "-i", "-c", extra + command]


def without_exec(shell: str, home: Path, command: str) -> list[str]:
    """Runs `command` after start-up files that would replace the shell, as `exec tmux` does.

    The files are read with `exec` redefined. Another shell is given the command, and any other program is
    skipped. Fish cannot redefine `exec`, so it starts as usual.
    """
    name = Path(shell).name
    if name == "bash":
        flags = ["--noprofile", "--norc", "-l"]
        own = [shlex.quote(str(path)) for path in _bash_profile(home)]
        files = ["/etc/profile", *own, *_unread_bashrc(shell, home)]
    elif name == "zsh":
        flags, files = ["-f", "-l"], list(ZSH_FILES)
    elif name in ("sh", "dash", "ash", "ksh"):
        flags, files = [], ["/etc/profile", '"$HOME/.profile"']
    else:
        return as_login(shell, home, command)
    lines = [
        "commander_exec() {",
        '  [ "$1" = -l ] && shift',
        f'  case "${{1##*/}}" in bash|zsh|fish|ksh) "$1" -l -i -c {shlex.quote(command)}; exit;; esac',
        "}",
        "alias exec=commander_exec",
        *(f"[ -r {path} ] && . {path}" for path in files),
        command,
    ]
    return [shell, *flags, "-i", "-c", "\n".join(lines)]


def _bash_profile(home: Path) -> list[Path]:
    """The one profile that bash reads, if there is one."""
    return [home / name for name in BASH_PROFILES if (home / name).is_file()][:1]


def _unread_bashrc(shell: str, home: Path) -> list[str]:
    """A terminal on Linux reads ~/.bashrc, while a login reads it only if its profile says so."""
    bashrc = home / ".bashrc"
    if Path(shell).name != "bash" or sys.platform == "darwin" or not bashrc.is_file():
        return []
    is_read = any(b"bashrc" in profile.read_bytes() for profile in _bash_profile(home))
    return [] if is_read else [shlex.quote(str(bashrc))]
