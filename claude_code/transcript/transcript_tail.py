"""Follows the end of a live conversation's transcript."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

TAIL_BYTES = 4 << 20


@dataclass(frozen=True)
class HumanMessage:
    text: str
    written_at: float


@dataclass
class News:
    model: str = ""
    has_failed: bool = False  # the API answered with an error
    messages: list[HumanMessage] = field(default_factory=list)


class TranscriptTail:
    """Each read gives what was appended since the last, within the file's final few megabytes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0

    def read(self) -> News:
        news = News()
        for record in self.new_records():
            message = record.get("message")
            if not isinstance(message, dict) or record.get("isSidechain"):
                continue
            model = message.get("model")
            news.has_failed |= bool(record.get("isApiErrorMessage"))
            if record.get("type") == "assistant" and isinstance(model, str) and not model.startswith("<"):
                news.model = model
            elif record.get("type") == "user" and (said := _human_message(record)):
                news.messages.append(said)
        return news

    def new_records(self) -> Iterator[dict[str, Any]]:
        try:
            size = self.path.stat().st_size
            if size == self.offset:
                return
            start = max(self.offset if self.offset < size else 0, size - TAIL_BYTES)
            with self.path.open("rb") as file:
                file.seek(start)
                data = file.read(size - start)
        except OSError:
            return
        whole = data.rfind(b"\n") + 1
        self.offset = start + whole
        for line in data[:whole].split(b"\n"):
            # Most of a transcript's bytes are copies of requests, which are not worth parsing.
            if b'"message"' not in line:
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(record, dict):
                yield record


def _human_message(record: dict[str, Any]) -> HumanMessage | None:
    try:
        if record["origin"]["kind"] != "human":
            return None
        content = record["message"]["content"]
        text = content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)
        return HumanMessage(text, datetime.fromisoformat(record["timestamp"]).timestamp())
    except (KeyError, TypeError, ValueError, AttributeError):
        return None
