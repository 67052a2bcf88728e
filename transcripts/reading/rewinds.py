"""Which lines of a transcript were undone with /rewind. A transcript that grows is read only once."""

import bisect
import threading
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from claude_code.transcript.branches import Branches
from transcripts.reading.transcript import Line, Transcript

REMEMBERED = 16  # transcripts


@dataclass(frozen=True)
class Rewound:
    """`offset in rewound` says whether the line that starts there was undone."""

    ranges: list[tuple[int, int]]  # where each undone part starts and ends, in bytes

    def __contains__(self, offset: int) -> bool:
        index = bisect.bisect_right(self.ranges, offset, key=lambda part: part[0])
        return index > 0 and offset < self.ranges[index - 1][1]


@dataclass
class _Reading:
    branches: Branches = field(default_factory=Branches)
    offset: int = 0
    checksum: str = ""  # of the bytes before `offset`


_lock = threading.Lock()
_readings: OrderedDict[Path, _Reading] = OrderedDict()


def of(transcript: Transcript) -> Rewound:
    with _lock:
        reading = _readings.pop(transcript.path, None)  # so that no other thread reads on with it
    if reading is None or reading.checksum != transcript.checksum(reading.offset):
        reading = _Reading()
    for chunk in transcript.chunks(reading.offset):
        reading.branches.read(chunk)
        reading.offset = chunk.end
    reading.checksum = transcript.checksum(reading.offset)
    rewound = Rewound(reading.branches.rewound())
    with _lock:
        _readings[transcript.path] = reading
        while len(_readings) > REMEMBERED:
            _readings.popitem(last=False)
    return rewound


def standing_lines(transcript: Transcript) -> Iterator[Line]:
    """The lines that the agent still sees."""
    rewound = of(transcript)
    return (line for line in transcript.lines() if line.offset not in rewound)
