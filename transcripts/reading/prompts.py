"""What a person and the agent said to each other, without the tool calls."""

from collections import deque
from dataclasses import dataclass
from datetime import datetime

from claude_code.transcript import messages
from claude_code.transcript.messages import Kind
from transcripts.reading import rewinds
from transcripts.reading.transcript import Transcript

MAX_MESSAGES = 500
MAX_CHARS = {Kind.USER: 20_000, Kind.ASSISTANT: 2_000}


@dataclass(frozen=True)
class Said:
    id: str
    role: str
    text: str
    timestamp: datetime | None
    is_rewound: bool


@dataclass(frozen=True)
class Dialogue:
    messages: list[Said]
    truncated: bool


def dialogue(transcript: Transcript) -> Dialogue:
    """The latest messages, oldest first."""
    latest: deque[Said] = deque(maxlen=MAX_MESSAGES)
    count = 0
    rewound = rewinds.of(transcript)
    for line in transcript.lines():
        for position, message in enumerate(line.messages):
            if message.kind in MAX_CHARS and message.text and not line.record.get("isSidechain"):
                text = messages.readable(message.text, MAX_CHARS[message.kind])
                at = messages.written_at(line.record)
                latest.append(
                    Said(f"{line.offset}-{position}", message.kind.value, text, at, line.offset in rewound)
                )
                count += 1
    return Dialogue(list(latest), truncated=count > MAX_MESSAGES)
