"""One transcript's messages, in order and in bounded memory."""

import contextlib
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from claude_code.transcript import messages, side_files, tool_calls
from claude_code.transcript.lines import checksum, read_chunks, stamp_of
from claude_code.transcript.messages import Message, MessageKind, Record
from claude_code.transcript.records import Chunk
from common.errors import Conflict, NotFound
from transcripts import options
from transcripts.storage import places


@dataclass(frozen=True, slots=True)
class TranscriptLine:
    offset: int
    end: int
    record: Record
    messages: list[Message]
    is_unreadable: bool

    @property
    def is_sub_agents(self) -> bool:
        return messages.is_sub_agents(self.record)


@dataclass(frozen=True)
class Transcript:
    path: Path  # where the CLI wrote it, though it may now be in the trash or the archive
    conversation_id: str

    def lines(self, offset: int = 0) -> Iterator[TranscriptLine]:
        """Each line from `offset`. One that is too long, or is no record, is marked as unreadable."""
        for chunk in self.chunks(offset):
            yield from lines_of(chunk)

    def chunks(self, offset: int = 0) -> Iterator[Chunk]:
        with self.opened(offset) as file:
            yield from read_chunks(file, offset, max_line_bytes=options.MAX_LINE_BYTES.get())

    def read_at(self, offset: int, length: int) -> bytes:
        with self.opened(offset) as file:
            return file.read(length)

    def checksum(self, offset: int) -> str:
        """Tells whether the first `offset` bytes are as before, also once the file is in the archive."""
        return checksum(self.read_at, offset)

    def stamp(self) -> str:
        """A text that changes whenever the file does."""
        with self._refusing():
            return stamp_of(places.stored_at(self.path, self.conversation_id).stat())

    @contextlib.contextmanager
    def opened(self, offset: int) -> Iterator[IO[bytes]]:
        with self._refusing(), places.opened(self.path, self.conversation_id, offset) as file:
            yield file

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise NotFound(
                f"{self.path} is gone, and the archive has no copy.", code="TRANSCRIPT_GONE"
            ) from None
        except OSError as error:
            raise Conflict(f"The transcript cannot be read: {error}", code="FILE_ERROR") from error

    def message(self, message_id: str) -> Message:
        """Finds a message by its id, which is `<its line's offset>-<its position in the line>`."""
        offset, position = map(int, message_id.split("-"))
        line = next(self.lines(offset), None)
        if line is None or position >= len(line.messages):
            raise NotFound("There is no such message. The transcript may have been replaced, so reload it.")
        return line.messages[position]

    def text_of(self, message: Message, limit: int) -> str:
        """A message's raw text: whole, or longer than `limit` by enough to be masked and then cut."""
        if message.kind is MessageKind.TOOL_CALL:
            return tool_calls.full_input(message)
        if name := tool_calls.side_file(message):
            path = side_files.tool_result(self.path, self.conversation_id, name)
            with contextlib.suppress(OSError, ValueError), places.opened(path, self.conversation_id) as file:
                return file.read(4 * (limit + messages.MASK_MARGIN)).decode(errors="replace")
        return message.text


def lines_of(chunk: Chunk) -> Iterator[TranscriptLine]:
    if chunk.skipped_bytes:
        yield TranscriptLine(chunk.offset, chunk.end, {}, [], is_unreadable=True)
    offset = chunk.offset
    for data in io.BytesIO(chunk.data):
        record = next((found for _, found in Chunk(data).records(messages.RECORD)), None)
        is_unreadable = record is None and not data.isspace()
        yield TranscriptLine(
            offset, offset + len(data), record or {}, messages.messages_of(record or {}), is_unreadable
        )
        offset += len(data)
