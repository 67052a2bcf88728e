"""Finds the files that say what a check command does, and which of them a change edits."""

import itertools
import json
import posixpath
import re
from collections.abc import Iterator

from node.git.repository import Repository, legible

MAX_READ = 30
MAX_NAMED = 2000
MAX_SCRIPT_CHARS = 200_000
PACKAGE = "package.json"
# The files from which a program takes its commands.
RECIPES = {
    **dict.fromkeys(("make", "gmake"), ("Makefile", "makefile", "GNUmakefile")),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), (PACKAGE, ".npmrc")),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "pytest": ("pytest.ini", "conftest.py"),
    "pre-commit": (".pre-commit-config.yaml",),
}
INTERPRETER = re.compile(r"(ba|da|z|k)?sh|\.|source|python[\d.]*|node|tsx|deno|ruby|perl|php")
# What may stand before a command's program.
PREFIX = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|!|if|then|elif|else|do|while|until|env|exec|time|timeout|nice|xvfb-run"
    r"|uv|poetry|pipenv|pdm|hatch|bundle|npx|run"
)
OWN_FOLDER = re.compile(r"\$\(dirname [^)]*\)|\$\{?\w+\}?(?=\"?/)")
# What these scripts and targets run is the product, even if a check starts it.
STARTING = "(?:start|dev|serve|run|watch|preview)"
STARTING_SCRIPT = re.compile(rf"^.*\n#{STARTING}(?::.*)?$", re.MULTILINE)  # as `_read` writes one
STARTING_TARGET = re.compile(rf"^{STARTING} *:.*(?:\n\t.*)*", re.MULTILINE)
CHECKING = re.compile(
    r"(?<![a-z])((run)?(test|check|spec)s?|lint|verify|validate|ci)(?![a-z])", re.IGNORECASE
)
FOLDER_OPTIONS = ("cd", "-C", "--prefix", "--dir", "--cwd", "--directory")


def edited_between(checkout: Repository, subfolder: str, command: str, base: str, tree: str) -> list[str]:
    """The scripts of a check command that differ between the commit `base` and `tree`."""
    scripts = run_by(checkout, subfolder, command, base)
    changed = checkout.git("diff-tree", "-r", "--name-only", "-z", "--end-of-options", base, tree).fields
    return [
        legible(path)
        for path in changed
        if path in scripts
        # A new dependency changes this file too.
        and not (path.endswith(PACKAGE) and _read(checkout, base, path) == _read(checkout, tree, path))
    ]


def is_for_checking(path: str) -> bool:
    """Whether a script's name says that it checks. A check may also run the product, as in `./hello.sh`."""
    is_recipe = any(posixpath.basename(path) in names for names in RECIPES.values())
    return is_recipe or bool(CHECKING.search(path))


def run_by(checkout: Repository, subfolder: str, command: str, base: str) -> set[str]:
    """The paths that the command may run, and those that they run in turn, as the base has them."""
    found = list(dict.fromkeys(_named(command, {subfolder})))
    for path in itertools.islice(found, MAX_READ):  # the list grows meanwhile
        commands = _without_starting(path, _read(checkout, base, path))
        named = set(_named(commands, {subfolder, posixpath.dirname(path)}))
        if new := sorted(named - set(found))[:MAX_NAMED]:
            found += checkout.attempt(
                "--literal-pathspecs", "ls-tree", "--name-only", "-z", base, "--", *new
            ).fields
    return set(found)


def _read(checkout: Repository, tree: str, path: str) -> str:
    """A script's commands. Of a link, git gives the target, which reads as a command too."""
    text = checkout.answer("cat-file", "blob", f"{tree}:{path}")[:MAX_SCRIPT_CHARS]
    if not path.endswith(PACKAGE):
        return text
    try:
        return "\n".join(f"{line}\n#{name}" for name, line in json.loads(text)["scripts"].items())
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return text


def _without_starting(path: str, commands: str) -> str:
    if path.endswith(PACKAGE):
        return STARTING_SCRIPT.sub("", commands)
    return STARTING_TARGET.sub("", commands) if posixpath.basename(path) in RECIPES["make"] else commands


def _named(text: str, folders: set[str]) -> Iterator[str]:
    """The paths in the repository that shell commands may run, if they start in one of `folders`."""
    text = re.sub(r"[\"'\0]", "", OWN_FOLDER.sub(".", text)).replace("\\\n", " ")
    for line in re.split(r"[\n;&|()`{}]", text):
        words = line.strip().lstrip("@").split()
        for option, value in itertools.pairwise(words):
            if option in FOLDER_OPTIONS and len(folders) < MAX_READ:
                folders = folders | {posixpath.join(folder, value) for folder in folders}
        for name in _programs(words):
            paths = (posixpath.normpath(posixpath.join(folder, name)) for folder in sorted(folders))
            yield from (path for path in paths if path != "." and not path.startswith(("/", "..")))


def _programs(words: list[str]) -> Iterator[str]:
    """The files that one command runs. Those that it only gets as arguments are its data."""
    for number, word in enumerate(words):
        name = posixpath.basename(word)
        if PREFIX.fullmatch(word) or INTERPRETER.fullmatch(name):
            continue
        if name in RECIPES:
            yield from RECIPES[name]
            yield from (words[at + 1] for at in range(number, len(words) - 1) if words[at] == "-f")
        elif number and words[number - 1] == "-m":
            module = word.replace(".", "/")
            yield from (f"{module}.py", f"{module}/__main__.py")
        else:
            yield word
        return
