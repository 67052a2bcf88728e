"""The record that a holder leaves of how its program ended."""

import base64
import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from common.files import replace_whole

from .errors import raise_if_could_not_look

CHECKPOINT_FOLDER = "checkpoint"
FILE_NAME = "ending.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class EndingRecord:
    exit_code: int | None
    signal: int | None
    stopped: bool  # on request, rather than by itself
    text: str  # the last screen, with wrapped lines joined
    snapshot: bytes
    cols: int
    rows: int


def save_ending(state_dir: Path, ending: EndingRecord) -> None:
    record = asdict(ending)
    record["version"] = FORMAT_VERSION
    record["snapshot"] = base64.b64encode(ending.snapshot).decode()
    replace_whole(state_dir / FILE_NAME, json.dumps(record).encode(), make_folder=False)


def save_checkpoint(state_dir: Path, seen: EndingRecord) -> None:
    """Saves a screen of a program that still runs, in the format of an ending."""
    (state_dir / CHECKPOINT_FOLDER).mkdir(mode=0o700, exist_ok=True)
    save_ending(state_dir / CHECKPOINT_FOLDER, seen)


def read_ending(state_dir: Path) -> EndingRecord | None:
    """The saved ending. None while the program runs, after SIGKILL to the holder, or if it is damaged."""
    try:
        record = json.loads((state_dir / FILE_NAME).read_bytes())
        if record["version"] != FORMAT_VERSION:
            return None
        record["snapshot"] = base64.b64decode(record["snapshot"])
        return EndingRecord(**{field.name: record[field.name] for field in fields(EndingRecord)})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise_if_could_not_look(error)
        return None
