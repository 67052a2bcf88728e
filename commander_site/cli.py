"""The `commander` program: Django's commands, on a home that is made ready first."""

import argparse
import gc
import os
import sys

from automation import client
from commander_site import __version__
from core import instances, own_program

WITHOUT_DATABASE = {"check", "help", "makemigrations", "migrate", "showmigrations", "spectacular", "version"}
ON_A_READY_HOME = {"indexer"}  # only the server starts it
PREPARING_ITSELF = {"backup", "doctor", "restore"}
SETTINGS = {"check": "settings", "serve": "settings", "usage": "ledger_settings"}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(__version__)
        return
    if arguments[:1] == ["vault"]:  # its arguments choose the home, so it starts Django itself
        from vault import command_line, local

        sys.exit(command_line.main(arguments[1:], local.answer))
    arguments = _select_instance(arguments)
    if arguments and arguments[0] in client.COMMANDS:
        from automation.client.main import main as call_server

        sys.exit(call_server(arguments[0], arguments[1:]))
    module = SETTINGS.get(arguments[0] if arguments else "", "command_settings")
    is_lean = module == "ledger_settings"
    # Set outright: a shell may carry another Django project's.
    os.environ["DJANGO_SETTINGS_MODULE"] = f"commander_site.{module}"
    gc.disable()  # starting up makes little garbage, and looking for it costs a tenth of the time

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    try:
        own_program.set_up_django()
        if arguments in ([], ["help"], ["--help"], ["-h"]):
            from commander_site import overview

            print(overview.text())
            return
        if _needs_database(arguments) and arguments[0] in get_commands():
            from core.startup import prepare

            prepare(migrate=_migrate_with_every_app if is_lean else None)
            if arguments[0] == "scan":
                _refuse_other_home()
        gc.freeze()
        gc.set_threshold(20_000)  # at the usual 700, looking for garbage doubles a long report's time
        gc.enable()
        execute_from_command_line(["commander", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(f"commander: {error}")


def _select_instance(arguments: list[str]) -> list[str]:
    """Takes `--instance dev`, which every command accepts, out of the arguments."""
    parser = argparse.ArgumentParser(prog="commander", add_help=False, allow_abbrev=False)
    parser.add_argument("--instance", choices=("dev", "prod"), default="prod")
    end = arguments.index("--") if "--" in arguments else len(arguments)
    chosen, rest = parser.parse_known_args(arguments[:end])
    try:
        instances.select(chosen.instance)
    except OSError as error:
        sys.exit(f"commander: the home folder cannot be used: {error}")
    return rest + arguments[end:]


def _needs_database(arguments: list[str]) -> bool:
    is_exempt = not arguments or arguments[0] in WITHOUT_DATABASE | ON_A_READY_HOME | PREPARING_ITSELF
    return not is_exempt and not {"-h", "--help"} & set(arguments)


def _refuse_other_home() -> None:
    from operations import ownership

    try:
        ownership.refuse_stranger()
    except ownership.OtherHome as refusal:
        sys.exit(f"commander: {refusal}")


def _migrate_with_every_app() -> None:
    import subprocess

    command = [*own_program.COMMAND, "migrate", "--verbosity=0", "--skip-checks"]
    if code := subprocess.call(command, env=os.environ | own_program.search_path()):
        sys.exit(code)
