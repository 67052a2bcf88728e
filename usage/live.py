"""What some conversations have cost up to this moment. The ledger is seconds behind, too late for a cap."""

import contextlib
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from claude_code.hooks import pausing
from claude_code.telemetry import spool
from claude_code.telemetry.events import COMPACTION_SOURCE
from claude_code.telemetry.spool import SpoolReader
from claude_code.transcript import records_usage, transcript_layout
from claude_code.transcript.lines import GrowingFile
from claude_code.transcript.records import Chunk
from claude_code.transcript.records_usage import SIDE
from usage import ledger, reconciling, side_requests
from usage.ledger import Claim, Response
from usage.prices import Pricer


@dataclass(frozen=True)
class Spend:
    usd: float = 0.0
    responses: int = 0
    unpriced_models: tuple[str, ...] = ()  # their responses are not in `usd`


class LiveTally:
    """Counts as the ledger does, from the files and one launch's spool. Not for two threads at once."""

    def __init__(self, launch_id: object) -> None:
        self.landmarks = pausing.Landmarks()
        self.events = SpoolReader(spool.path_of(side_requests.spools(), launch_id))
        self.compactions: set[str] = set()  # the ids of those that the events have told of
        self._files: dict[str, GrowingFile] = {}
        self._responses: dict[str, Response] = {}
        self._sums: ledger.Sums = {}
        self._place_terms = 0

    def read(self, transcripts: Mapping[str, Path | None]) -> None:
        """Takes in what is new in each conversation's file, by its id, and in those of its sub-agents."""
        has_news = False
        for name, transcript in transcripts.items():
            for path in _files_of(transcript) if transcript else ():
                if path not in self._files:
                    self._files[path] = GrowingFile(path)
                with contextlib.suppress(FileNotFoundError):
                    for chunk in self._files[path].new_chunks():
                        self._count(chunk, name, transcripts.keys())
                        self.landmarks.note(Path(path).name, chunk)
                        has_news = True
        for request in self.events.read():
            self._add(*side_requests.as_response(request, 0, self._place_terms))
            if request.source == COMPACTION_SOURCE:
                self.compactions.add(request.id)
            has_news = True
        if has_news:
            self._drop(reconciling.repeats_of_recorded(self._responses))

    def reconcile(self, transcripts: Mapping[str, Path | None]) -> None:
        """Adds what only the ledger knows of: earlier launches' side requests, and deleted transcripts."""
        self._drop([key for key in self._responses if key.startswith(ledger.MADE_UP_KEY)])
        kept = {
            key: response
            for responses in ledger.of_conversations(transcripts.keys()).values()
            for key, response in responses.items()
            if not response.claim.distance & ledger.IN_COPY
        }
        self.read(transcripts)
        self._drop(reconciling.repeats_of_recorded(self._responses))
        # Until the ledger has read a request, it may hold that request as a part of a shortfall.
        unread = [response.at for key, response in self._responses.items() if key not in kept]
        for key, response in kept.items():
            if not key.startswith(ledger.MADE_UP_KEY) or response.at < min(unread, default=math.inf):
                self._add(key, response)
        self._drop(reconciling.repeats_of_recorded(self._responses))

    def spend(self) -> Spend:
        pricer = Pricer()
        usd, responses = _price(self._sums, pricer)
        return Spend(round(usd + self._unheard_usd(), 6), responses, tuple(sorted(pricer.unpriced)))

    def has_recorded_response(self) -> bool:
        return any(not response.bill.terms & SIDE for response in self._responses.values())

    def _unheard_usd(self) -> float:
        """Where events were lost or go elsewhere: how far the status line's total is ahead of the count."""
        if self.events.has_heard_all:
            return 0.0
        unheard = 0.0
        for name, last in self.events.last_totals.items():
            first, sums, pricer = self.events.first_totals[name], ledger.Sums(), Pricer(list_only=True)
            for response in self._responses.values():
                is_in_total = response.at <= last.at or response.bill.terms & ledger.MADE_UP
                if response.claim.claude_session_id == name and response.at >= int(first.at) and is_in_total:
                    ledger.tally(sums, response)
            counted, _ = _price(sums, pricer)
            if not pricer.unpriced:  # or the CLI's price is a guess
                unheard += max(last.usd - first.usd - counted, 0.0)
        return unheard

    def _count(self, chunk: Chunk, conversation_id: str, own: Collection[str]) -> None:
        records = records_usage.records_in(chunk)
        for key, at, bill, _, asked_in in records_usage.sightings(records, chunk.problems):
            if not asked_in or asked_in in own:  # or it is a fork's copy of its parent
                self._add(key, Response(at, bill, Claim(0, 0, asked_in or conversation_id, 0)))
                self._place_terms = bill.terms & ledger.PLACE_TERMS

    def _add(self, key: str, response: Response) -> None:
        if kept := self._responses.get(key):
            response = ledger.merge(kept, response)
            ledger.tally(self._sums, kept, sign=-1)
        self._responses[key] = response
        ledger.tally(self._sums, response)

    def _drop(self, keys: list[str]) -> None:
        for key in keys:
            ledger.tally(self._sums, self._responses.pop(key), sign=-1)


def _files_of(transcript: Path) -> list[str]:
    """A conversation's file and those of its sub-agents."""
    side_files = transcript_layout.walk(str(transcript.with_suffix("")), {})
    return [str(transcript), *(path for path, _ in side_files)]


def _price(sums: ledger.Sums, pricer: Pricer) -> tuple[float, int]:
    usd, responses = 0.0, 0
    for (start, *_, model, terms, band), (*tokens, searches, count) in sums.items():
        if count:
            usd += pricer.cost(model, start, terms, band, tokens, searches) or 0.0
            responses += count
    return usd, responses
