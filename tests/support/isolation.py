"""A pytest plugin that swaps the whole environment for a scratch one before anything else loads.

Whoever runs the tests may be logged in to Claude Code. No test may see that login or spend on it.
"""

import atexit
import os
import shutil
import tempfile

KEPT_PREFIXES = ("COMMANDER_TEST_", "PYTEST_")

scratch = tempfile.mkdtemp(prefix="commander-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)

kept = {name: value for name, value in os.environ.items() if name.startswith(KEPT_PREFIXES)}
kept.setdefault("COMMANDER_TEST_RUN_FOLDER", scratch)  # the workers of a run share their parent's
search_path = os.environ["PATH"]
os.environ.clear()
os.environ.update(
    kept,
    PATH=search_path,
    HOME=scratch,
    COMMANDER_HOME=f"{scratch}/commander",
    LANG="C.UTF-8",
    SHELL="/bin/sh",
)
if database_url := kept.get("COMMANDER_TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = database_url
