"""What some conversations have cost up to this moment. The ledger is seconds behind, too late for a cap."""

import contextlib
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

from claude_code.hooks import pausing
from claude_code.telemetry import spool
from claude_code.telemetry.events import COMPACTION_SOURCE
from claude_code.telemetry.spool import SpoolReader
from claude_code.transcript import layout, usage_records
from claude_code.transcript.bills import Terms
from claude_code.transcript.lines import GrowingFile, OpenFile
from claude_code.transcript.records import Chunk
from core import nodes
from transcripts.models import ScanCursor
from usage import ledger, reconciling, side_requests, totals
from usage.attribution import Payers
from usage.extractor import LedgerExtractor
from usage.ledger import Claim, Response
from usage.prices import Pricer
from usage.totals import Priced, PricedAmounts

# A hook may wait for a response that the ledger has already read. So the reading starts this far before the
# ledger's cursor, except in the file of a sub-agent that fell silent long before its conversation did.
LOOK_BACK_BYTES = 4 << 20
LONG_SILENT_S = 3600


@dataclass(frozen=True)
class Spend:
    usd: float = 0.0
    responses: int = 0
    unpriced_models: tuple[str, ...] = ()  # their responses are not in `usd`


class LiveTally:
    """Adds to the ledger's count what is newer in the transcripts and in one launch's spool.

    Add to `conversation_ids` whatever it should count. It is not for two threads at once.
    """

    def __init__(self, launch_id: object, config_dir: str, host_id: int | None = None) -> None:
        """For a launch on a host, `config_dir` is the mirror's."""
        self.conversation_ids: set[str] = set()
        self.landmarks = pausing.Landmarks()
        self.events = SpoolReader(spool.path_of(side_requests.spools(host_id), launch_id))
        self.compactions: set[str] = set()  # the ids of those that the events have told of
        self.is_ahead = False  # of the ledger, as far as is known
        self._config_dir = config_dir
        self._transcripts: dict[str, Path] = {}  # by conversation
        # By conversation, and then by the path inside the project's folder, which a move leaves as it is.
        self._files: dict[str, dict[Path, GrowingFile]] = {}
        self._needs_ledger = True  # for lines that are skipped here
        self._responses: dict[str, Response] = {}
        self._sums: ledger.Sums = {}
        self._place = Terms.USUAL

    def read(self) -> None:
        """Takes in what is new in each conversation's file, in those of its sub-agents, and in the spool."""
        self._find_files()
        if self._needs_ledger:
            self.reconcile()
        else:
            self._read_news()

    def reconcile(self) -> None:
        """Reads, and adds what only the ledger has: older lines, deleted files and earlier side requests."""
        self._find_files()  # first, so that the entries reach at least as far as the cursors
        kept = {
            key: response
            for responses in ledger.of_conversations(self.conversation_ids).values()
            for key, response in responses.items()
            if not response.claim.is_copy
        }
        self._drop([key for key in self._responses if key.startswith(ledger.MADE_UP_KEY)])
        self._read_news()
        made_up = {key: kept[key] for key in kept if key.startswith(ledger.MADE_UP_KEY)}
        for key in kept.keys() - made_up.keys():
            self._add(key, kept[key])
        self._drop(reconciling.repeats_of_recorded(self._responses))
        # Until the ledger has read a request, it may hold that request as a part of a shortfall.
        unread = [response.at for key, response in self._responses.items() if key not in kept]
        for key, response in made_up.items():
            if response.at < min(unread, default=math.inf):
                self._add(key, response)
        self._needs_ledger, self.is_ahead = False, bool(unread)

    def spend(self) -> Spend:
        counted = price(self._sums, Pricer())
        return replace(counted, usd=round(counted.usd + sum(self._unheard_usd().values()), 6))

    def pieces(self, payers: Payers) -> list[Priced]:
        """The same dollars as `spend`, by conversation and time."""
        pricer = Pricer()
        counted = totals.priced_sums(self._sums, pricer)
        unheard = [
            Priced(
                int(self.events.last_totals[name].at),
                name,
                0,
                False,
                "",
                Terms.SIDE,
                PricedAmounts(cost_usd=usd),
            )
            for name, usd in self._unheard_usd().items()
        ]
        return [*payers.divided(counted, pricer, lambda _: self._responses.values()), *unheard]

    def has_recorded_response(self) -> bool:
        return any(Terms.SIDE not in response.bill.terms for response in self._responses.values())

    def _unheard_usd(self) -> dict[str, float]:
        """Where events were lost or go elsewhere: how far the status line's total is ahead of the count."""
        if self.events.has_heard_all:
            return {}
        unheard = {}
        for name, last in self.events.last_totals.items():
            first, sums = self.events.first_totals[name], ledger.Sums()
            for response in self._responses.values():
                is_in_total = response.at <= last.at or Terms.MADE_UP in response.bill.terms
                if response.claim.claude_session_id == name and response.at >= int(first.at) and is_in_total:
                    ledger.tally(sums, [response])
            counted = price(sums, Pricer(list_only=True))
            if not counted.unpriced_models:  # or the CLI's price is a guess
                unheard[name] = max(last.usd - first.usd - counted.usd, 0.0)
        return unheard

    def _find_files(self) -> None:
        for conversation_id in self.conversation_ids:
            if (transcript := self._find_transcript(conversation_id)) is None:
                continue
            files = self._files.setdefault(conversation_id, {})
            of_sub_agents = layout.walk(str(transcript.with_suffix("")), {})
            for path in (transcript, *(Path(path) for path, _ in of_sub_agents)):
                name = path.relative_to(transcript.parent)
                if name in files:
                    files[name].path = path
                    continue
                with contextlib.suppress(FileNotFoundError):
                    files[name] = GrowingFile(path, _first_to_read(path, transcript))
                    self._needs_ledger |= files[name].offset > 0

    def _find_transcript(self, conversation_id: str) -> Path | None:
        """Finds a transcript, and again when it has moved, as it does when its agent enters a worktree."""
        known = self._transcripts.get(conversation_id)
        if known and known.exists():
            return known
        if found := nodes.local().transcripts.find(self._config_dir, conversation_id):
            self._transcripts[conversation_id] = Path(found)
            self._place = self._place or ledger.place_terms_of(conversation_id)
        return Path(found) if found else None

    def _read_news(self) -> None:
        has_news = False
        for conversation_id, files in self._files.items():
            for file in files.values():
                with contextlib.suppress(FileNotFoundError):
                    for chunk in file.new_chunks():
                        self._count(chunk, conversation_id)
                        self.landmarks.note(file.path.name, chunk)
                        has_news = True
        for request in self.events.read():
            self._add(*side_requests.as_response(request, 0, self._place))
            if request.source == COMPACTION_SOURCE:
                self.compactions.add(request.id)
            has_news = True
        if has_news:
            self.is_ahead = True
            self._drop(reconciling.repeats_of_recorded(self._responses))

    def _count(self, chunk: Chunk, conversation_id: str) -> None:
        for sighting in usage_records.sightings(usage_records.records_in(chunk), chunk.problems):
            asked_in = sighting.asked_in or conversation_id
            if asked_in in self.conversation_ids:  # or it is a fork's copy of its parent
                self._add(sighting.key, Response(sighting.at, sighting.bill, Claim(asked_in, 0), sighting.ms))
                self._place = sighting.bill.terms.place

    def _add(self, key: str, response: Response) -> None:
        if kept := self._responses.get(key):
            if (response := ledger.merge(kept, response)) == kept:
                return
            ledger.tally(self._sums, [kept], sign=-1)
        self._responses[key] = response
        ledger.tally(self._sums, [response])

    def _drop(self, keys: list[str]) -> None:
        ledger.tally(self._sums, map(self._responses.pop, keys), sign=-1)


def _first_to_read(path: Path, transcript: Path) -> int:
    """The offset in one of a transcript's files before which the ledger has every response.

    It may be inside a line, whose rest is then skipped as a bad one.
    """
    cursor = ScanCursor.objects.filter(
        file__path=str(path), reader=LedgerExtractor.name, version=LedgerExtractor.version
    ).first()
    with open(path, "rb", buffering=0) as stream:
        file = OpenFile(stream)
        if cursor is None or not file.continues(cursor.offset, cursor.fingerprint, cursor.stamp):
            return 0
    is_long_silent = file.facts.st_mtime < os.path.getmtime(transcript) - LONG_SILENT_S
    return cursor.offset if is_long_silent else max(cursor.offset - LOOK_BACK_BYTES, 0)


def price(sums: ledger.Sums, pricer: Pricer) -> Spend:
    usd, responses = 0.0, 0
    for key, own in sums.items():
        if own.requests:
            usd += pricer.cost(key.model, key.start, key.terms, key.band, own.tokens, own.web_searches) or 0.0
            responses += own.requests
    return Spend(usd, responses, tuple(sorted(pricer.unpriced)))
