"""The lines of a transcript, decoded so that no line can stop a scan."""

import contextlib
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeVar

import msgspec

Record = TypeVar("Record")

ANY_RECORD = msgspec.json.Decoder(dict[str, Any])
MAX_COPIED_BYTES = 1 << 20
_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


class Problem(StrEnum):
    BAD_LINE = "bad_line"
    BAD_TEXT = "bad_text"
    BAD_COUNT = "bad_count"
    NUL = "nul"
    UNKNOWN_RECORD = "unknown_record"
    LONG_LINE = "long_line"
    TORN_LINE = "torn_line"


def storable(text: str) -> str:
    """Replaces what databases do not take: NUL, and half of a surrogate pair."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


@dataclass
class Chunk:
    """Whole lines of a transcript, which start at the byte `offset` of its file."""

    data: bytes
    offset: int = 0
    problems: Counter[str] = field(default_factory=Counter)
    shared: dict[str, Any] = field(default_factory=dict)  # by every reader of these very bytes
    skipped_bytes: int = 0  # of a line that was too long, in a chunk with no data

    @property
    def end(self) -> int:
        """The offset at which the next chunk starts."""
        return self.offset + len(self.data) + self.skipped_bytes

    def lines(self) -> Iterator[tuple[int, memoryview]]:
        """Each line that is not empty, with its offset in the file. Only LF ends a line."""
        data, view, start = self.data, memoryview(self.data), 0
        while start < len(data):
            end = data.find(b"\n", start)
            if end < 0:
                end = len(data)
            if end > start:
                yield self.offset + start, view[start:end]
            start = end + 1

    def records(self, decoder: msgspec.json.Decoder[Record]) -> Iterator[tuple[int, Record]]:
        """Each line that fits the decoder's type, with its offset. The others are counted in `problems`.

        Strings may still hold NUL or a lone surrogate, so pass them through `storable`.
        """
        for offset, line in self.lines():
            if (record := self._decode(line, decoder)) is not None:
                yield offset, record

    def all_records(self, decoder: msgspec.json.Decoder[Record]) -> list[Record]:
        """The same records as `records`, without their offsets, and sooner if every line is sound."""
        if len(self.data) <= MAX_COPIED_BYTES:  # this way copies each line
            with contextlib.suppress(ValueError, RecursionError):
                return list(map(decoder.decode, io.BytesIO(self.data)))
        return [record for _, record in self.records(decoder)]

    def count_nuls(self) -> None:
        """Counts the lines with NUL, for a reader that stores text. As JSON, they are no fault."""
        if b"\\u0000" in self.data:
            self.problems[Problem.NUL] += sum(bool(_NUL.search(line)) for _, line in self.lines())

    def _decode(self, line: memoryview, decoder: msgspec.json.Decoder[Record]) -> Record | None:
        try:
            return decoder.decode(line)
        except (ValueError, RecursionError):
            return self._repair(bytes(line), decoder)

    def _repair(self, line: bytes, decoder: msgspec.json.Decoder[Record]) -> Record | None:
        """Decodes a line that msgspec refuses for a byte order mark, bad UTF-8 or a lone surrogate."""
        text = line.decode("utf-8-sig", "replace")
        if text.isspace() or not text:
            return None
        try:
            clean = json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
            record = decoder.decode(clean)
        except (ValueError, RecursionError):
            self.problems[Problem.BAD_LINE] += 1
            return None
        if not line.startswith(b"\xef\xbb\xbf"):
            self.problems[Problem.BAD_TEXT] += 1
        return record
