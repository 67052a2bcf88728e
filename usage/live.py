"""What some conversations have cost up to this moment. The ledger is seconds behind, too late for a cap."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from claude_code import pausing, records_usage, transcript_layout
from claude_code.growing import GrowingFile
from claude_code.records import Chunk
from usage import ledger, reports
from usage.prices import Pricer

_ONE_OWNER: ledger.Claim = (0, 0, "", 0)


@dataclass(frozen=True)
class Spend:
    usd: float = 0.0
    responses: int = 0
    unpriced_models: tuple[str, ...] = ()  # their responses are not in `usd`


class LiveTally:
    """Counts as the ledger does, from the files themselves. Not for two threads at once."""

    def __init__(self) -> None:
        self.landmarks = pausing.Landmarks()
        self._files: dict[str, GrowingFile] = {}
        self._responses: dict[str, ledger.Response] = {}
        self._sums: ledger.Sums = {}
        self._only_in_ledger = 0.0

    def read(self, transcripts: Mapping[str, Path | None]) -> None:
        """Takes in what is new in each conversation's file, by its id, and in those of its sub-agents."""
        for transcript in filter(None, transcripts.values()):
            side_files = transcript_layout.walk(str(transcript.with_suffix("")), {})
            for path, size in [
                (str(transcript), None),
                *((path, facts.st_size) for path, facts in side_files),
            ]:
                if path not in self._files:
                    self._files[path] = GrowingFile(path)
                for chunk in self._files[path].new_chunks(size):
                    self._count(chunk, transcripts.keys())
                    self.landmarks.note(Path(path).name, chunk)

    def reconcile(self, transcripts: Mapping[str, Path | None]) -> None:
        """Adds what only the ledger knows of, such as a transcript that has been deleted."""
        recorded = reports.of_conversations(transcripts).totals.cost_usd or 0.0
        self.read(transcripts)  # after the ledger, so that it has nothing newer than the files
        self._only_in_ledger = max(recorded - self._price(Pricer())[0], 0.0)

    def spend(self) -> Spend:
        pricer = Pricer()
        usd, responses = self._price(pricer)
        return Spend(round(usd + self._only_in_ledger, 6), responses, tuple(sorted(pricer.unpriced)))

    def _count(self, chunk: Chunk, own: Collection[str]) -> None:
        for key, at, bill, _, asked_in in records_usage.sightings(chunk):
            if asked_in and asked_in not in own:  # a fork's copy of its parent
                continue
            response = (at, bill, _ONE_OWNER)
            if kept := self._responses.get(key):
                response = ledger.merge(kept, response)
                ledger.tally(self._sums, kept, sign=-1)
            self._responses[key] = response
            ledger.tally(self._sums, response)

    def _price(self, pricer: Pricer) -> tuple[float, int]:
        usd, responses = 0.0, 0
        for (start, *_, model, terms, band), (*tokens, searches, count) in self._sums.items():
            if count:
                usd += pricer.cost(model, start, terms, band, tokens, searches) or 0.0
                responses += count
        return usd, responses
