import logging
import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from core import audit
from transcripts.scanning import indexer


class Command(BaseCommand):
    help = "Keep scanning until standard input ends. `commander serve` runs this itself."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "descriptor", type=int, nargs="?", help="of the socket on which it is asked for work"
        )

    def handle(self, *args: Any, descriptor: int | None, **options: Any) -> None:
        audit.logger.setLevel(logging.INFO)
        indexer.serve(None if descriptor is None else socket.socket(fileno=descriptor))
