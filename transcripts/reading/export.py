"""A conversation as one Markdown document, with secrets masked."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC
from html import escape

from claude_code.transcript import messages, tool_calls
from claude_code.transcript.messages import Message, MessageKind, readable
from transcripts.reading import rewinds
from transcripts.reading.entries import DETAIL_CHARS, NAME_CHARS
from transcripts.reading.transcript import Transcript, TranscriptLine

FORMAT = 1
REWOUND = "*Rewound: what follows was undone, and the agent no longer sees it.*"
GOES_ON = "*The conversation goes on from before the rewound part.*"
SPEAKERS = {
    MessageKind.USER: "User",
    MessageKind.COMMAND: "User",
    MessageKind.ASSISTANT: "Claude",
    MessageKind.THINKING: "Claude",
    MessageKind.TOOL_CALL: "Claude",
}


def markdown(title: str, transcript: Transcript, agents: Iterable[tuple[str, Transcript]]) -> Iterator[str]:
    """Writes a conversation, followed by `agents`: its sub-agents' names and transcripts."""
    yield f"<!-- Claude Commander export {FORMAT}: {transcript.conversation_id} -->\n\n# {_inline(title)}\n\n"
    yield from _turns(transcript)
    for name, agent in agents:
        yield f"# Sub-agent: {_inline(name)}\n\n"
        yield from _turns(agent)


def _turns(transcript: Transcript) -> Iterator[str]:
    speaker = None
    calls: dict[str, Message] = {}
    rewound, was_rewound = rewinds.of(transcript), False
    for line in transcript.lines():
        if line.messages and (line.offset in rewound) != was_rewound:
            speaker, was_rewound = None, not was_rewound
            yield f"{REWOUND if was_rewound else GOES_ON}\n\n"
        for message in line.messages:
            if SPEAKERS.get(message.kind, speaker) != speaker:
                speaker = SPEAKERS[message.kind]
                moment = messages.written_at(line.record)
                yield f"## {speaker}" + (f" · {moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if moment else "")
                yield " · rewound\n\n" if was_rewound else "\n\n"
            if message.kind is MessageKind.TOOL_CALL:
                calls[message.tool_id] = message
            call = calls.pop(message.tool_id, None) if message.kind is MessageKind.TOOL_RESULT else None
            if not message.attached:
                yield _block(transcript, line, message, call) + "\n\n"
            if message.images:
                yield f"*Images not exported: {len(message.images)}*\n\n"


def _block(transcript: Transcript, line: TranscriptLine, message: Message, call: Message | None) -> str:
    text = _shown(transcript.text_of(message, DETAIL_CHARS))
    if message.kind is MessageKind.ASSISTANT:
        return text if _keeps_to_itself(text) else _fenced(text)
    if message.kind is MessageKind.TOOL_CALL:
        summary = tool_calls.summary(message, messages.folder_of(line.record))
        return _folded(f"{readable(message.tool, NAME_CHARS)}: {summary}", _fenced(text))
    if message.kind is MessageKind.TOOL_RESULT:
        patch = tool_calls.patch(call, message) if call and not message.is_error else ""
        label = "Error" if message.is_error else "Result"
        label += f" of {readable(call.tool, NAME_CHARS)}" if call else ""
        return _folded(label, _fenced(_shown(patch), "diff") if patch else _fenced(text))
    if message.kind is MessageKind.THINKING:
        return _folded("Thinking", _fenced(text))
    # A prompt is not Markdown, and often holds pasted markup.
    return _fenced(text)


def _keeps_to_itself(reply: str) -> bool:
    """Whether it has no HTML, and leaves no code block open to swallow what follows."""
    if not any(mark in reply for mark in ("<", "```", "~~~")):
        return True
    from markdown_it import MarkdownIt  # slow to load, and only an export needs it

    blocks = MarkdownIt().enable("table").parse(f"{reply}\n\n# next")
    kinds = [token.type for block in blocks for token in (block, *(block.children or ()))]
    return kinds[-1] == "heading_close" and not {"html_block", "html_inline"} & set(kinds)


def _shown(text: str) -> str:
    note = f"\n[Cut after {DETAIL_CHARS:,} characters]" if len(text) > DETAIL_CHARS else ""
    return readable(text, DETAIL_CHARS) + note


def _inline(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#]", r"\\\g<0>", text)


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _folded(label: str, body: str) -> str:
    return f"<details><summary>{escape(' '.join(label.split()))}</summary>\n\n{body}\n\n</details>"
