"""Tries whether the CLI's sandbox can work on this machine."""

import shutil
import sys

from common import processes
from node.shell import login_shell

PROGRAMS = {"bwrap": "bubblewrap", "socat": "socat"}  # and the package of each
TRIAL = ("--ro-bind", "/", "/", "--unshare-pid", "--unshare-net", "--proc", "/proc", "/bin/sh", "-c", ":")
TRIAL_TIMEOUT_S = 10


def problem() -> str | None:
    """Why the sandbox cannot work here, and what to do about it."""
    if sys.platform == "darwin":  # it is part of the system
        return None
    search_path = login_shell.login().variables["PATH"]
    found = {program: shutil.which(program, path=search_path) for program in PROGRAMS}
    if missing := [package for program, package in PROGRAMS.items() if not found[program]]:
        return (
            f"The sandbox needs {' and '.join(missing)}. Install with `sudo apt-get install "
            f"{' '.join(missing)}` or your system's package manager, or launch without the sandbox."
        )
    try:
        trial = processes.run([str(found["bwrap"]), *TRIAL], timeout_s=TRIAL_TIMEOUT_S)
    except OSError as error:
        return f"bubblewrap cannot be run: {error}. Reinstall it, or launch without the sandbox."
    if trial.failed:
        cause = trial.tail[:200] or "it did not answer"
        return (
            f"bubblewrap cannot make a sandbox here ({cause}). Allow it user "
            "namespaces, which containers and AppArmor often deny, or launch without the sandbox."
        )
    return None
