"""How Commander starts itself as a child process, however it was installed."""

import os
import sys

COMMAND = (sys.executable, "-P", "-m", "commander_site")


def search_path() -> dict[str, str]:
    """The variable that lets the child import what this process does."""
    return {"PYTHONPATH": os.pathsep.join(sys.path)}
