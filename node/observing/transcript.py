"""Follows the transcript of one launch, through /clear, forks and moves of the file."""

import os
import time
from dataclasses import replace
from pathlib import Path

from claude_code.transcript import lines
from claude_code.transcript.layout import find_transcript
from claude_code.transcript.lines import GrowingFile
from claude_code.transcript.messages import RECORD, written_at
from claude_code.transcript.turns import TranscriptTurn, TurnSplitter

FIRST_STEP_BACK = 256 << 10


class TranscriptFollower:
    """Reads only what is new. `ended` keeps each finished turn until its reader removes it."""

    def __init__(self, config_dir: Path) -> None:
        self.conversation_id = ""
        self.ended: list[TranscriptTurn] = []
        self._config_dir = config_dir
        self._splitter = TurnSplitter()
        self._file: GrowingFile | None = None
        self._read_until: int | None = None
        self._since = self._clock_offset = 0.0

    @property
    def open_turn(self) -> TranscriptTurn | None:
        return self._splitter.open

    @property
    def model(self) -> str:
        return self._splitter.model

    @property
    def size(self) -> int:
        return self._file.offset if self._file else 0

    @property
    def folder(self) -> Path | None:
        return self._file.path.parent if self._file else None

    def switch_to(self, conversation_id: str, *, since: float, read_until: int | None = None) -> None:
        """Goes on in another conversation, after `read_until` or else from the time `since`."""
        self.read()
        self.close_turn()
        self.conversation_id, self._file, self._read_until = conversation_id, None, read_until
        self._since, self._clock_offset = since, _clock_offset()

    def read(self) -> None:
        """Raises OSError if the transcript is there and cannot be read."""
        if (set_back_s := self._clock_offset - _clock_offset()) > 1:  # new records will be that much older
            self._since, self._clock_offset = self._since - set_back_s, _clock_offset()
            self._splitter.since = min(self._splitter.since, self._since)
        try:
            self._read_known_file()
        except FileNotFoundError:  # it has not been written yet, or has moved with the agent's folder
            path = find_transcript(self._config_dir, self.conversation_id) if self.conversation_id else None
            if path is None:
                return
            if self._file:
                self._file.path = path
            else:
                self._open(path)
            self._read_known_file()

    def close_turn(self) -> None:
        self._splitter.close()
        self._collect()

    def _open(self, path: Path) -> None:
        if self._read_until is not None and self._read_until <= path.stat().st_size:
            self._file, self._splitter = GrowingFile(path, self._read_until), TurnSplitter()
        else:
            self._file = GrowingFile(path, offset_before(path, self._since))
            self._splitter = TurnSplitter(since=self._since)

    def _read_known_file(self) -> None:
        if self._file is None:
            raise FileNotFoundError
        rewrites = self._file.rewrites
        for chunk in self._file.new_chunks():
            if self._file.rewrites != rewrites:  # its turns come again, with the same keys
                rewrites, self._splitter = self._file.rewrites, TurnSplitter(since=self._since)
            self._splitter.read(chunk)
            self._collect()

    def _collect(self) -> None:
        self.ended += [replace(turn, conversation_id=self.conversation_id) for turn in self._splitter.ended]
        self._splitter.ended.clear()


def _clock_offset() -> float:
    """A number that changes only when the machine's clock is set."""
    return time.time() - time.monotonic()


def offset_before(path: Path, moment: float) -> int:
    """The start of a line that is older than `moment`, found by stepping back from the file's end."""
    with open(path, "rb") as file:
        size, step = os.fstat(file.fileno()).st_size, FIRST_STEP_BACK
        while step < size:
            file.seek(size - step)
            for chunk in lines.read_chunks(file, size - step, end=size):
                dated = ((offset, written_at(record)) for offset, record in chunk.records(RECORD))
                if first := next(((offset, at) for offset, at in dated if at), None):
                    offset, written = first
                    if written.timestamp() < moment:
                        return offset
                    break
            step *= 4
    return 0
