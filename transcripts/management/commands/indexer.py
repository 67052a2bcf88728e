import logging
import socket
from argparse import ArgumentParser
from typing import Any

from core import audit
from core.commands import ServiceCommand
from transcripts.scanning import indexer


class Command(ServiceCommand):
    help = "Keep scanning until standard input ends. `commander serve` runs this itself."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "descriptor", type=int, nargs="?", help="of the socket on which it is asked for work"
        )

    def handle(self, *args: Any, descriptor: int | None, **options: Any) -> None:
        audit.logger.setLevel(logging.INFO)
        indexer.serve(None if descriptor is None else socket.socket(fileno=descriptor))
