"""Installs a node. `installing.py` sends this file to a host's Python, with a call of `main` at its end.

It may use the standard library only. What it makes is in one folder, outside the user's PATH:

    commander           runs the present code with the present libraries
    code-<digest>/      the node's code
    python-<digest>/    a virtual environment, unless the host's Python has the libraries
"""

import base64
import fcntl
import hashlib
import importlib.metadata
import json
import os
import shlex
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

MARK = "commander-install"
FOLDER = "claude-commander-node/programs"
KEPT = 3  # of each kind of folder, since a running agent's holder was started from an earlier one
EXACT = ("pyghostty",)  # the holder uses its C interface
ENTRY = "import sys; sys.path.insert(0, sys.argv[1]); from node.wire.serving import main; main(sys.argv[3:])"
TRIAL = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "import node.wire.serving, node.holder.process.startup, node.launches.telemetry_forwarder"
)


class InstallFailure(Exception):
    """The text names what is missing, and the remedy."""


def problem_of(*command: str | Path) -> str:
    """The end of what a command printed, if it failed."""
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, cwd="/")
    printed = " ".join((ended.stderr or ended.stdout).decode(errors="replace").split())
    return (printed[-400:] or f"exit code {ended.returncode}") if ended.returncode else ""


def unpack(folder: Path, files: dict[str, str]) -> None:
    """Writes the files that differ, so that a second run repairs a first one that was cut short."""
    for name, text in files.items():
        path, content = folder / name, text.encode()
        if not (path.is_file() and path.read_bytes() == content):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    folder.touch()


def has_libraries(libraries: dict[str, str]) -> bool:
    try:
        found = {name: importlib.metadata.version(name) for name in libraries}
    except importlib.metadata.PackageNotFoundError:
        return False
    return all(found[name] == libraries[name] for name in EXACT)


def python_for(code: Path, libraries: dict[str, str]) -> Path:
    """A Python that can run the code: this one, or else a virtual environment's."""
    if has_libraries(libraries) and not problem_of(sys.executable, "-I", "-c", TRIAL, code):
        return Path(sys.executable)
    pins = [f"{name}=={version}" for name, version in libraries.items()]
    folder = code.with_name("python-" + hashlib.sha256(repr([sys.version, pins]).encode()).hexdigest()[:12])
    python, finished = folder / "bin/python", folder / "finished"
    if not finished.exists() or not python.exists() or problem_of(python, "-I", "-c", TRIAL, code):
        if problem := problem_of(sys.executable, "-m", "venv", "--clear", folder):
            raise InstallFailure(
                "Its Python cannot make a virtual environment. On Debian and Ubuntu, install python3-venv. "
                f"It printed: {problem}"
            )
        pip = ["-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check"]
        if problem := problem_of(python, *pip, "--retries=2", "--only-binary=:all:", *pins):
            raise InstallFailure(
                "pip could not install the node's libraries there. Let it reach PyPI, or name a mirror in "
                f"the host's pip.conf. It printed: {problem}"
            )
        if problem := problem_of(python, "-I", "-c", TRIAL, code):
            raise InstallFailure(f"The node cannot run there: {problem}")
        finished.touch()
    folder.touch()
    return python


def write_program(program: Path, python: Path, code: Path) -> None:
    draft = program.with_suffix(".new")
    draft.write_text(f'#!/bin/sh\nexec {shlex.join([str(python), "-I", "-c", ENTRY, str(code)])} "$@"\n')
    draft.chmod(0o700)
    draft.replace(program)


def remove_oldest(folder: Path) -> None:
    for kind in ("code-*", "python-*"):
        for old in sorted(folder.glob(kind), key=os.path.getmtime)[:-KEPT]:
            shutil.rmtree(old, ignore_errors=True)


def main(packed: str) -> None:
    order = json.loads(zlib.decompress(base64.b64decode(packed)))
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", FOLDER, order["key"])
    program, code = folder.absolute() / "commander", folder.absolute() / f"code-{order['version']}"
    os.umask(0o077)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "install.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            unpack(code, order["files"])
            write_program(program, python_for(code, order["libraries"]), code)
            remove_oldest(folder)
    except (InstallFailure, OSError) as error:
        print(f"\n{MARK} failed {error}")
        if not os.path.exists(program):  # nothing runs from here, and the host may never be added
            shutil.rmtree(folder, ignore_errors=True)
    else:
        # The server passed a word in quotes. ssh gives its arguments to a shell, which takes them off.
        print(f"\n{MARK} done {program if sys.argv[1].startswith(chr(39)) else shlex.quote(str(program))}")
