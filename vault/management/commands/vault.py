import sys
from typing import Any

from django.core.management.base import BaseCommand

from vault import command_line, local


class Command(BaseCommand):
    """Lists the command in `commander help`. The program runs it earlier, before Django picks a home."""

    help = "Store and use secrets."

    def print_help(self, *names: Any) -> None:
        command_line.parser().print_help()

    def run_from_argv(self, argv: list[str]) -> None:
        sys.exit(command_line.main(argv[2:], local.answer))
