"""Looks at the files that are mirrored."""

import contextlib
import os
import time
from collections.abc import Iterable
from pathlib import Path

from claude_code.telemetry import spool
from claude_code.transcript import layout, side_files
from claude_code.transcript.lines import stamp_of
from node.launches import places
from node.mirror.data import PROJECTS, SPOOLS, Folders, Listing


class Look:
    """Gathers one listing."""

    def __init__(self, home: Path, folders: Folders) -> None:
        self.stamps: dict[str, str] = {}
        self.shared: dict[str, str] = {}
        self.ended: list[str] = []
        self.unreadable: dict[str, str] = {}
        self._home = home
        self._folders: Folders = {}  # without the shared ones
        labels: dict[str, str] = {}
        for label, folder in folders.items():
            first = labels.setdefault(os.path.realpath(layout.root_of(Path(folder))), label)
            if first == label:
                self._folders[label] = folder
            else:
                self.shared[label] = first

    def add_all(self) -> None:
        for label, folder in self._folders.items():
            for path, facts in layout.walk(str(layout.root_of(Path(folder))), self.unreadable):
                self._add_transcript(label, Path(path), facts)

    def add_conversations(self, conversation_ids: Iterable[str]) -> None:
        for conversation_id in conversation_ids:
            for label, folder in self._folders.items():
                try:
                    if path := layout.find_transcript(Path(folder), conversation_id):
                        self._add_transcript(label, path, path.stat())
                        for inner, facts in layout.walk(str(path.with_suffix("")), self.unreadable):
                            self._add_transcript(label, Path(inner), facts)
                except OSError as error:
                    self.unreadable[folder] = error.strerror or str(error)

    def add_spools(self, launch_id: str = "*") -> None:
        for path in (self._home / SPOOLS).glob(f"{launch_id}{spool.SUFFIX}"):
            # Asked first: once a launch's folder is gone, nothing more is written.
            has_ended = not (places.runtimes(self._home) / path.stem).exists()
            with contextlib.suppress(FileNotFoundError):
                self.stamps[f"{SPOOLS}/{path.name}"] = stamp_of(path.stat())
                if has_ended:
                    self.ended.append(f"{SPOOLS}/{path.name}")

    def listing(self) -> Listing:
        return Listing(time.time_ns(), self.stamps, self.shared, self.ended, self.unreadable)

    def _add_transcript(self, label: str, path: Path, facts: os.stat_result) -> None:
        root = str(layout.root_of(Path(self._folders[label])))
        self.stamps[f"{label}/{PROJECTS}{str(path).removeprefix(root)}"] = stamp_of(facts)
        if layout.CONVERSATION_ID.fullmatch(path.stem):
            beside = list(side_files.plain_files(path.with_suffix("")))
        else:
            beside = [side_files.agent_notes(path)]
        for other in beside:
            with contextlib.suppress(OSError):
                self.stamps[f"{label}/{PROJECTS}{str(other).removeprefix(root)}"] = stamp_of(other.stat())
