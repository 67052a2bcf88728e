import sys
from typing import Any

from django.core.management.base import BaseCommand

from automation.client.main import main


class ClientCommand(BaseCommand):
    """Lists a client in `commander help`. The program itself runs it earlier, without Django."""

    def print_help(self, program: Any, name: str) -> None:
        main(name, ["--help"])

    def run_from_argv(self, argv: list[str]) -> None:
        sys.exit(main(argv[1], argv[2:]))
