"""Reads one file for the extractors that are behind on it. Nothing here touches the database."""

import json
import logging
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from claude_code.transcript.lines import OpenFile
from claude_code.transcript.records import Chunk, Problem
from transcripts.scanning import readers
from transcripts.scanning.readers import Source

logger = logging.getLogger(__name__)


class Cursor(NamedTuple):
    """The columns of a `ScanCursor`."""

    version: int
    offset: int = 0
    fingerprint: str = ""
    stamp: str = ""
    memo: str = ""
    problems: str = ""


class Advance(NamedTuple):
    """Rows, and the cursor that must be committed with them."""

    file_id: int
    reader: str
    cursor: Cursor
    rows: Sequence[Any]


class Restart(NamedTuple):
    """Says that what a reader has read is no longer what the file holds."""

    file_id: int
    reader: str


class ReadFailure(NamedTuple):
    file_id: int
    reader: str
    message: str


Event = Advance | Restart | ReadFailure


def explain(reader: str, error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{reader}: {error.strerror}"
    return f"{reader}: {type(error).__name__}: {error}"


def read(
    source: Source, stored: dict[str, Cursor | None], max_line_bytes: int, most_bytes: float = math.inf
) -> Iterator[Event]:
    """Passes over a file once, and feeds each extractor in `stored` from its own cursor.

    It stops after the chunk that brings it to `most_bytes`.
    """
    try:
        with open(source.path, "rb", buffering=0) as file:
            yield from _events(OpenFile(file), source, stored, max_line_bytes, most_bytes)
    except FileNotFoundError:
        return  # the next survey marks it as gone
    except OSError as error:
        for name in stored:
            yield ReadFailure(source.id, name, error.strerror or str(error))


def _events(
    file: OpenFile, source: Source, stored: dict[str, Cursor | None], max_line_bytes: int, most_bytes: float
) -> Iterator[Event]:
    cursors: dict[str, Cursor] = {}
    for name, cursor in stored.items():
        version = readers.extractors[name].version
        if cursor and not (
            cursor.version == version and file.continues(cursor.offset, cursor.fingerprint, cursor.stamp)
        ):
            yield Restart(source.id, name)
            cursor = None
        cursors[name] = cursor or Cursor(version)

    start = min(cursor.offset for cursor in cursors.values())
    # A file with nothing new still needs its stamp.
    chunks = file.chunks(start, max_line_bytes) if start < file.size else [Chunk(b"", start)]
    for chunk in chunks:
        end, fingerprint = chunk.end, file.fingerprint(chunk.end)
        is_last = end == file.size or Problem.TORN_LINE in chunk.problems
        for name, cursor in list(cursors.items()):
            if cursor.offset >= end and not is_last:
                continue
            try:
                rows, memo, problems = _parse(source, name, cursor, chunk)
            except Exception as error:
                logger.exception("The %s extractor failed on %s", name, source.path)
                yield ReadFailure(source.id, name, explain(name, error))
                del cursors[name]
                continue
            stamp = file.stamp if is_last else ""
            cursors[name] = Cursor(cursor.version, end, fingerprint, stamp, memo, problems)
            yield Advance(source.id, name, cursors[name], rows)
        if not cursors or end - start >= most_bytes:
            return


def _parse(source: Source, name: str, cursor: Cursor, shared: Chunk) -> tuple[Sequence[Any], str, str]:
    problems = shared.problems.copy()
    if cursor.problems:
        problems.update(json.loads(cursor.problems) | {Problem.TORN_LINE: 0})
    seen = max(cursor.offset - shared.offset, 0)
    chunk = Chunk(shared.data[seen:], shared.offset + seen, problems, {} if seen else shared.shared)
    memo = json.loads(cursor.memo) if cursor.memo else {}
    rows = readers.extractors[name].parse(source, chunk, memo) if chunk.data else ()
    return rows, json.dumps(memo) if memo else "", json.dumps(+problems) if problems.total() else ""
