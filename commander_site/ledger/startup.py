"""Makes a home ready for `commander usage`, as `core.startup.prepare` does for other commands."""

import os
import subprocess
import sys

from django.conf import settings

from commander_site import settings as whole_site
from common import home
from core import accounts, own_program, startup

# Migrating needs every app. This command loads them, makes the home ready, and does nothing more.
PREPARING = (*own_program.COMMAND, "shell", "--no-imports", "--command", "pass")


def prepare() -> None:
    with home.locked(settings.HOME / "prepare.lock"):
        if startup.is_migrated(whole_site.INSTALLED_APPS):
            accounts.seed()
            return
    if status := subprocess.call(PREPARING, env=os.environ | own_program.search_path()):
        sys.exit(status)  # it has said why
