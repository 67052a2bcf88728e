"""A conversation as its view shows it: pages of short entries, each of which can be opened."""

import base64
import zlib
from dataclasses import dataclass
from datetime import datetime

from claude_code.transcript import messages, tool_calls
from claude_code.transcript.messages import Message, MessageKind, readable
from common.errors import Conflict, NotFound
from transcripts.reading import rewinds
from transcripts.reading.transcript import Transcript, TranscriptLine

PAGE_ENTRIES = 2000
PAGE_CHARS = 2_000_000
PAGE_BYTES = 32 << 20  # of the transcript
ENTRY_CHARS = 20_000
DETAIL_CHARS = 200_000
NAME_CHARS = 200
START = "0-0"


@dataclass(frozen=True, slots=True)
class MessageEntry:
    id: str
    kind: str
    at: datetime | None
    text: str  # one line for a tool call, and empty for its result
    is_cut: bool
    is_error: bool
    is_sidechain: bool  # an early CLI wrote a sub-agent's turns into its parent's transcript
    tool: str
    tool_id: str
    agent_id: str
    images: int
    attached: str  # the path by which the prompt before it mentioned its image
    is_rewound: bool


@dataclass(frozen=True)
class Page:
    results: list[MessageEntry]
    cursor: str
    has_more: bool
    unreadable_lines: int
    is_torn: bool  # it ends in a line that is not finished
    rewound: list[tuple[int, int]]  # see `Rewound.ranges`


@dataclass(frozen=True)
class Detail:
    text: str
    output: str
    patch: str
    is_cut: bool


def page(transcript: Transcript, after: str = START) -> Page:
    """The page that follows `after`, the last page's `cursor`: an offset, and a checksum of all before it."""
    start = end = int(after.split("-")[0])
    if after != _cursor(transcript, start):
        raise Conflict("The transcript has been replaced. Read it again from its start.", code="REPLACED")
    rewound = rewinds.of(transcript)
    entries: list[MessageEntry] = []
    chars = unreadable = 0
    has_more = False
    for line in transcript.lines(start):
        if has_more := len(entries) >= PAGE_ENTRIES or chars >= PAGE_CHARS or end - start >= PAGE_BYTES:
            break
        for position in range(len(line.messages)):
            entries.append(_entry(line, position, is_rewound=line.offset in rewound))
            chars += len(entries[-1].text)
        unreadable += line.is_unreadable
        end = line.end
    cursor, goes_on = _cursor(transcript, end), bool(transcript.read_at(end, 1))
    return Page(
        entries, cursor, has_more, unreadable, is_torn=goes_on and not has_more, rewound=rewound.ranges
    )


def _cursor(transcript: Transcript, offset: int) -> str:
    return f"{offset}-{zlib.crc32(transcript.checksum(offset).encode()) if offset else 0}"


def _entry(line: TranscriptLine, position: int, *, is_rewound: bool) -> MessageEntry:
    message = line.messages[position]
    is_result = message.kind is MessageKind.TOOL_RESULT
    if message.kind is MessageKind.TOOL_CALL:
        text = tool_calls.summary(message, messages.folder_of(line.record))
    else:
        text = "" if is_result else readable(message.text, ENTRY_CHARS)
    return MessageEntry(
        id=f"{line.offset}-{position}",
        kind=message.kind.value,
        at=messages.written_at(line.record),
        text=text,
        is_cut=not is_result and len(message.text) > ENTRY_CHARS,
        is_error=message.is_error,
        is_sidechain=line.is_sub_agents,
        tool=_name(message.tool),
        tool_id=_name(message.tool_id),
        agent_id=_name(tool_calls.sub_agent(message)) if is_result else "",
        images=len(message.images),
        attached=message.attached and readable(message.attached, ENTRY_CHARS),
        is_rewound=is_rewound,
    )


def _name(text: str) -> str:
    return text and readable(text, NAME_CHARS)


def detail(transcript: Transcript, message: Message, result: Message | None = None) -> Detail:
    """All of a message. For a tool call: its input, and its `result` as output and as a diff."""
    texts = (
        transcript.text_of(message, DETAIL_CHARS),
        transcript.text_of(result, DETAIL_CHARS) if result else "",
        tool_calls.patch(message, result),
    )
    text, output, patch = (readable(text, DETAIL_CHARS) for text in texts)
    return Detail(text, output, patch, is_cut=any(len(text) > DETAIL_CHARS for text in texts))


def image(message: Message, number: int) -> tuple[str, bytes]:
    """The media type and the bytes of one of a message's images."""
    try:
        found = message.images[number]
        return found.media_type, base64.b64decode(found.base64)
    except (IndexError, ValueError):
        raise NotFound("That message has no such image, or the image is damaged.") from None
