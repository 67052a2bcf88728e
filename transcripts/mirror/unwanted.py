"""What was deleted on the server while a host could not be told. Each is an empty file in its mirror."""

import contextlib
from pathlib import Path

from claude_code.transcript.layout import CONVERSATION_ID
from common.errors import Conflict
from common.files import writing
from core import nodes
from node.mirror.data import Folders
from transcripts.mirror import limits, places
from transcripts.mirror.copying import HostMirror

UNWANTED, SCREENSHOTS = "unwanted", "screenshots"
SCREENS_SUFFIX = ".screens"


def add_conversation(host_id: int, conversation_id: str) -> None:
    _touch(places.folder(host_id) / UNWANTED / conversation_id)


def add_screens(host_id: int, launch_id: str) -> None:
    _touch(places.folder(host_id) / UNWANTED / f"{launch_id}{SCREENS_SUFFIX}")


def note_screenshot(host_id: int, filename: str) -> None:
    """Remembers that a host is given a screenshot."""
    _touch(places.folder(host_id) / SCREENSHOTS / filename)


def add_screenshot(filename: str) -> None:
    for note in list(places.top().glob(f"*/{places.VERSION}/{SCREENSHOTS}/{filename}")):
        _touch(note.parent.with_name(UNWANTED) / filename)
        note.unlink()


def remove_from_host(mirror: HostMirror, folders: Folders) -> None:
    for note in list((mirror.folder / UNWANTED).glob("*")):
        # One that the host cannot delete is tried again, and holds up no other.
        with contextlib.suppress(Conflict), mirror.locked(), limits.answering(mirror.host_id) as node:
            if CONVERSATION_ID.fullmatch(note.name):
                delete_conversation(node, note.name, [], folders)
            elif note.suffix == SCREENS_SUFFIX:
                node.launches.remove_screens(note.stem)
            else:
                node.files.remove_screenshot(note.name)
            note.unlink(missing_ok=True)


def delete_conversation(node: "nodes.Node", conversation_id: str, known: list[str], folders: Folders) -> None:
    found = [node.transcripts.find(folder, conversation_id) for folder in folders.values()]
    node.transcripts.delete(conversation_id, [*known, *filter(None, found)], list(folders.values()))
    node.transcripts.empty_trash(conversation_id)


def _touch(path: Path) -> None:
    with writing():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch()
