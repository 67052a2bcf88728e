"""Where the CLI keeps transcripts, and what a file's name and first records say about it."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from claude_code.transcript import lines
from claude_code.transcript.records import ANY_RECORD, storable
from common import json_files

PRIMARY, SUBAGENT, UNKNOWN = "primary", "subagent", "unknown"
SUFFIX = ".jsonl"
CONVERSATION_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# Some have a purpose before the hex digits, as in agent-acompact-1f3a.
AGENT_NAME = re.compile(r"agent-((?:[\w-]{1,60}-)?[0-9a-f]{1,32})", re.ASCII)
MAX_HEAD_BYTES = 16 << 20  # how far into a file its opening records are looked for
HEAD_CHUNK_BYTES = 8 << 10
MAX_CWD = 4096


class Identity(NamedTuple):
    kind: str
    conversation_id: str
    agent_id: str
    cwd: str


class _Opening(msgspec.Struct, rename="camel"):
    session_id: Any = None
    cwd: Any = None


_OPENING = msgspec.json.Decoder(_Opening)


def root_of(config_dir: Path) -> Path:
    """The folder that holds a config folder's transcripts, in one subfolder for each working folder."""
    return config_dir / "projects"


def project_folder_of(path: str, root: str) -> str:
    """The subfolder of `root` that a file is in, at any depth, or nothing.

    When an agent enters or leaves a worktree, the CLI renames its files into another such subfolder.
    """
    folder, has_more, _ = path.removeprefix(f"{root}/").partition("/")
    return f"{root}/{folder}" if folder and has_more else ""


def find_transcript(config_dir: Path, conversation_id: str) -> Path | None:
    """Finds a conversation's transcript by its id, because the folder's name is a lossy form of a path.

    Raises OSError if it could not look. A subfolder that is closed to the user is closed to the CLI too.
    """
    if "/" in conversation_id:
        return None
    root = root_of(config_dir)
    try:
        folders = os.listdir(root)
    except (FileNotFoundError, NotADirectoryError):
        return None
    for folder in folders:
        with contextlib.suppress(PermissionError):
            if (path := root / folder / f"{conversation_id}{SUFFIX}").exists():
                return path
    return None


def is_stub(path: Path) -> bool:
    """Whether a CLI left this transcript before its first message. It neither resumes nor reuses that id."""
    with open(path, "rb", buffering=0) as file:
        for chunk in lines.read_chunks(file, chunk_bytes=HEAD_CHUNK_BYTES):
            if chunk.end > MAX_HEAD_BYTES or any(
                "message" in record for _, record in chunk.records(ANY_RECORD)
            ):
                return False
    return True


def walk(folder: str, unreadable: dict[str, str]) -> Iterator[tuple[str, os.stat_result]]:
    """Every transcript at any depth. What cannot be listed is put in `unreadable`, with the reason."""
    pending, followed = [folder], {folder}
    while pending:
        current = pending.pop()
        try:
            entries = list(os.scandir(current))
        except FileNotFoundError:
            continue
        except OSError as error:
            unreadable[storable(current)] = error.strerror or str(error)
            continue
        for entry in entries:
            try:
                if entry.is_dir():
                    if not entry.is_symlink() or _is_new_target(entry.path, followed):
                        pending.append(entry.path)
                elif entry.name.endswith(SUFFIX) and entry.is_file():
                    entry.path.encode()
                    yield entry.path, entry.stat()
            except FileNotFoundError:
                continue
            except UnicodeEncodeError:
                unreadable[storable(entry.path)] = "Its name is not UTF-8"
            except OSError as error:
                unreadable[storable(entry.path)] = error.strerror or str(error)


def _is_new_target(link: str, followed: set[str]) -> bool:
    target = os.path.realpath(link)
    if any(f"{target}/".startswith(f"{known}/") or known.startswith(f"{target}/") for known in followed):
        return False
    followed.add(target)
    return True


def identify(path: str) -> Identity:
    """Says whose transcript a file is. Its name alone gives its kind, and a sub-agent's is its parent's."""
    *folders, name = path.removesuffix(SUFFIX).split("/")
    recorded_id, cwd = _read_opening(path)
    if CONVERSATION_ID.fullmatch(name):
        return Identity(PRIMARY, name, "", cwd)
    agent = AGENT_NAME.fullmatch(name)
    is_side_file = "subagents" in folders[-3:]
    enclosing = next(filter(CONVERSATION_ID.fullmatch, reversed(folders[-4:])), "") if is_side_file else ""
    conversation_id = enclosing or recorded_id
    if agent or (is_side_file and name == "journal"):
        return Identity(SUBAGENT, conversation_id, agent[1] if agent else "", cwd)
    return Identity(UNKNOWN, conversation_id, "", cwd)


def _read_opening(path: str) -> tuple[str, str]:
    """The first conversation id and folder named. Many files open with records that have neither."""
    conversation_id = ""
    with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
        for chunk in lines.read_chunks(file, end=MAX_HEAD_BYTES, chunk_bytes=HEAD_CHUNK_BYTES):
            for _, record in chunk.records(_OPENING):
                if isinstance(record.session_id, str) and CONVERSATION_ID.fullmatch(record.session_id):
                    conversation_id = conversation_id or record.session_id
                if isinstance(record.cwd, str) and record.cwd:
                    return conversation_id, storable(record.cwd[:MAX_CWD])
    return conversation_id, ""


def open_conversations(config_dir: Path) -> set[str]:
    """The ids of the conversations that running CLIs say they have open."""
    return {
        str(json_files.read(path).content.get("sessionId")) for path in config_dir.glob("sessions/*.json")
    }
