"""The one reader of JSON-lines files, such as transcripts. Whoever reads one gets the same rules:

- Only LF ends a line. A line longer than the limit is skipped, in bounded memory.
- A last line with no LF is left for later, unless it is a whole record: an editor may save a file that way.
- Bad bytes are replaced, and lose no record (see `Chunk.records`).
- A file has been rewritten when its inode, its first bytes or the bytes before the reader's offset have
  changed, or when it has changed without growing.
- A file that cannot be read raises OSError. It never looks like a file with nothing new.
"""

import io
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import msgspec

from claude_code.transcript.records import Chunk, Problem

MAX_LINE_BYTES = 64 << 20
CHUNK_BYTES = 256 << 10  # stays in the CPU's cache
CHECKED_BYTES = 1024  # at each end of what has been read; stored fingerprints depend on it


class _AnyObject(msgspec.Struct):
    pass


_ANY_OBJECT = msgspec.json.Decoder(_AnyObject)


def read_chunks(
    stream: IO[bytes],
    offset: int = 0,
    *,
    end: int | None = None,
    max_line_bytes: int = MAX_LINE_BYTES,
    chunk_bytes: int | None = None,
) -> Iterator[Chunk]:
    """Reads whole lines from a stream that stands at the byte `offset` of its file, up to the byte `end`.

    A skipped line, and an unfinished last one, each come as an empty chunk that names the problem.
    """
    block_bytes = min(chunk_bytes or CHUNK_BYTES, max_line_bytes)
    position = offset
    unfinished = io.BytesIO()  # the line that starts at `offset`, unless it is too long to keep
    while block := stream.read(block_bytes if end is None else min(block_bytes, end - position)):
        block_start, position = position, position + len(block)
        first_end, last_end = block.find(b"\n") + 1, block.rfind(b"\n") + 1
        line_bytes = block_start + (first_end or len(block)) - offset
        is_too_long = line_bytes > max_line_bytes
        if is_too_long:
            unfinished = io.BytesIO()
        if not first_end:
            if not is_too_long:
                unfinished.write(block)
            continue
        if is_too_long:
            yield Chunk(b"", offset, Counter([Problem.LONG_LINE]), skipped_bytes=line_bytes)
            chunk = Chunk(block[first_end:last_end], offset + line_bytes)
        else:
            unfinished.write(memoryview(block)[:last_end])
            chunk = Chunk(unfinished.getvalue(), offset)  # unlike a join, it never holds a long line twice
        offset, unfinished = chunk.end, io.BytesIO()
        unfinished.write(block[last_end:])
        if chunk.data:
            yield chunk
    if position > offset:
        line = unfinished.getvalue()
        yield Chunk(line, offset) if _is_whole(line) else Chunk(b"", offset, Counter([Problem.TORN_LINE]))


def _is_whole(line: bytes) -> bool:
    if line.isspace():
        return True
    return line.rstrip().endswith(b"}") and any(Chunk(line).records(_ANY_OBJECT))


def checksum(read_at: Callable[[int, int], bytes], offset: int) -> str:
    """Sums up a file's first `offset` bytes by their two ends. `read_at` takes an offset and a length."""
    length = min(offset, CHECKED_BYTES)
    return f"{zlib.crc32(read_at(0, length)):x}:{zlib.crc32(read_at(offset - length, length)):x}"


def stamp_of(facts: os.stat_result) -> str:
    """A text that changes whenever the file does."""
    return f"{facts.st_size}:{facts.st_mtime_ns}:{facts.st_ino}"


def may_continue(before: str, now: str) -> bool:
    """Whether a file with the stamp `now` is the one that had the stamp `before`, unchanged or larger."""
    old_size, _, old_inode = before.split(":")
    size, _, inode = now.split(":")
    return now == before or (inode == old_inode and int(size) > int(old_size))


class OpenFile:
    """An open file, which is read no further than the size that it had at first."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.facts = os.fstat(file.fileno())
        self.size = self.facts.st_size
        self.stamp = stamp_of(self.facts)

    def chunks(self, offset: int, max_line_bytes: int = MAX_LINE_BYTES) -> Iterator[Chunk]:
        self._file.seek(offset)
        return read_chunks(self._file, offset, end=self.size, max_line_bytes=max_line_bytes)

    def fingerprint(self, offset: int) -> str:
        """What a reader keeps with its offset, to tell later whether the file has been rewritten."""
        return f"{self.facts.st_ino}:{checksum(self._read_at, offset)}"

    def continues(self, offset: int, fingerprint: str, stamp: str = "") -> bool:
        """Whether the file still has what was read of it. `stamp` is from the last read to its end."""
        if stamp and not may_continue(stamp, self.stamp):
            return False
        return offset <= self.size and fingerprint == self.fingerprint(offset)

    def has_content_of(self, offset: int, fingerprint: str) -> bool:
        """Whether the file begins with what was read of another, as a copy of that would."""
        return offset <= self.size and fingerprint.endswith(f":{checksum(self._read_at, offset)}")

    def _read_at(self, offset: int, length: int) -> bytes:
        return os.pread(self._file.fileno(), length, offset)


class GrowingFile:
    """Gives each line that is added to a file, once. Set `path` when the file has been renamed.

    To go on where another reader stopped, pass its `offset` and, if it was kept, its `fingerprint`.
    """

    def __init__(
        self, path: str | Path, offset: int = 0, fingerprint: str = "", max_line_bytes: int = MAX_LINE_BYTES
    ) -> None:
        self.path = Path(path)
        self.offset = offset
        self.fingerprint = fingerprint
        self.rewrites = 0  # how often the reading has started again from the first byte
        self._max_line_bytes = max_line_bytes
        self._stamp = ""

    def new_chunks(self) -> Iterator[Chunk]:
        """The lines added since the last call, or all of a file that has been rewritten.

        Raises OSError if the file cannot be read, and FileNotFoundError if there is none.
        """
        if stamp_of(self.path.stat()) == self._stamp:
            return
        with open(self.path, "rb", buffering=0) as stream:
            file = OpenFile(stream)
            if not file.continues(
                self.offset, self.fingerprint or file.fingerprint(self.offset), self._stamp
            ):
                self.offset, self.fingerprint = 0, ""
                self.rewrites += 1
            self._stamp = ""
            for chunk in file.chunks(self.offset, self._max_line_bytes):
                self.offset, self.fingerprint = chunk.end, file.fingerprint(chunk.end)
                if chunk.data:
                    yield chunk
            self._stamp = file.stamp
