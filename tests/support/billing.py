"""Transcript lines that carry usage, and an account to put them in."""

import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

from core.models import Account

SONNET = "claude-sonnet-5"


def new_id():
    return str(uuid.uuid4())


def reply(message_id=None, *, model=SONNET, at=None, record=None, **usage):
    """One assistant line. `record` adds top-level fields."""
    message = {
        "id": f"msg_{uuid.uuid4().hex}" if message_id is None else message_id,
        "model": model,
        "role": "assistant",
        "content": [{"type": "text", "text": "Done"}],
        "usage": usage or {"input_tokens": 10, "output_tokens": 5},
    }
    timestamp = at or datetime.now(UTC).isoformat()
    return {"type": "assistant", "timestamp": timestamp, "message": message, **(record or {})}


def lines(*records):
    return b"".join(
        (item if isinstance(item, bytes) else json.dumps(item).encode()) + b"\n" for item in records
    )


def append(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)
    return path


class Folder:
    """An account's config folder."""

    def __init__(self, root, account=None):
        self.root = Path(root)
        self.account = account or Account(name=self.root.name)
        self.account.config_dir, self.account.names_config_dir = str(root), True
        self.account.save()

    def path(self, name=None):
        return self.root / "projects/-srv" / f"{name or new_id()}.jsonl"

    def write(self, *records, name=None):
        return append(self.path(name), lines(*records))
