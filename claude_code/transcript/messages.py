"""Turns a transcript's record into what a person would read of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, TypedDict

import msgspec

from claude_code.config_folder.config import section
from claude_code.transcript.masking import mask_all
from claude_code.transcript.records import Chunk, storable

Record = dict[str, Any]

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# Titles by the record's type, the one that a person chose last.
TITLE_FIELDS = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
CHOSEN_TITLE = len(TITLE_FIELDS)  # the weight of that one
# A secret that a cut would split is masked whole, if it ends within this many characters.
MASK_MARGIN = 4096

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_COMMAND = re.compile(r"<(command-name|command-args|bash-input)>([^<]*+(?><(?!/\1>)[^<]*+)*+)")
_WRAPPER = re.compile(r"</?(?:local-command-std(?:out|err)|bash-std(?:out|err))>")
_PASTE = re.compile(r'\n?</?pasted_content id="\w{1,32}">\n?')
_TASK_FIELD = re.compile(r"<(summary|result)>([^<]*+(?><(?!/\1>)[^<]*+)*+)")
_NOTICES = ("<local-command-std", "<bash-std", "[Request interrupted")
_FOR_THE_MODEL = ("<system-reminder>", "<local-command-caveat>", "<ide_")


class _Fields(TypedDict, total=False):
    """All that is read of a record. The rest, which is most of a transcript's bytes, is skipped."""

    type: Any
    subtype: Any
    timestamp: Any
    cwd: Any
    gitBranch: Any
    isMeta: Any
    isSidechain: Any
    isCompactSummary: Any
    isApiErrorMessage: Any
    message: Any
    attachment: Any
    toolUseResult: Any
    toolUseId: Any
    summary: Any
    aiTitle: Any
    customTitle: Any
    path: Any
    frameUrl: Any


RECORD: msgspec.json.Decoder[Record] = msgspec.json.Decoder(_Fields)


class MessageKind(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    THINKING = "thinking"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    COMMAND = "command"  # a slash command, or a shell command typed after "!"
    NOTICE = "notice"  # what the CLI itself said


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str
    base64: str


@dataclass(frozen=True, slots=True)
class Message:
    """One block of a record. Its text is as written: show it only through `readable`."""

    kind: MessageKind
    text: str = ""
    images: tuple[Image, ...] = ()
    tool_id: str = ""
    tool: str = ""
    # A call's input, or what the CLI noted about a result.
    details: Record = field(default_factory=dict)
    is_error: bool = False
    is_report: bool = False  # a notice that a background command or agent has ended
    attached: str = ""  # the path of an image that the prompt before this mentioned


def readable(text: str, limit: int) -> str:
    """Cuts a text to `limit` characters that any database and page accept, with secrets masked."""
    text = storable(text[: limit + MASK_MARGIN])
    return mask_all(_ESCAPES.sub("", text) if "\x1b" in text else text)[:limit]


def text_at(record: Record, name: str) -> str:
    value = record.get(name)
    return value if isinstance(value, str) else ""


def is_sub_agents(record: Record) -> bool:
    """Whether a sub-agent wrote a record. An early CLI put those in the parent's transcript."""
    return bool(record.get("isSidechain"))


def folder_of(record: Record) -> str:
    """The agent's working folder when it wrote a record, or nothing."""
    return text_at(record, "cwd")


def branch_of(record: Record) -> str:
    return text_at(record, "gitBranch")


def model_of(record: Record) -> str:
    """The model that wrote a response. It is empty for any other record, and for the CLI's own notices."""
    model = text_at(section(record, "message"), "model")
    return "" if model.startswith("<") else model


def written_at(record: Record) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text_at(record, "timestamp"))
    except ValueError:
        return None
    if not 1970 < moment.year < 2200:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def title_of(record: Record) -> tuple[int, str]:
    """A title and its weight, from 1 up. The weight is 0 if the record gives no title."""
    for weight, (kind, name) in enumerate(TITLE_FIELDS.items(), start=1):
        if record.get("type") == kind and (title := text_at(record, name).strip()):
            return weight, title
    return 0, ""


