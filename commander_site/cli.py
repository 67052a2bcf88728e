"""The `commander` program: Django's commands, on a home that is made ready first."""

import argparse
import os
import sys

from automation import client
from commander_site import __version__
from commander_site.examples import commands as examples
from core import instances

SETTINGS, LEDGER_SETTINGS = "commander_site.settings", "commander_site.ledger.settings"
WITHOUT_DATABASE = {"check", "help", "makemigrations", "migrate", "showmigrations", "spectacular", "version"}
ON_A_READY_HOME = {"indexer"}  # only the server starts it
PREPARING_ITSELF = {"backup", "doctor", "restore"}


def main() -> None:
    arguments = sys.argv[1:]
    try:
        _run(arguments)
    finally:  # argparse exits once it has printed the help
        if arguments[1:] in (["--help"], ["-h"]) and (shown := examples.text(arguments[0])):
            print(f"\n{shown}")


def _run(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        print(__version__)
        return
    if arguments[:1] == ["node"]:  # it has no Django, no database and no key
        from node.wire import serving

        serving.main(arguments[1:])
    if arguments[:1] == ["vault"]:  # its arguments choose the home, so it starts Django itself
        from vault import command_line, local

        sys.exit(command_line.main(arguments[1:], local.answer))
    arguments = _select_instance(arguments)
    if client.takes(arguments):
        from automation.client.main import main as call_server

        sys.exit(call_server(arguments[0], arguments[1:]))
    if arguments[:1] == ["usage"]:
        from usage.command import asking

        if asking.print_servers_answer(arguments[1:]):
            return
    _run_in_django(arguments)


def _run_in_django(arguments: list[str]) -> None:
    is_usage = arguments[:1] == ["usage"]
    # Set outright: a shell may carry another Django project's.
    os.environ["DJANGO_SETTINGS_MODULE"] = LEDGER_SETTINGS if is_usage else SETTINGS

    from django.core.exceptions import ImproperlyConfigured

    from core import loading

    try:
        loading.set_up_django()

        from django.core.management import execute_from_command_line, get_commands

        if arguments in ([], ["help"], ["--help"], ["-h"]):
            from commander_site import overview

            print(overview.text())
            return
        if _needs_database(arguments) and arguments[0] in get_commands():
            if is_usage:
                from commander_site.ledger.startup import prepare
            else:
                from core.startup import prepare
            prepare()
            if arguments[0] == "scan":
                _refuse_other_home()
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
