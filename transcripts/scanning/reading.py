"""Reads one file for the extractors that are behind on it. Nothing here touches the database."""

import json
import logging
import os
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from claude_code.transcript.records import Chunk, Problem
from transcripts.scanning import readers
from transcripts.scanning.readers import Source

logger = logging.getLogger(__name__)

CHUNK_BYTES = 256 << 10  # stays in the CPU's cache
SEAL_BYTES = 1024


class Cursor(NamedTuple):
    """The columns of a `ScanCursor`."""

    version: int
    offset: int = 0
    seal: str = ""
    stamp: str = ""
    memo: str = ""
    problems: str = ""


class Job(NamedTuple):
    source: Source
    cursors: dict[str, Cursor | None]  # by extractor
    max_line_bytes: int
    bytes_to_read: int


class Advance(NamedTuple):
    """Rows, and the cursor that must be committed with them."""

    file_id: int
    reader: str
    cursor: Cursor
    rows: Sequence[Any]


class Restart(NamedTuple):
    """What this reader has read is no longer what the file holds."""

    file_id: int
    reader: str


class Failure(NamedTuple):
    file_id: int
    reader: str
    message: str


Event = Advance | Restart | Failure


class _AnyObject(msgspec.Struct):
    pass


_ANY_OBJECT = msgspec.json.Decoder(_AnyObject)


def stamp_of(facts: os.stat_result) -> str:
    return f"{facts.st_size}:{facts.st_mtime_ns}:{facts.st_ino}"


def explain(reader: str, error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{reader}: {error.strerror}"
    return f"{reader}: {type(error).__name__}: {error}"


def read(job: Job) -> Iterator[Event]:
    try:
        with open(job.source.path, "rb", buffering=0) as file:
            yield from _Reading(job, file.fileno()).events()
    except FileNotFoundError:
        return  # the next survey marks it as gone
    except OSError as error:
        for name in job.cursors:
            yield Failure(job.source.id, name, error.strerror or str(error))


class _Reading:
    """Goes no further than the size that the file had when it was opened."""

    def __init__(self, job: Job, descriptor: int) -> None:
        self.job = job
        self.descriptor = descriptor
        self.facts = os.fstat(descriptor)
        self.size = self.facts.st_size
        self.stamp = stamp_of(self.facts)
        self.head = os.pread(descriptor, SEAL_BYTES, 0)

    def events(self) -> Iterator[Event]:
        file_id = self.job.source.id
        cursors: dict[str, Cursor] = {}
        for name, cursor in self.job.cursors.items():
            version = readers.extractors[name].version
            if cursor and not (cursor.version == version and self.still_holds(cursor)):
                yield Restart(file_id, name)
                cursor = None
            cursors[name] = cursor or Cursor(version)

        for chunk, end, is_last in self.chunks(min(cursor.offset for cursor in cursors.values())):
            seal = self.seal(end)
            for name, cursor in list(cursors.items()):
                if cursor.offset >= end and not is_last:
                    continue
                try:
                    rows, memo, problems = self.parse(name, cursor, chunk)
                except Exception as error:
                    logger.exception("The %s extractor failed on %s", name, self.job.source.path)
                    yield Failure(file_id, name, explain(name, error))
                    del cursors[name]
                    continue
                stamp = self.stamp if is_last else ""
                cursors[name] = Cursor(cursor.version, end, seal, stamp, memo, problems)
                yield Advance(file_id, name, cursors[name], rows)
            if not cursors:
                return

    def parse(self, name: str, cursor: Cursor, shared: Chunk) -> tuple[Sequence[Any], str, str]:
        problems = shared.problems.copy()
        if cursor.problems:
            problems.update(json.loads(cursor.problems) | {Problem.TORN_LINE: 0})
        seen = max(cursor.offset - shared.offset, 0)
        chunk = Chunk(shared.data[seen:], shared.offset + seen, problems, {} if seen else shared.shared)
        memo = json.loads(cursor.memo) if cursor.memo else {}
        rows = readers.extractors[name].parse(self.job.source, chunk, memo) if chunk.data else ()
        return rows, json.dumps(memo) if memo else "", json.dumps(+problems) if problems.total() else ""

    def seal(self, offset: int) -> str:
        start = max(offset - SEAL_BYTES, 0)
        before = os.pread(self.descriptor, offset - start, start)
        return f"{self.facts.st_ino}:{zlib.crc32(self.head[:offset]):x}:{zlib.crc32(before):x}"

    def still_holds(self, cursor: Cursor) -> bool:
        """An append always changes the size, so a file that changed without growing was rewritten."""
        if cursor.stamp and cursor.stamp != self.stamp and int(cursor.stamp.partition(":")[0]) >= self.size:
            return False
        return cursor.offset <= self.size and cursor.seal == self.seal(cursor.offset)

    def chunks(self, start: int) -> Iterator[tuple[Chunk, int, bool]]:
        """Each with where it ends, and whether it is the last. There is at least one."""
        while True:
            data = os.pread(self.descriptor, min(CHUNK_BYTES, self.size - start), start)
            if whole := data.rfind(b"\n") + 1:
                chunk, end = Chunk(data[:whole], start), start + whole
            else:
                chunk, end = self.single_line(start)
            is_last = end == self.size or end == start
            yield chunk, end, is_last
            if is_last:
                return
            start = end

    def single_line(self, start: int) -> tuple[Chunk, int]:
        """A line that is longer than a chunk, or that has no end yet."""
        end, is_ended = start, False
        while not is_ended and (data := os.pread(self.descriptor, min(CHUNK_BYTES, self.size - end), end)):
            length = data.find(b"\n") + 1
            end, is_ended = end + (length or len(data)), bool(length)
        if end - start > self.job.max_line_bytes:
            if is_ended:
                return Chunk(b"", start, Counter([Problem.LONG_LINE])), end
        else:
            line = os.pread(self.descriptor, end - start, start)
            if is_ended or not line.strip() or _is_whole_record(line):
                return Chunk(line, start), end
        return Chunk(b"", start, Counter([Problem.TORN_LINE])), start


def _is_whole_record(line: bytes) -> bool:
    """An editor may save a file without its last line break."""
    return line.rstrip().endswith(b"}") and bool(list(Chunk(line).records(_ANY_OBJECT)))
