"""Takes the side requests of Commander's own launches from their spools into the ledger."""

import json
from pathlib import Path

from django.conf import settings
from django.db import transaction

from claude_code.telemetry import spool
from claude_code.telemetry.events import SEARCH_SOURCE, SideRequest
from claude_code.telemetry.spool import SpoolReader
from claude_code.transcript.bills import Bill, Charge, Terms
from usage import ledger, price_list, reconciling
from usage.ledger import Claim, Distance, Response
from usage.models import Coverage, band_of
from usage.prices import Pricer

MOST_SEARCHES = 100


def spools() -> Path:
    return Path(settings.HOME) / "spools"


def as_response(request: SideRequest, account_id: int, place: Terms) -> tuple[str, Response]:
    """Makes the key and the entry of a side request. An event does not tell the `place` that served it."""
    terms = Terms.SIDE | (Terms.FAST if request.is_fast else Terms.USUAL)
    bill = Bill((Charge(request.model, request.tokens),), _searches(request, terms), terms | place)
    distance = Distance.IN_SUBAGENT if request.is_subagent else Distance.OWN_TURN
    claim = Claim(request.conversation_id, account_id, distance)
    prefix = ledger.MAYBE_SIDE if request.may_be_recorded else ledger.SURELY_SIDE
    return prefix + request.id, Response(int(request.at), bill, claim)


def _searches(request: SideRequest, terms: Terms) -> int:
    """Counts an event's searches by the fees in its cost, since it has no count of them.

    If the CLI's prices are not the list's, it counts as one search, until the CLI's totals tell the rest.
    """
    if request.source != SEARCH_SOURCE:
        return 0
    band = band_of(request.tokens.prompt)
    for_tokens = Pricer(list_only=True).cost(request.model, int(request.at), terms, band, request.tokens, 0)
    if for_tokens is not None:
        fees = (request.cost_usd - for_tokens) / price_list.WEB_SEARCH_USD
        if abs(fees - round(fees)) < 0.001 and 0 <= round(fees) <= MOST_SEARCHES:
            return round(fees)
    return 1


class SpoolIntake:
    """Reads the spools in each round of a scan. Reading one again changes nothing, so it stores no cursor."""

    def __init__(self) -> None:
        self._readers: dict[Path, SpoolReader] = {}

    def run(self) -> None:
        known, self._readers = self._readers, {}
        for path in spools().glob(f"*{spool.SUFFIX}"):
            # Looked at before the spool is read: once a launch's folder is gone, nothing more is written.
            has_ended = not (Path(settings.HOME) / "runtime" / path.stem).exists()
            reader = known.get(path) or SpoolReader(path)
            before = _heard(path.stem, reader, has_ended=False)
            requests = reader.read()
            heard = _heard(path.stem, reader, has_ended=has_ended)
            if requests or heard != before:
                _store(requests, reader.account_id, heard)
            if has_ended:
                path.unlink()
            else:
                self._readers[path] = reader  # only now, so that after a failure it is read afresh


Times = dict[str, list[int | None]]  # from when and until when, by a name for each stretch


def _heard(launch_id: str, reader: SpoolReader, *, has_ended: bool) -> dict[str, Times]:
    """For each conversation, the times in which no event was lost. One that still lasts has no end."""
    heard: dict[str, Times] = {}
    for stretch in reader.stretches:
        end = int(stretch.last_at) if has_ended or stretch is not reader.stretches[-1] else None
        for name in stretch.conversation_ids:
            heard.setdefault(name, {})[f"{launch_id}:{stretch.first_number}"] = [int(stretch.first_at), end]
    return heard


@transaction.atomic
def _store(requests: list[SideRequest], account_id: int, heard: dict[str, Times]) -> None:
    for name, times in heard.items():
        coverage, _ = Coverage.objects.get_or_create(pk=name)
        coverage.heard = json.dumps(json.loads(coverage.heard) | times)
        coverage.save()
    places = {name: ledger.place_terms_of(name) for name in {request.conversation_id for request in requests}}
    ledger.add(
        dict(as_response(request, account_id, places[request.conversation_id]) for request in requests)
    )
    reconciling.reconcile(heard)
