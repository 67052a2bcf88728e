"""Confines a check: it writes only in its checkout, has no network, and sees no credential."""

import contextlib
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from common import home, processes
from node.checks import credentials
from node.checks.data import CannotConfine, CheckRequest
from node.git.repository import Repository
from node.git.worktrees import GIT_CRYPT
from node.shell import login_shell

TRIAL_TIMEOUT_S = 10
# Root would keep the capability to take the mounts away.
ISOLATION = (
    *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
)
# Other programs keep their sockets in these, so a check gets empty ones.
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/run", "/var/run")
# In a checkout, these say what git and Claude Code run outside any sandbox.
GUARDED = (".git", ".claude", ".mcp.json")
INSTALL = (
    "Install Anthropic's sandbox runtime with `npm install -g @anthropic-ai/sandbox-runtime`."
    if sys.platform == "darwin"
    else "Install bubblewrap with `sudo apt-get install bubblewrap` or your system's package manager."
)


@dataclass(frozen=True)
class Boundary:
    """What a confined check may reach. Every path is a real one, with no link in it."""

    checkout: Path
    guarded: list[Path]  # read-only, though in the checkout
    hidden: list[Path]
    needed: list[Path]  # readable, even within a folder that is hidden or shared
    cleaned: dict[Path, bytes]  # files that are shown with other content
    git_folder: Path | None  # readable, though in the project


def require_program() -> str:
    """The path of bubblewrap, or else of Anthropic's sandbox runtime, which uses bubblewrap on Linux."""
    search_path = login_shell.login().variables["PATH"]
    opening = "This is the code of a sandboxed agent or of a fork, so its check must run in a sandbox."
    if bubblewrap := shutil.which("bwrap", path=search_path):
        try:
            trial = processes.run([bubblewrap, *ISOLATION, "/bin/sh", "-c", ":"], timeout_s=TRIAL_TIMEOUT_S)
        except OSError as error:
            raise CannotConfine(f"{opening} bubblewrap cannot be run: {error}. Reinstall it.") from error
        if trial.failed:
            raise CannotConfine(
                f"{opening} bubblewrap cannot make one here ({trial.tail[:200] or 'it did not answer'}). "
                "Allow it user namespaces, which containers and AppArmor often deny."
            )
        return bubblewrap
    if sys.platform == "darwin" and (runtime := shutil.which("srt", path=search_path)):
        return runtime
    raise CannotConfine(f"{opening} {INSTALL}")


def confine(command: Sequence[str], request: CheckRequest, own_home: Path, scratch: Path) -> list[str]:
    """The command line that runs `command` confined. `scratch` is a folder that lasts as long as it does."""
    program, boundary = require_program(), boundary_of(request, own_home, scratch)
    if Path(program).name == "srt":
        return in_sandbox_runtime(program, command, boundary, scratch)
    return [program, *ISOLATION, *_mounts(boundary, scratch), "--setenv", "TMPDIR", "/tmp", "--", *command]


def empty_folder(scratch: Path) -> Path:
    """What stands in for the project's folder in a fork's check."""
    folder = scratch.resolve() / "project"
    folder.mkdir(exist_ok=True)
    return folder


def boundary_of(request: CheckRequest, own_home: Path, scratch: Path) -> Boundary:
    variables = login_shell.login().variables
    checkout = Path(request.folder).resolve()
    # The project's repository is asked, since the agent can write the checkout's link to it.
    project = Repository(Path(request.project_path))
    git_folder = (project.top / project.answer("rev-parse", "--git-common-dir")).resolve()
    own = [own_home, home.socket_folder(own_home), home.worktree_folder(own_home), *map(Path, request.hidden)]
    if not request.is_trusted:
        own += [path for path in _real(_with_ignored_files(project, git_folder)) if path != git_folder]
    hidden = _real([*own, *credentials.stores(variables)])
    source = project.top if request.is_trusted else empty_folder(scratch)
    borrowed = [] if request.is_standalone else [source, git_folder]
    programs = _real(Path(folder) for folder in variables["PATH"].split(os.pathsep) if os.path.isabs(folder))
    programs = [folder for folder in programs if not any(map(folder.is_relative_to, hidden))]
    guarded = [
        folder / name for folder in {checkout, (checkout / request.subfolder).resolve()} for name in GUARDED
    ]
    return Boundary(
        checkout=checkout,
        guarded=[path for path in guarded if path.is_relative_to(checkout) and not path.is_symlink()],
        hidden=hidden,
        needed=[*_real([Path(variables["HOME"]), *borrowed, *map(Path, request.shown)]), *programs],
        cleaned=credentials.cleaned_configs(project),
        git_folder=None if request.is_standalone else git_folder,
    )