def messages_of(record: Record) -> list[Message]:
    """A record's messages. Bookkeeping has none, nor has a record or block of an unknown shape."""
    kind = record.get("type")
    content = section(record, "message").get("content")
    if kind == "assistant":
        return list(_from_assistant(record, _blocks(content)))
    if kind == "user" and not record.get("isMeta"):
        return list(_from_user(record, _blocks(content)))
    attachment = section(record, "attachment")
    if kind == "attachment" and attachment.get("type") == "queued_command":  # typed during a turn
        return list(_from_user(record, _blocks(attachment.get("prompt"))))
    if kind == "attachment" and attachment.get("type") == "file":  # mentioned in the prompt before it
        return _attached_image(attachment)
    if kind == "system" and record.get("subtype") == "compact_boundary":
        return [Message(MessageKind.NOTICE, "Conversation compacted")]
    return []


def decoded(chunk: Chunk) -> list[tuple[int, Record, list[Message]]]:
    """Each record, with its offset and its messages. The work is done once for all of a chunk's readers."""
    if __name__ not in chunk.shared:
        own = Chunk(chunk.data, chunk.offset)
        lines = [(offset, record, messages_of(record)) for offset, record in own.records(RECORD)]
        chunk.shared[__name__] = lines, own.problems
    lines, problems = chunk.shared[__name__]
    chunk.problems.update(problems)
    return list(lines)


def _blocks(content: object) -> list[Record]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _from_assistant(record: Record, blocks: list[Record]) -> Iterator[Message]:
    is_error = bool(record.get("isApiErrorMessage"))
    for block in blocks:
        if block.get("type") in ("tool_use", "server_tool_use"):
            tool_id, tool = text_at(block, "id"), text_at(block, "name")
            yield Message(MessageKind.TOOL_CALL, tool_id=tool_id, tool=tool, details=section(block, "input"))
        elif text := text_at(block, "text").strip():
            yield Message(MessageKind.NOTICE if is_error else MessageKind.ASSISTANT, text, is_error=is_error)
        elif text := text_at(block, "thinking").strip():
            yield Message(MessageKind.THINKING, text)


def _from_user(record: Record, blocks: list[Record]) -> Iterator[Message]:
    for block in blocks:
        if block.get("type") == "tool_result":
            inner = _blocks(block.get("content"))
            yield Message(
                MessageKind.TOOL_RESULT,
                "\n".join(_texts(inner)),
                _images(inner),
                tool_id=text_at(block, "tool_use_id"),
                details=section(record, "toolUseResult"),
                is_error=bool(block.get("is_error")),
            )
    text = "\n\n".join(text for text in _texts(blocks) if not text.startswith(_FOR_THE_MODEL)).strip()
    kind, is_report = MessageKind.USER, text.startswith("<task-notification>")
    if text.startswith(("<command-", "<bash-input>")):
        found = dict(_COMMAND.findall(text))
        name = "!" if "bash-input" in found else found.get("command-name", "")
        kind, text = (
            MessageKind.COMMAND,
            f"{name} {found.get('bash-input') or found.get('command-args', '')}".strip(),
        )
    elif is_report:
        kind, text = (
            MessageKind.NOTICE,
            "\n\n".join(told.strip() for _, told in _TASK_FIELD.findall(text)) or text,
        )
    elif text.startswith(_NOTICES) or record.get("isCompactSummary"):
        kind, text = MessageKind.NOTICE, _WRAPPER.sub("", text).strip()
    else:
        text = _PASTE.sub("\n", text).strip()
    if (images := _images(blocks)) or text:
        yield Message(kind, text, images, is_report=is_report)


def _attached_image(attachment: Record) -> list[Message]:
    file = section(section(attachment, "content"), "file")
    if file.get("type") not in IMAGE_TYPES or not (data := text_at(file, "base64")):
        return []
    return [
        Message(
            MessageKind.USER, images=(Image(file["type"], data),), attached=text_at(attachment, "filename")
        )
    ]


def _texts(blocks: list[Record]) -> list[str]:
    return [text for block in blocks if (text := text_at(block, "text"))]


def _images(blocks: list[Record]) -> tuple[Image, ...]:
    sources = [section(block, "source") for block in blocks if block.get("type") == "image"]
    return tuple(
        Image(source["media_type"], text_at(source, "data"))
        for source in sources
        if source.get("media_type") in IMAGE_TYPES
    )
