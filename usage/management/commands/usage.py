import sys
from argparse import ArgumentParser
from typing import Any, TextIO, cast

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from core.commands import ServiceCommand
from core.models import Account
from transcripts.scanning import command_line
from usage import export, options, printing, reports


class Command(ServiceCommand):
    help = "Bring the token ledger up to date, then report tokens and their API list price."

    def add_arguments(self, parser: ArgumentParser) -> None:
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--json", action="store_true", help="print JSON")
        form.add_argument("--csv", action="store_true", help="print CSV")
        parser.add_argument("--days", type=int, metavar="N", help="only the last N days, today included")
        parser.add_argument("--timezone", metavar="TZ", help="where days start (the setting usage_timezone)")

    def handle(
        self, *args: Any, json: bool, csv: bool, days: int | None, timezone: str | None, **_: Any
    ) -> None:
        if days is not None and not 1 <= days <= reports.MAX_DAYS:
            raise CommandError(f"--days must be from 1 to {reports.MAX_DAYS}. Leave it out for all days.")
        try:
            zone = options.time_zone(timezone or options.TIME_ZONE.get())
            command_line.scan(sys.stderr, first_only=True)
            span = reports.Span(days=days, zone=zone)
        except ValidationError as error:
            raise CommandError(error.messages[0]) from None

        if json:
            self.stdout.write(printing.as_json(reports.report(span)))
        elif csv:
            self.stdout.write(export.as_csv(span), ending="")
        elif span.slices:
            printing.print_tables(reports.report(span), cast(TextIO, self.stdout._out))
        else:
            folders = ", ".join(Account.objects.values_list("config_dir", flat=True))
            self.stdout.write(
                f"No usage {f'since {span.since} ' if span.since else ''}in the transcripts of {folders}."
            )
        for line in command_line.problem_lines():
            self.stderr.write(line)
