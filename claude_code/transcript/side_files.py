"""Where the CLI keeps what belongs to a conversation but is not in its transcript."""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from claude_code.transcript.messages import text_at
from claude_code.transcript.records import ANY_RECORD


def side_folder(transcript: Path, conversation_id: str) -> Path:
    """The folder `<project>/<id>/`, given the conversation's transcript or that of one of its sub-agents."""
    inside = (folder for folder in transcript.parents if folder.name == conversation_id)
    return next(inside, transcript.parent / conversation_id)


def tool_result(transcript: Path, conversation_id: str, name: str) -> Path:
    return side_folder(transcript, conversation_id) / "tool-results" / name


def agent_notes(transcript: Path) -> Path:
    """The file that has a sub-agent's `AgentNotes`."""
    return transcript.with_suffix(".meta.json")


@dataclass(frozen=True)
class AgentNotes:
    """What the CLI noted about a sub-agent. Each field is empty if it did not."""

    agent_type: str = ""
    description: str = ""
    tool_id: str = ""  # of the call that started it

    @classmethod
    def parse(cls, content: bytes) -> "AgentNotes":
        try:
            notes = ANY_RECORD.decode(content)
        except (ValueError, RecursionError):
            return cls()
        return cls(text_at(notes, "agentType"), text_at(notes, "description"), text_at(notes, "toolUseId"))


def plain_files(folder: Path) -> Iterator[Path]:
    """Every file at any depth. A link is left out, since it may lead anywhere."""
    if folder.is_symlink():
        return
    for parent, _, names in os.walk(folder):
        paths = (Path(parent, name) for name in names)
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def may_be_of(transcript: Path, cwd: str) -> bool:
    """Whether its project folder is named after `cwd` or a folder inside it. Such names are lossy."""
    name = re.sub("[^A-Za-z0-9]", "-", cwd)
    return any(f"{folder.name}-".startswith(f"{name}-") for folder in transcript.parents)


def outside_projects(config_dir: Path, conversation_id: str) -> list[Path]:
    """The conversation's files and folders elsewhere in a config folder, such as backups for /rewind."""
    folders = ("file-history", "session-env", "tasks", "todos", "debug")
    return [path for name in folders for path in (config_dir / name).glob(f"{glob.escape(conversation_id)}*")]
