"""The part of `wiring` that `commander usage` needs. The rest would take longer to load than it runs."""

from typing import Any

from core import accounts, startup
from transcripts.scanning import readers
from usage import extractor, side_requests


def readers_of_usage() -> list[readers.Extractor[Any] | readers.Intake]:
    spools = side_requests.SpoolIntake()
    return [extractor.LedgerExtractor(), readers.Intake("side requests", spools.run, spools.paths)]


def install() -> None:
    """Runs once, in place of `wiring.install`."""
    startup.seeds = [accounts.seed]
    for work in readers_of_usage():
        readers.register(work)
