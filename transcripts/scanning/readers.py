"""What the scanner can be given to run. `commander_site.wiring` lists them.

- An `Extractor` turns each file's new lines into rows.
- A `FileStep` does something with each file that has changed, such as copying it.
- An `Intake` takes in something other than transcripts, in every round.
- A `Sweep` runs now and then.

All of them run in the indexer process and in `commander scan`, under the scan lock. An exception in a
reader is logged and reported for that file, and the scan goes on.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from claude_code.transcript.records import Chunk
from transcripts.mirror import places

Row = TypeVar("Row")

FIRST = 0  # the priority of what must be ready before the rest of a backlog is read
UNFINISHED = object()  # see `Sweep`


@dataclass(frozen=True, slots=True)
class Source:
    """A `TranscriptFile` row as plain values. Its conversation, if any, has a `core.Conversation` row."""

    id: int
    path: str
    account_id: int | None
    kind: str
    claude_session_id: str
    agent_id: str
    cwd: str
    size: int
    mtime_ns: int

    @property
    def host_id(self) -> int | None:
        """The host that wrote it, if it is a mirror's. The paths in its records are that host's."""
        return places.host_of(self.path)


@dataclass(frozen=True, slots=True)
class Found(Generic[Row]):
    """What one call of `parse` returned."""

    source: Source
    rows: Sequence[Row]


class Reader:
    """Something with a cursor in each file, under its `name`. A new `version` starts every file afresh.

    A lower `priority` goes first. A large backlog is read for the priority `FIRST` alone, and then once
    for all the others. Newer files go before older ones.
    """

    name: str
    version: int = 1
    priority: int = 50

    def wanted(self) -> Callable[[Source], bool]:
        """Gives the test of which files to read, once in a round. A refused file is offered again.

        It also loads what the reader needs from the database. A worker calls it too, before it parses.
        """
        return lambda source: True


class Extractor(Reader, ABC, Generic[Row]):
    """A reader that turns lines into rows. One read of a file feeds all that are behind on it."""

    most_rows = 6000  # in one batch, unless a single chunk has more

    def weight(self, rows: Sequence[Row]) -> int:
        """As how many usual rows these count in a batch."""
        return len(rows)

    @abstractmethod
    def parse(self, source: Source, chunk: Chunk, memo: dict[str, Any]) -> Sequence[Row]:
        """The rows in some whole lines: about a quarter of a megabyte of them, or one longer line.

        It must store nothing, since its rows may never be committed. Chunks come in order, and may be cut at
        any line. `memo` is small JSON that is kept with the cursor: change it to carry something to the
        file's next chunk. `chunk.records(decoder)` skips and counts bad lines.

        The server's own files may be parsed in a worker process, so rows must be fit to pickle.
        """

    @abstractmethod
    def store(self, batch: Sequence[Found[Row]]) -> None:
        """Writes rows, in the transaction that moves their cursors, so each chunk is stored exactly once.

        A batch spans files. It holds at least one whole chunk's rows, and beside a server it is sized to
        take under 100 ms.
        """

    def reset(self, source: Source) -> None:
        """Drops what was stored for a file that shrank or was replaced, or after a change of `version`.

        The file is then read from its start. This runs outside a transaction, so that a large delete can go
        in batches, and is repeated after a crash. It is not called when a file disappears.
        """


class FileStep(Reader, ABC):
    """A reader that runs for each new or changed file, after the extractors and outside a transaction."""

    gap_s: float = 0  # the indexer runs it no more often than this for one file; `commander scan` never waits

    @abstractmethod
    def run(self, source: Source) -> None:
        """Handles one file, and again after a failure. Live turns wait for it, so keep it short."""

    def run_together(self, sources: Sequence[Source]) -> Collection[Source]:
        """Handles and returns those of some files that are quicker done at once. `run` gets the rest."""
        return ()


@dataclass(frozen=True)
class Intake:
    """Work for every round, also during a backlog and in `commander usage`. Keep it short."""

    name: str
    run: Callable[[], None]
    places: Callable[[], Iterable[Path]] = tuple  # a change to one of these wakes a resting indexer


@dataclass(frozen=True)
class Sweep:
    """Work for the end of `commander scan`, and now and then for an indexer that has caught up.

    One with much to do does a part and returns `UNFINISHED`. It then runs again in the next round, and
    the sweeps that were registered after it wait.
    """

    name: str
    run: Callable[[], object]
    every_s: Callable[[], float]


extractors: dict[str, Extractor[Any]] = {}
file_steps: dict[str, FileStep] = {}
intakes: dict[str, Intake] = {}
sweeps: dict[str, Sweep] = {}


def register(work: Extractor[Any] | FileStep | Intake | Sweep) -> None:
    if isinstance(work, Extractor):
        extractors[work.name] = work
    elif isinstance(work, FileStep):
        file_steps[work.name] = work
    elif isinstance(work, Intake):
        intakes[work.name] = work
    else:
        sweeps[work.name] = work
