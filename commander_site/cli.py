"""The `commander` program: Django's commands, on a home that is made ready first."""

import gc
import os
import sys

from commander_site import __version__

WITHOUT_DATABASE = {"check", "help", "makemigrations", "migrate", "showmigrations", "spectacular", "version"}
ON_A_READY_HOME = {"indexer"}  # only the server starts it


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(__version__)
        return
    # Set outright: a shell may carry another Django project's.
    is_lean = arguments[:1] == ["usage"]
    os.environ["DJANGO_SETTINGS_MODULE"] = f"commander_site.{'ledger_settings' if is_lean else 'settings'}"
    gc.disable()  # starting up makes little garbage, and looking for it costs a tenth of the time

    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    try:
        django.setup()
        if _needs_database(arguments) and arguments[0] in get_commands():
            from core.startup import prepare

            prepare(migrate=_migrate_with_every_app if is_lean else None)
    except ImproperlyConfigured as error:
        sys.exit(f"commander: {error}")
    gc.freeze()
    gc.enable()
    execute_from_command_line(["commander", *arguments])


def _needs_database(arguments: list[str]) -> bool:
    is_exempt = not arguments or arguments[0] in WITHOUT_DATABASE | ON_A_READY_HOME
    return not is_exempt and not {"-h", "--help"} & set(arguments)


def _migrate_with_every_app() -> None:
    import subprocess

    command = [sys.executable, "-P", "-m", "commander_site", "migrate", "--verbosity=0", "--skip-checks"]
    if code := subprocess.call(command, env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}):
        sys.exit(code)
