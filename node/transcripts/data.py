"""What the operations on transcripts return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FoundTranscript:
    """A conversation's own transcript, and what its first records say."""

    path: str
    cwd: str  # empty if no record names it
    is_stub: bool  # the CLI ended before the first message, and will neither resume nor reuse this id


@dataclass(frozen=True)
class LiveFile:
    """A transcript or a side file in a config folder."""

    path: str
    size: int
    idle_s: float  # since it was last written
