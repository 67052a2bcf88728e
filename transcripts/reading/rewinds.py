"""Which lines of a transcript were undone with /rewind. A transcript that grows is read only once."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass

from claude_code.transcript.branches import Branches
from transcripts.reading.cache import ReaderCache
from transcripts.reading.transcript import Transcript, TranscriptLine

_branches = ReaderCache(Branches, size=16)


@dataclass(frozen=True)
class Rewound:
    """The undone parts of a transcript. `offset in rewound` says whether the line there is in one."""

    ranges: list[tuple[int, int]]  # where each undone part starts and ends, in bytes

    def __contains__(self, offset: int) -> bool:
        index = bisect.bisect_right(self.ranges, offset, key=lambda part: part[0])
        return index > 0 and offset < self.ranges[index - 1][1]


def of(transcript: Transcript) -> Rewound:
    with _branches.caught_up(transcript) as branches:
        return Rewound(branches.rewound())


def standing_lines(transcript: Transcript) -> Iterator[TranscriptLine]:
    """The lines that the agent still sees."""
    rewound = of(transcript)
    return (line for line in transcript.lines() if line.offset not in rewound)
