"""What a person and the agent said to each other, without the tool calls."""

from collections import deque
from dataclasses import dataclass, replace
from datetime import datetime

from claude_code.transcript import messages
from claude_code.transcript.messages import MessageKind
from claude_code.transcript.records import Chunk
from transcripts.reading import rewinds
from transcripts.reading.cache import ReaderCache
from transcripts.reading.transcript import Transcript

MAX_MESSAGES = 500
MAX_CHARS = {MessageKind.USER: 20_000, MessageKind.ASSISTANT: 2_000}


@dataclass(frozen=True)
class DialogueMessage:
    id: str
    role: str
    text: str
    timestamp: datetime | None
    is_rewound: bool = False


@dataclass(frozen=True)
class Dialogue:
    messages: list[DialogueMessage]
    truncated: bool


class _LatestMessages:
    """Keeps the last messages of a transcript. They are not yet masked, since the secrets may change."""

    def __init__(self) -> None:
        self.by_offset: deque[tuple[int, DialogueMessage]] = deque(maxlen=MAX_MESSAGES)
        self.count = 0

    def read(self, chunk: Chunk) -> None:
        for offset, record, said in messages.decoded(chunk):
            for position, message in enumerate(said):
                if message.kind in MAX_CHARS and message.text and not messages.is_sub_agents(record):
                    text = message.text[: MAX_CHARS[message.kind] + messages.MASK_MARGIN]
                    at = messages.written_at(record)
                    self.by_offset.append(
                        (offset, DialogueMessage(f"{offset}-{position}", message.kind.value, text, at))
                    )
                    self.count += 1


_latest = ReaderCache(_LatestMessages, size=8)


def dialogue(transcript: Transcript) -> Dialogue:
    """The latest messages, oldest first."""
    with _latest.caught_up(transcript) as latest:
        kept, count = list(latest.by_offset), latest.count
    rewound = rewinds.of(transcript)
    shown = [
        replace(
            said,
            text=messages.readable(said.text, MAX_CHARS[MessageKind(said.role)]),
            is_rewound=offset in rewound,
        )
        for offset, said in kept
    ]
    return Dialogue(shown, truncated=count > MAX_MESSAGES)
