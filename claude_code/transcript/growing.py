"""Reads every line that is added to a transcript, once."""

from collections.abc import Iterator
from pathlib import Path

from claude_code.transcript.records import Chunk

CHUNK_BYTES = 1 << 20
MAX_LINE_BYTES = 64 << 20


class GrowingFile:
    def __init__(self, path: str | Path, offset: int = 0) -> None:
        self.path = Path(path)
        self.offset = offset

    def new_chunks(self, size: int | None = None) -> Iterator[Chunk]:
        """A line that is still being written is left for the next call. A shrunken file is read again."""
        try:
            size = self.path.stat().st_size if size is None else size
            if size == self.offset:
                return
            if size < self.offset:
                self.offset = 0
            with self.path.open("rb") as file:
                file.seek(self.offset)
                while data := file.read(CHUNK_BYTES) + file.readline(MAX_LINE_BYTES):
                    is_whole = data.endswith(b"\n") or len(data) > MAX_LINE_BYTES
                    chunk = Chunk(data if is_whole else data[: data.rfind(b"\n") + 1], self.offset)
                    self.offset += len(chunk.data)
                    yield chunk
                    if not is_whole:
                        return
        except OSError:
            return
