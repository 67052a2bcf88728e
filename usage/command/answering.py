"""Works out what `commander usage` prints, in the command itself or in a server's indexer."""

import functools
from collections.abc import Callable
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError

from common.errors import Refusal
from core.models import Account
from transcripts.scanning import command_line, jobs, scanner
from usage import export, freshness, options, reports
from usage.command import wording
from usage.command.output import FORMAT, Output


@jobs.in_indexer()
def answer(*, json: bool, csv: bool, days: int | None, timezone: str | None) -> Output:
    """The job that `asking` sends. If the scan finds nothing new, the last answer is given again."""
    zone = _check_options(days, timezone)
    scanner.scan(first_only=True)
    return _with_problems(_kept_output(json, csv, days, zone, freshness.state()))


def after_scan(
    scan: Callable[[], None], *, json: bool, csv: bool, days: int | None, timezone: str | None
) -> Output:
    """Checks the options, has `scan` bring the ledger up to date, and reports."""
    zone = _check_options(days, timezone)
    scan()
    return _with_problems(_output(json, csv, days, zone))


def _check_options(days: int | None, timezone: str | None) -> ZoneInfo:
    if days is not None and not 1 <= days <= reports.MAX_DAYS:
        raise Refusal(f"--days must be from 1 to {reports.MAX_DAYS}. Leave it out for all days.")
    try:
        return options.time_zone(timezone or options.TIME_ZONE.get())
    except ValidationError as error:
        raise Refusal(error.messages[0]) from None


def _with_problems(output: Output) -> Output:
    return {**output, "problems": command_line.problem_lines()}


@functools.lru_cache(maxsize=1)
def _kept_output(json: bool, csv: bool, days: int | None, zone: ZoneInfo, state: object) -> Output:
    return _output(json, csv, days, zone)


def _output(json: bool, csv: bool, days: int | None, zone: ZoneInfo) -> Output:
    span = reports.Span(days=days, zone=zone)
    output = Output(format=FORMAT, text="", tables=[], notes=[], problems=[])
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
