"""A launch's spool: the file of JSON lines in which its requests wait for the ledger."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from claude_code.telemetry.events import Batch, SideRequest
from claude_code.transcript.lines import GrowingFile
from claude_code.transcript.records import Chunk

FORMAT = 1
SUFFIX = ".jsonl"


class RunningTotal(msgspec.Struct, frozen=True):
    """What the CLI's status line said that a conversation had cost, at the CLI's own prices."""

    conversation_id: str
    at: float
    usd: float


class Line(msgspec.Struct, frozen=True):
    account_id: int
    batch: Batch | None = None
    total: RunningTotal | None = None
    format: int = FORMAT


@dataclass
class Stretch:
    """A time in which no event was lost."""

    first_number: int
    last_number: int
    first_at: float
    last_at: float
    conversation_ids: set[str]


_LINE = msgspec.json.Decoder(Line)


def path_of(folder: Path, launch_id: object) -> Path:
    return folder / f"{launch_id}{SUFFIX}"


def append(path: Path, line: Line) -> None:
    """One write, which starts a new line in case a crash or a full disk left the last one unfinished."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
        file.write(b"\n" + msgspec.json.encode(line) + b"\n")


class SpoolReader:
    """Follows one spool, and remembers what it has told so far."""

    def __init__(self, path: Path) -> None:
        self._file = GrowingFile(path)
        self.account_id = 0
        self.stretches: list[Stretch] = []
        self.finished_calls: set[str] = set()
        self.first_totals: dict[str, RunningTotal] = {}  # both by conversation
        self.last_totals: dict[str, RunningTotal] = {}

    @property
    def heard_until(self) -> float:
        """The time of the latest event, or zero if none has come."""
        return self.stretches[-1].last_at if self.stretches else 0.0

    @property
    def has_heard_all(self) -> bool:
        return len(self.stretches) == 1 and self.stretches[0].first_number == 0

    def read(self) -> list[SideRequest]:
        """The requests that are new since the last call. One that was delivered twice has the same id."""
        requests: list[SideRequest] = []
        for chunk in self._new_chunks():
            for _, line in chunk.records(_LINE):
                if line.format != FORMAT:
                    continue
                self.account_id = line.account_id
                if line.batch:
                    requests += line.batch.requests
                    self._note(line.batch)
                if line.total:
                    self.first_totals.setdefault(line.total.conversation_id, line.total)
                    self.last_totals[line.total.conversation_id] = line.total
        return requests

    def _new_chunks(self) -> Iterator[Chunk]:
        with contextlib.suppress(FileNotFoundError):  # the first event makes the spool
            yield from self._file.new_chunks()

    def _note(self, batch: Batch) -> None:
        self.finished_calls.update(batch.finished_calls)
        names = set(batch.conversation_ids)
        latest = self.stretches[-1] if self.stretches else None
        if latest is None or batch.first_number > latest.last_number + 1:
            numbers = (batch.first_number, batch.last_number)
            self.stretches.append(Stretch(*numbers, batch.first_at, batch.last_at, names))
            return
        latest.last_number = max(latest.last_number, batch.last_number)
        latest.last_at = max(latest.last_at, batch.last_at)
        latest.conversation_ids |= names