def _with_ignored_files(project: Repository, git_folder: Path) -> list[Path]:
    """The repository's checkouts, and the keys to its encrypted files."""
    lines = project.git("worktree", "list", "--porcelain", "-z").fields
    folders = [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]
    top = project.top / project.answer("rev-parse", "--show-toplevel")  # a submodule's is not listed
    return [top, *folders, git_folder / GIT_CRYPT]


def _real(paths: Iterable[Path]) -> list[Path]:
    return sorted({Path(os.path.realpath(path)) for path in paths if os.path.exists(path)})


def _mounts(boundary: Boundary, scratch: Path) -> list[str]:
    """bubblewrap's arguments. A path's last rule holds, and a deeper path is mounted over its parents."""
    emptied = _real(map(Path, SHARED_FOLDERS))
    covered = [*emptied, *boundary.hidden]
    shown = [path for path in boundary.needed if any(map(path.is_relative_to, covered))]
    rules = {path: ["--ro-bind", str(path)] for path in shown}
    for path in covered:
        rules[path] = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
    for path in _sockets():  # a read-only mount does not stop a connection
        if any(map(path.is_relative_to, shown)) or not any(map(path.is_relative_to, covered)):
            rules[path] = ["--ro-bind", os.devnull]
    for number, (path, content) in enumerate(boundary.cleaned.items()):
        copy = scratch / f"config-{number}"
        copy.write_bytes(content)
        rules[path] = ["--ro-bind", str(copy)]
    rules[boundary.checkout] = ["--bind", str(boundary.checkout)]
    for path in boundary.guarded:
        if path.exists():
            rules[path] = ["--ro-bind", str(path)]
        elif path.name == ".claude":  # this leaves an empty folder, which git does not see
            rules[path] = ["--tmpfs"]
    return [word for path in sorted(rules) for word in (*rules[path], str(path))]


def _sockets() -> list[Path]:
    """The sockets that programs on this machine have bound to a path."""
    found = []
    with contextlib.suppress(OSError):
        for line in os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines():
            name = line.split(maxsplit=7)[-1]
            with contextlib.suppress(OSError):
                if name.startswith("/") and not name.startswith("/dev/") and Path(name).is_socket():
                    found.append(Path(name))
    return _real(found)


def _git_files(boundary: Boundary) -> list[str]:
    """What git needs, if the project's folder is hidden. In the runtime, what is allowed beats a denial."""
    if not (boundary.git_folder and any(map(boundary.git_folder.is_relative_to, boundary.hidden))):
        return []
    denied = {*boundary.hidden, *boundary.cleaned}
    return [str(path) for path in boundary.git_folder.iterdir() if path not in denied]


def in_sandbox_runtime(program: str, command: Sequence[str], boundary: Boundary, scratch: Path) -> list[str]:
    temporary = scratch.resolve() / "tmp"
    temporary.mkdir()
    writable = [str(boundary.checkout), str(temporary)]
    settings = {
        "network": {"allowedDomains": [], "deniedDomains": []},
        "filesystem": {
            "denyRead": [str(path) for path in (*boundary.hidden, *boundary.cleaned)],
            "allowRead": [*writable, *_git_files(boundary)],
            "allowWrite": writable,
            "denyWrite": [str(path) for path in boundary.guarded],
        },
    }
    settings_file = scratch / "sandbox.json"
    settings_file.write_text(json.dumps(settings))
    # The runtime exits with 0 if its command is ended by SIGTERM, so success must leave a mark.
    mark = shlex.quote(str(temporary / "passed"))
    inner = f"{shlex.join(['env', f'TMPDIR={temporary}', *command])} && : > {mark}"
    runtime = shlex.join([program, "--settings", str(settings_file), "-c", inner])
    return ["/bin/sh", "-c", f"{runtime} && test -e {mark}"]
