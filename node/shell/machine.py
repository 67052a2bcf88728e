"""What a check of this machine reports."""

import platform
import re
import shutil
from pathlib import Path

from common import processes
from node.shell import login_shell
from node.shell.data import Machine


def examine(home: str) -> Machine:
    login = login_shell.login()
    try:
        said = processes.run(["git", "--version"], env=login.variables, cwd="/", timeout_s=10).text
    except OSError:
        said = ""
    git = re.match(r"git version (\d+)\.(\d+)", said)
    return Machine(
        system=f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        git_version=(int(git[1]), int(git[2])) if git else None,
        free_bytes=shutil.disk_usage(Path(home)).free,
        shell_problem=login.problem,
    )
