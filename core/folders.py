"""Folder paths as people type them."""

import os
from dataclasses import dataclass
from pathlib import Path

from django.core.exceptions import ValidationError

MAX_LISTED = 50


@dataclass(frozen=True)
class Folder:
    name: str
    path: str


def absolute(typed: str, *, field: str) -> Path:
    """Expands `~`, and drops the quotes that "copy as path" adds."""
    text = typed
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    text = os.path.expanduser(text)
    if not os.path.isabs(text) or "\0" in text:
        raise ValidationError({field: f"{typed!r} is not a full path. Start it with / or ~."})
    return Path(os.path.realpath(text))


def completions(typed: str) -> list[Folder]:
    """The folders whose path starts with what was typed."""
    parent, beginning = os.path.split(os.path.expanduser(typed or "~/"))
    if not os.path.isabs(parent):
        return []
    try:
        with os.scandir(parent) as entries:
            names = [
                entry.name
                for entry in entries
                if entry.name.casefold().startswith(beginning.casefold())
                and (beginning or not entry.name.startswith("."))
                and entry.name.isprintable()
                and os.path.isdir(entry.path)
            ]
    except (OSError, ValueError):
        return []
    return [Folder(name, os.path.join(parent, name)) for name in sorted(names, key=str.casefold)[:MAX_LISTED]]
