"""The data that the operations on throwaway checkouts take and give."""

import re
from dataclasses import dataclass

SLOTS = 8  # a machine's checkouts at once. Each has a folder that the agents in the others are denied.
MAX_HIDDEN_BYTES = 2 << 20
MAX_PATH = 1000
MAX_PATCH_CHARS = 200_000
TEST_FILE = re.compile(
    r"(^|/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)/"
    r"|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|([._-](test|spec)s?|[a-z0-9](Tests?|Spec))\.\w+$"
)


def is_plain_path(path: str) -> bool:
    """Whether a path stays within a checkout, and out of git's own files."""
    names = path.split("/")
    is_odd = any(name.lower() in ("", ".", "..", ".git") or len(name.encode()) > 255 for name in names)
    return not is_odd and len(path) <= MAX_PATH


@dataclass(frozen=True)
class Throwaway:
    """Names one checkout."""

    job: str
    slot: int
    commit: str


@dataclass(frozen=True)
class Source:
    """What a checkout is told of its project's repository."""

    subfolder: str
    object_format: str
    shallow: list[str]  # the commits at which the history is cut off


@dataclass(frozen=True)
class OffLimits:
    """Where a machine keeps work that may be later than a checkout's commit."""

    folders: list[str]
    dependencies: list[str]  # within those: what a set-up command may have linked to


@dataclass(frozen=True)
class HiddenFile:
    """A file that a check brings."""

    path: str
    content: bytes
    is_executable: bool = False
