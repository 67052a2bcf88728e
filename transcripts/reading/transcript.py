"""One transcript's messages, in order and in bounded memory."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from claude_code.transcript import messages, side_files, tool_calls
from claude_code.transcript.messages import Kind, Message, Record
from claude_code.transcript.records import Chunk
from common.errors import Conflict, NotFound
from transcripts.keeping import places

MAX_LINE_BYTES = 64 << 20
CHUNK_BYTES = 256 << 10


@dataclass(frozen=True, slots=True)
class Line:
    offset: int
    end: int
    record: Record
    messages: list[Message]
    is_unreadable: bool


@dataclass(frozen=True)
class Transcript:
    path: Path  # where the CLI wrote it, though it may now be in the trash or the archive
    conversation_id: str

    def lines(self, offset: int = 0) -> Iterator[Line]:
        """A torn last line is left for later."""
        with self.opened(offset) as file:
            while data := file.readline(MAX_LINE_BYTES):
                size, record, is_blank = len(data), None, data.isspace()
                if data.endswith(b"\n") or size < MAX_LINE_BYTES:
                    record = next((found for _, found in Chunk(data).records(messages.RECORD)), None)
                while record is None and not data.endswith(b"\n"):
                    if not (data := file.readline(places.BLOCK)):
                        return
                    size += len(data)
                is_unreadable, record = record is None and not is_blank, record or {}
                yield Line(offset, offset + size, record, messages.messages_of(record), is_unreadable)
                offset += size

    def chunks(self, offset: int = 0) -> Iterator[Chunk]:
        """Whole lines, many at a time. A torn last line is left for later, and an overlong one is cut up."""
        with self.opened(offset) as file:
            while data := file.read(CHUNK_BYTES) + file.readline(MAX_LINE_BYTES):
                if not data.endswith(b"\n") and len(data) < CHUNK_BYTES + MAX_LINE_BYTES:
                    yield Chunk(data[: data.rfind(b"\n") + 1], offset)
                    return
                yield Chunk(data, offset)
                offset += len(data)

    @contextlib.contextmanager
    def opened(self, offset: int) -> Iterator[IO[bytes]]:
        try:
            with places.opened(self.path, self.conversation_id, offset) as file:
                yield file
        except FileNotFoundError:
            raise NotFound(
                f"{self.path} is gone, and the archive has no copy.", code="TRANSCRIPT_GONE"
            ) from None
        except OSError as error:
            raise Conflict(f"The transcript cannot be read: {error}", code="FILE_ERROR") from error

    def message(self, message_id: str) -> Message:
        """An id is `<its line's offset>-<its position in the line>`."""
        offset, position = map(int, message_id.split("-"))
        line = next(self.lines(offset), None)
        if line is None or position >= len(line.messages):
            raise NotFound("There is no such message. The transcript may have been replaced, so reload it.")
        return line.messages[position]

    def text_of(self, message: Message, limit: int) -> str:
        """Not yet `readable`. It is whole, or longer than `limit` by enough to be masked and then cut."""
        if message.kind is Kind.TOOL_CALL:
            return tool_calls.full_input(message)
        if name := tool_calls.side_file(message):
            path = side_files.tool_result(self.path, self.conversation_id, name)
            with contextlib.suppress(OSError, ValueError), places.opened(path, self.conversation_id) as file:
                return file.read(4 * (limit + messages.MASK_MARGIN)).decode(errors="replace")
        return message.text
