"""Release 0.1.0's own code, from this repository's history, run with today's libraries."""

import subprocess
import sys

from tests.support.lab import CHECKOUT

COMMIT = "07ebac2"


def check_out(folder):
    """Fills an empty folder, and returns the command that stands for `commander`."""
    archive = subprocess.run(["git", "archive", COMMIT], cwd=CHECKOUT, capture_output=True)
    assert archive.returncode == 0, f"This needs commit {COMMIT}. Run `git fetch --unshallow`."
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return (sys.executable, str(folder / "manage.py"))
