"""Takes the side requests of Commander's own launches from their spools into the ledger."""

import json
import logging
from pathlib import Path

from django.conf import settings
from django.db import DataError, IntegrityError, transaction

from claude_code.telemetry import spool
from claude_code.telemetry.events import SEARCH_SOURCE, SideRequest
from claude_code.telemetry.spool import SpoolReader
from claude_code.transcript.bills import Bill, Charge, Terms
from claude_code.transcript.layout import CONVERSATION_ID
from core.models import Host
from transcripts.mirror import copying, places
from usage import ledger, price_list, reconciling
from usage.ledger import Claim, Distance, Response
from usage.models import Coverage, band_of
from usage.prices import Pricer

logger = logging.getLogger(__name__)

MOST_SEARCHES = 100


def spools(host_id: int | None = None) -> Path:
    return (Path(settings.HOME) if host_id is None else places.folder(host_id)) / "spools"


def as_response(request: SideRequest, account_id: int, place: Terms) -> tuple[str, Response]:
    """Makes the key and the entry of a side request. An event does not tell the `place` that served it."""
    terms = Terms.SIDE | (Terms.FAST if request.is_fast else Terms.USUAL)
    bill = Bill((Charge(request.model, request.tokens),), _searches(request, terms), terms | place)
    distance = Distance.IN_SUBAGENT if request.is_subagent else Distance.OWN_TURN
    claim = Claim(request.conversation_id, account_id, distance)
    prefix = ledger.MAYBE_SIDE if request.may_be_recorded else ledger.SURELY_SIDE
    return prefix + request.id, Response(int(request.at), bill, claim, ms=int(request.at % 1 * 1000))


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
        self._folders: list[Path] = []

    def run(self) -> None:
        known, self._readers = self._readers, {}
        hosts = Host.objects.exclude(phase=Host.Phase.GONE).values_list("pk", flat=True)
        machines = (None, *(hosts if places.top().exists() else ()))
        self._folders = [spools(host_id) for host_id in machines]
        for host_id in machines:
            for path in spools(host_id).glob(f"*{spool.SUFFIX}"):
                try:
                    self._take(known.get(path) or SpoolReader(path), path, host_id)
                except (ValueError, OverflowError, DataError, IntegrityError):
                    if host_id is None:
                        raise
                    logger.exception("The spool %s cannot be counted, and is deleted", path)
                    path.unlink()

    def paths(self) -> list[Path]:
        """The spools that the last run read, and their folders."""
        return [*self._folders, *self._readers]

    def _take(self, reader: SpoolReader, path: Path, host_id: int | None) -> None:
        marker = path.with_suffix(places.ENDED_SUFFIX)
        # Looked at before the spool is read: once a launch's folder is gone, nothing more is written.
        is_running = (Path(settings.HOME) / "runtime" / path.stem).exists()
        has_ended = not is_running if host_id is None else marker.exists()
        before = _heard(path.stem, reader, has_ended=False)
        requests = reader.read()
        heard = _heard(path.stem, reader, has_ended=has_ended)
        if requests or heard != before:
            _store(requests, reader.account_id, heard, host_id)
        if has_ended:
            path.unlink()
            marker.unlink(missing_ok=True)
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
def _store(
    requests: list[SideRequest], account_id: int, heard: dict[str, Times], host_id: int | None
) -> None:
    if host_id is not None:  # a node speaks only for its own accounts and conversations
        if str(account_id) not in copying.folders_of(host_id):
            return
        names = set(filter(CONVERSATION_ID.fullmatch, heard))
        names -= ledger.foreign_conversations(names, host_id)
        heard = {name: heard[name] for name in names}
        requests = [
            request for request in requests if request.conversation_id in names and request.is_plausible
        ]
    for name, times in heard.items():
        coverage, _ = Coverage.objects.get_or_create(pk=name)
        coverage.heard = json.dumps(json.loads(coverage.heard) | times)
        coverage.save()
    terms = {name: ledger.place_terms_of(name) for name in {request.conversation_id for request in requests}}
    responses = dict(as_response(request, account_id, terms[request.conversation_id]) for request in requests)
    foreign = set() if host_id is None else ledger.foreign_keys(responses, host_id)
    ledger.add({key: response for key, response in responses.items() if key not in foreign})
    reconciling.reconcile(heard)
