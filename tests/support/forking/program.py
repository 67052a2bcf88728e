"""Loads Commander once in the fork server, and runs it in each fork."""

import gc
import importlib
import os
import runpy
import shutil
import sys
import tempfile
import time

from django.conf import settings
from django.core import checks, management
from django.db import connections
from django.db.migrations.loader import MigrationLoader

from core import loading
from tests.support.forking.client import CHECKOUT

ENTRY_POINT = CHECKOUT / "manage.py"
# Nothing reads these while it is imported. A fork in which any other setting differs starts afresh.
SETTINGS_OF_A_HOME = {"HOME", "SECRET_KEY", "DATABASES", "SESSION_COOKIE_NAME", "CSRF_COOKIE_NAME"}
# Not the web server's own module, whose import makes an event loop.
LOADED_BY_A_SERVER = (
    "commander_site.asgi",
    "commander_site.web_server.protocols",
    "node.wire.detached",
    "node.wire.remote",
)


def load():
    """Does the imports and fills the caches that every start would, and returns the settings."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "commander_site.settings"
    loaded_with = _read_settings()
    loading.set_up_django()
    checks.run_checks()
    MigrationLoader(None)
    for name in ("serve", "indexer"):
        management.load_command_class(management.get_commands()[name], name)
    for module in LOADED_BY_A_SERVER:
        importlib.import_module(module)
    connections.close_all()
    # Code that has kept this home's path now fails, where it would have shared the folder between tests.
    shutil.rmtree(settings.HOME)
    settings.HOME.touch()
    gc.freeze()
    return loaded_with


def move_to_own_home(loaded_with):
    """Takes the settings of this fork's environment. False if that needs a new interpreter."""
    tempfile.tempdir = None
    time.tzset()
    try:
        own = _read_settings()
    except Exception:  # the program itself must be the one to report it
        return False
    changed = {name for name in own | loaded_with if own.get(name) != loaded_with.get(name)}
    database = connections.settings["default"]
    if changed - SETTINGS_OF_A_HOME or own["DATABASES"]["default"]["ENGINE"] != database["ENGINE"]:
        return False
    database.update(own["DATABASES"]["default"])
    for name in changed - {"DATABASES"}:
        setattr(settings, name, own[name])
    return True


def run(arguments):
    sys.argv[1:] = arguments
    runpy.run_path(str(ENTRY_POINT), run_name="__main__")


def _read_settings():
    found = runpy.run_path(str(CHECKOUT / "commander_site/settings.py"))
    return {name: value for name, value in found.items() if name.isupper()}
