"""Reads what `claude` means in the user's shell, and says how to install the CLI."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

PACKAGE = "@anthropic-ai/claude-code"
# How `command -v claude` shows an alias in bash, zsh and dash, and how `type claude` shows one in fish.
POSIX_ALIAS = re.compile(r"^alias claude=(.+)$", re.MULTILINE)
FISH_ALIAS = re.compile(r"--description 'alias claude[= ](.+)'$", re.MULTILINE)
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
# Only the shell could fill one of these in. Running it unasked might open a password manager's prompt.
SUBSTITUTION = re.compile(r"\$\([^()]*\)|`[^`]*`")


@dataclass(frozen=True)
class Alias:
    """What `claude` means in the user's shell, where that is an alias or a function."""

    text: str = ""  # how a message refers to it; empty if there is none
    program: str = ""  # empty unless it plainly starts the CLI
    variables: dict[str, str] = field(default_factory=dict)
    computed: tuple[str, ...] = ()  # the names of variables whose values only the shell can work out


def install_command(*, prefix: str = "", version: str = "") -> str:
    """The npm command that installs a working CLI.

    npm 12 skips the package's install script unless it is allowed by name, and takes that flag only with
    --global. Earlier releases run the script with or without the flag.
    """
    place = f" --prefix {prefix}" if prefix else ""
    return f"npm install --global{place} --allow-scripts={PACKAGE} {PACKAGE}{version and '@'}{version}"


def read_alias(description: str, variables: Mapping[str, str]) -> Alias:
    """Reads the shell's description of `claude`. An alias's flags are left out: a launch chooses its own."""
    try:
        if match := POSIX_ALIAS.search(description):
            words = _words(" ".join(shlex.split(match[1])))
        elif match := FISH_ALIAS.search(description):
            words = _words(re.sub(r"\\(['\\])", r"\1", match[1]))
        else:
            return Alias("a shell function" if "function" in description.partition("is a")[2] else "")
    except ValueError:
        return Alias("an alias")
    words = [_expanded(word, variables) for word in words]
    assigned = {}
    while words and (words[0] in ("env", "command") or ASSIGNMENT.fullmatch(words[0])):
        if assignment := ASSIGNMENT.fullmatch(words.pop(0)):
            assigned[assignment[1]] = _expanded(assignment[2], {"HOME": variables["HOME"]})
    if not words:
        return Alias("an alias")
    # With arguments, another program is a launcher such as npx, which is not the CLI without them.
    is_cli = len(words) == 1 or Path(words[0]).name.startswith("claude")
    known = {name: value for name, value in assigned.items() if "$" not in value}
    computed = tuple(name for name in assigned if name not in known)
    return Alias(f"an alias that runs {words[0]}", words[0] if is_cli else "", known, computed)


def _words(command: str) -> list[str]:
    """Splits a command into words.

    Each command substitution is reduced to `$?`, which stays within its word.
    """
    while SUBSTITUTION.search(command):
        command = SUBSTITUTION.sub("$?", command)
    return shlex.split(command)


def _expanded(word: str, variables: Mapping[str, str]) -> str:
    if word.startswith("~/"):
        word = variables["HOME"] + word[1:]
    return Template(word).safe_substitute(variables)
