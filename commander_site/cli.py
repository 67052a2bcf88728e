"""The `commander` program: Django's commands, on a home that is made ready first."""

import os
import sys

from commander_site import __version__

WITHOUT_DATABASE = {"check", "help", "makemigrations", "migrate", "showmigrations", "spectacular", "version"}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(__version__)
        return
    # Set outright: a shell may carry another Django project's.
    os.environ["DJANGO_SETTINGS_MODULE"] = "commander_site.settings"

    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    try:
        django.setup()
        if _needs_database(arguments) and arguments[0] in get_commands():
            from core.startup import prepare

            prepare()
    except ImproperlyConfigured as error:
        sys.exit(f"commander: {error}")
    execute_from_command_line(["commander", *arguments])


def _needs_database(arguments: list[str]) -> bool:
    return bool(arguments) and arguments[0] not in WITHOUT_DATABASE and not {"-h", "--help"} & set(arguments)
