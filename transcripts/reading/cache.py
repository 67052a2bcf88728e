"""Keeps what was worked out from a few transcripts, so that a request reads only what they have gained."""

import contextlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from claude_code.transcript.lines import may_continue
from claude_code.transcript.records import Chunk
from common.locks import KeyedLocks
from transcripts.reading.transcript import Transcript


class ChunkReader(Protocol):
    def read(self, chunk: Chunk) -> None: ...


Reader = TypeVar("Reader", bound=ChunkReader)


@dataclass(frozen=True)
class _Bookmark(Generic[Reader]):
    reader: Reader
    offset: int
    checksum: str  # of the bytes before `offset`
    stamp: str

    def fits(self, transcript: Transcript, stamp: str) -> bool:
        return may_continue(self.stamp, stamp) and self.checksum == transcript.checksum(self.offset)


class ReaderCache(Generic[Reader]):
    """Has a reader for each of the `size` transcripts that were last asked for."""

    def __init__(self, new_reader: Callable[[], Reader], *, size: int) -> None:
        self._new_reader = new_reader
        self._size = size
        self._bookmarks: OrderedDict[str, _Bookmark[Reader]] = OrderedDict()
        self._guard = threading.Lock()
        self._in_use = KeyedLocks()

    @contextlib.contextmanager
    def caught_up(self, transcript: Transcript) -> Iterator[Reader]:
        """Lends a reader that has been given every line of the transcript once."""
        key = f"{transcript.conversation_id}/{transcript.path.name}"  # its folder may change
        with self._in_use[key]:
            with self._guard:
                bookmark = self._bookmarks.pop(key, None)  # so a failure leaves none that is half advanced
            stamp = transcript.stamp()
            if bookmark and bookmark.fits(transcript, stamp):
                reader, offset = bookmark.reader, bookmark.offset
            else:
                reader, offset = self._new_reader(), 0
            for chunk in transcript.chunks(offset):
                reader.read(chunk)
                offset = chunk.end
            bookmark = _Bookmark(reader, offset, transcript.checksum(offset), stamp)
            with self._guard:
                self._bookmarks[key] = bookmark
                while len(self._bookmarks) > self._size:
                    self._bookmarks.popitem(last=False)
            yield reader
