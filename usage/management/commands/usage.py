import functools
import sys
from argparse import ArgumentParser
from typing import Any, TextIO, cast

from core.commands import ServiceCommand
from transcripts.scanning import command_line
from usage.command import answering, asking, output


class Command(ServiceCommand):
    help = "Bring the token ledger up to date, then report tokens and their API list price."

    def add_arguments(self, parser: ArgumentParser) -> None:
        asking.add_arguments(parser)

    def handle(
        self, *args: Any, json: bool, csv: bool, days: int | None, timezone: str | None, **_: Any
    ) -> None:
        scan = functools.partial(command_line.scan, sys.stderr, first_only=True)
        answer = answering.after_scan(scan, json=json, csv=csv, days=days, timezone=timezone)
        output.show(answer, cast(TextIO, self.stdout._out))
        for problem in answer["problems"]:
            self.stderr.write(problem, style_func=str)
