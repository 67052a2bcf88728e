"""The part of `commander_site.wiring` that `commander usage` needs."""

from typing import Any

from transcripts.scanning import readers
from usage import extractor, side_requests


def readers_of_usage() -> list[readers.Extractor[Any] | readers.Intake]:
    spools = side_requests.SpoolIntake()
    return [extractor.LedgerExtractor(), readers.Intake("side requests", spools.run, spools.paths)]


def install() -> None:
    """Runs once, when Django has loaded the apps."""
    for work in readers_of_usage():
        readers.register(work)
