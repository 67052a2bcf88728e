"""Reads a file that holds a JSON object, and tells an absent one from one that cannot be used."""

import json
import stat
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class JsonFile:
    """A file's content. Both fields are empty if there is no such file."""

    content: dict[str, Any] = field(default_factory=dict)
    problem: str = ""  # a sentence that says why the content is unknown


def read(path: Path) -> JsonFile:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # reading a pipe would never end
            return JsonFile(problem=f"{path} is not a regular file.")
        value = json.loads(path.read_bytes().strip() or b"{}")
    except (FileNotFoundError, NotADirectoryError):
        return JsonFile()
    except OSError as error:
        return JsonFile(problem=f"{path} cannot be read: {error.strerror}.")
    except (ValueError, RecursionError):
        return JsonFile(problem=f"{path} is not valid JSON.")
    return JsonFile(value) if isinstance(value, dict) else JsonFile(problem=f"{path} is not a JSON object.")
