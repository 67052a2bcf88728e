"""How Commander starts itself: in this process, or as a child, however it was installed."""

import os
import sys

COMMAND = (sys.executable, "-P", "-m", "commander_site")
# DRF and the admin's theme load these wherever they are installed, for features that Commander does not use.
OPTIONAL_IMPORTS = ("django.contrib.postgres", "markdown", "pygments", "requests")


def search_path() -> dict[str, str]:
    """The variable that lets the child import what this process does."""
    return {"PYTHONPATH": os.pathsep.join(sys.path)}


def set_up_django() -> None:
    """Without the optional imports, which would take a quarter of the time."""
    import django

    sys.modules.update(dict.fromkeys(OPTIONAL_IMPORTS))  # type: ignore[arg-type]
    django.setup()
    for name in OPTIONAL_IMPORTS:
        del sys.modules[name]
