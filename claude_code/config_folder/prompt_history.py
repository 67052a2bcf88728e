"""The prompts that the CLI offers again on the up arrow. One file has those of a whole account."""

import json
import re
from dataclasses import dataclass
from typing import Any

from claude_code.config_folder.config import section

FILE = "history.jsonl"
PASTES_FOLDER = "paste-cache"  # a long paste is a file there, named by its hash
HASH = re.compile(r"[0-9a-f]{8,64}")


@dataclass(frozen=True)
class Remainder:
    """What is left of the file without one conversation's prompts."""

    content: bytes
    unused_pastes: list[str]  # the names of the files that only those prompts needed


def without(content: bytes, conversation_id: str) -> Remainder:
    """Every other line stays as it is, even a damaged one."""
    kept, hashes = [], set()
    for line in content.splitlines(keepends=True):
        entry = _entry(line) if conversation_id.encode() in line else {}
        if entry.get("sessionId") == conversation_id:
            pastes = section(entry, "pastedContents")
            hashes |= {str(section(pastes, number).get("contentHash")) for number in pastes}
        else:
            kept.append(line)
    left = b"".join(kept)
    unused = [name for name in hashes if HASH.fullmatch(name) and name.encode() not in left]
    return Remainder(left, [f"{name}.txt" for name in unused])


def _entry(line: bytes) -> dict[str, Any]:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return entry if isinstance(entry, dict) else {}
