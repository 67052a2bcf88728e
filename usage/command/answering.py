"""Works out what `commander usage` prints, in the command itself or in a server's indexer."""

from collections.abc import Callable

from django.core.exceptions import ValidationError

from common.errors import Refusal
from core.models import Account
from transcripts.scanning import command_line, jobs, scanner
from usage import export, options, reports
from usage.command import wording
from usage.command.output import FORMAT, Output


@jobs.in_indexer()
def answer(*, json: bool, csv: bool, days: int | None, timezone: str | None) -> Output:
    """The job that `asking` sends."""
    return after_scan(lambda: scanner.scan(first_only=True), json=json, csv=csv, days=days, timezone=timezone)


def after_scan(
    scan: Callable[[], None], *, json: bool, csv: bool, days: int | None, timezone: str | None
) -> Output:
    """Checks the options, has `scan` bring the ledger up to date, and reports."""
    if days is not None and not 1 <= days <= reports.MAX_DAYS:
        raise Refusal(f"--days must be from 1 to {reports.MAX_DAYS}. Leave it out for all days.")
    try:
        zone = options.time_zone(timezone or options.TIME_ZONE.get())
        scan()
        span = reports.Span(days=days, zone=zone)
    except ValidationError as error:
        raise Refusal(error.messages[0]) from None

    output = Output(format=FORMAT, text="", tables=[], notes=[], problems=command_line.problem_lines())
    if json:
        output["text"] = f"{wording.as_json(reports.report(span))}\n"
    elif csv:
        output["text"] = export.as_csv(span)
    elif span.slices:
        report = reports.report(span, in_detail=False)
        output["tables"], output["notes"] = wording.tables(report), wording.notes_on(report)
    else:
        folders = ", ".join(Account.objects.values_list("config_dir", flat=True))
        since = f"since {span.since} " if span.since else ""
        output["text"] = f"No usage {since}in the transcripts of {folders}.\n"
    return output
