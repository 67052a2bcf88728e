"""The data that the operations on folders give."""

from dataclasses import dataclass

MAX_LISTED = 50


@dataclass(frozen=True)
class FolderChoice:
    """A folder that a person may choose."""

    name: str
    path: str


@dataclass(frozen=True)
class FolderState:
    exists: bool
    is_git: bool
