"""Decides what to read next, in rounds so short that a live turn never waits behind a backlog."""

import contextlib
import itertools
import logging
import secrets
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from django.db import connection

from core import writers
from core.models import Account
from transcripts.scanning import adoption, file_steps, lock, moves, progress, readers, survey
from transcripts.scanning.catalogue import Catalogue, FileState
from transcripts.scanning.committing import DATABASE_IS_AWAY, Committer, is_served
from transcripts.scanning.extracting import Advance
from transcripts.scanning.lookout import GaveWay, Lookout
from transcripts.scanning.parsing import BacklogParser
from transcripts.scanning.readers import FIRST, Extractor, Reader
from transcripts.scanning.workers import FileToRead

logger = logging.getLogger(__name__)

ROUND_S, LONG_ROUND_S = 0.6, 15.0
READING_PER_PLANNING = 3  # with very many files, planning a round takes as long as a usual round
FILES_A_ROUND = 2000
LARGE_BACKLOG_BYTES = 16 << 20

Plan = list[tuple[FileState, list[Extractor[Any]]]]


def scan(
    *,
    first_only: bool = False,
    only: str = "",
    conversations: Collection[str] | None = None,
    with_workers: bool = False,
    watcher: Callable[[progress.ScanProgress], None] = lambda _: None,
) -> None:
    """Brings everything up to date, or only the readers of the priority `FIRST`, or `only` one extractor.

    Call it outside a transaction. A job names its `conversations`, or during a first index it would have to
    wait for the whole history.
    """
    scanner = Scanner(
        first_only=first_only,
        only=only,
        conversations=conversations,
        is_single_pass=True,
        with_workers=with_workers,
        watcher=watcher,
    )
    try:
        while not scanner.round():
            pass
    finally:
        scanner.stop_workers()


class Scanner:
    """Scans round by round, and keeps its catalogue between rounds."""

    def __init__(
        self,
        *,
        watcher: Callable[[progress.ScanProgress], None],
        first_only: bool = False,
        only: str = "",
        conversations: Collection[str] | None = None,
        is_single_pass: bool = False,
        with_workers: bool = False,
    ) -> None:
        self._is_partial = first_only or bool(only)
        self._only = only
        self._conversations = conversations
        self._is_single_pass = is_single_pass
        self._parser = BacklogParser(with_workers=with_workers)
        self._name = secrets.token_hex(8)
        self._progress = progress.ProgressPublisher(watcher)
        self._surveyor = survey.Surveyor()
        self._lookout = Lookout()
        self._is_loaded = False
        self._projects: dict[str, int] = {}
        self._swept_at: dict[str, float] = {}
        self._round_began = 0.0
        self._deadline: float | None = None

    def round(self) -> bool:
        """Scans for as long as `_has_time` allows, and returns whether it has caught up."""
        has_caught_up = False
        with lock.exclusive(self._name) as is_unchanged, writers.unannounced(), contextlib.suppress(GaveWay):
            # After an exception, memory may be ahead of the database.
            was_loaded, self._is_loaded = self._is_loaded and is_unchanged, False
            is_whole = not was_loaded or self._surveyor.is_walk_due()
            roots = survey.roots(with_destroyed=is_whole)
            if moves.follow_accounts(roots):
                was_loaded, is_whole, roots = False, True, survey.roots(with_destroyed=True)
            if not was_loaded:
                self._load()
            self._survey(roots, whole=is_whole)
            self._round_began, self._deadline = time.monotonic(), None
            has_read_all = self._extract()
            if has_read_all:
                self.stop_workers()
            self._run_intakes()
            has_caught_up = has_read_all and (self._is_partial or self._run_file_steps())
            if has_caught_up:
                self._catalogue.settle(read_since=self._round_began)
                self._progress.end()
                self._lookout = Lookout()
                if not self._is_partial:
                    has_caught_up = self._sweep()
            self._is_loaded = True
        return has_caught_up

    def likely_places(self) -> set[str]:
        """The files and folders where the next change will most likely show. Ask after a round."""
        places = self._surveyor.likely_places(entry.source for entry in self._catalogue.present())
        fed_by = (str(path) for intake in readers.intakes.values() for path in intake.places())
        return {*places, *fed_by, str(lock.path())}  # a job writes its name in the lock

    def _is_chosen(self, extractor: Extractor[Any]) -> bool:
        """Whether a partial scan runs this extractor."""
        return extractor.name == self._only if self._only else extractor.priority == FIRST

    def stop_workers(self) -> None:
        self._parser.stop_workers()

    def _load(self) -> None:
        chosen = [extractor.name for extractor in readers.extractors.values() if self._is_chosen(extractor)]
        self._catalogue = Catalogue(chosen if self._is_partial else None)
        self._committer = Committer(self._catalogue)

    def _end_of_round(self) -> float:
        """The round's deadline, counted from when reading begins so that planning cannot use it up."""
        if self._deadline is None:
            now = time.monotonic()
            self._deadline = now + max(ROUND_S, READING_PER_PLANNING * (now - self._round_began))
        return self._deadline

    def _is_alone(self) -> bool:
        """Whether this is a command that keeps no server and no other command waiting."""
        return self._is_single_pass and not is_served() and not lock.is_wanted()

    def _has_time(self) -> bool:
        """Whether the round may go on. Each ends with a small commit, so a scan that is alone has few."""
        return time.monotonic() <= self._end_of_round() or self._is_alone()

    def _survey(self, roots: dict[str, list[Account]], *, whole: bool) -> None:
        known = [entry.source for entry in self._catalogue.present()]
        found = self._surveyor.look(roots, known, whole=whole)
        if moves.follow_files(self._catalogue, found, roots):
            self._load()
            found = self._surveyor.look(survey.roots(with_destroyed=True), known, whole=True)
        new = (seen for path, seen in found.files.items() if path not in self._catalogue.by_path)
        self._parser.expect(sum(seen.facts.st_size for seen in new))  # workers start while these get rows
        self._catalogue.update(found)
        if found.is_whole:
            self._progress.note_unreadable(found.unreadable)
        if (projects := adoption.project_folders()) != self._projects:
            adoption.match_projects(projects)
            self._projects = projects

    def _behind(self, reader: Reader) -> list[FileState]:
        """The files that a reader has yet to finish, newest first."""
        now = time.monotonic()
        entries = [
            entry
            for entry in self._catalogue.unsettled.values()
            if not entry.is_gone
            and entry.is_behind(reader)
            and entry.resting_until.get(reader.name, 0) <= now
            and (self._conversations is None or entry.source.claude_session_id in self._conversations)
        ]
        if entries:  # asking costs queries
            is_wanted = reader.wanted()
            entries = [entry for entry in entries if is_wanted(entry.source)]
        return sorted(entries, key=lambda entry: entry.source.mtime_ns, reverse=True)

    def _extract(self) -> bool:
        behind: dict[int, list[Extractor[Any]]] = {}
        for extractor in sorted(readers.extractors.values(), key=lambda extractor: extractor.priority):
            if self._is_chosen(extractor) or not self._is_partial:
                for entry in self._behind(extractor):
                    behind.setdefault(entry.source.id, []).append(extractor)
        plan = [(self._catalogue.by_id[file_id], extractors) for file_id, extractors in behind.items()]
        if self._is_alone() and not self._is_partial:  # nobody could see the usage before the rest is done
            return self._read(progress.INDEX, plan)
        backlog = sum(
            entry.source.size - entry.offset(first) for entry, (first, *_) in plan if first.priority == FIRST
        )
        is_large = backlog >= LARGE_BACKLOG_BYTES

        urgent: Plan = []
        later: Plan = []
        for entry, extractors in plan:
            now = [extractor for extractor in extractors if extractor.priority == FIRST]
            if now and not is_large:
                now = [
                    extractor
                    for extractor in extractors
                    if extractor in now or entry.offset(extractor) >= entry.offset(now[0])
                ]
            if now:
                urgent.append((entry, now))
            if rest := [extractor for extractor in extractors if extractor not in now]:
                later.append((entry, rest))
        return self._read(progress.USAGE, urgent) and self._read(progress.INDEX, later)

    def _read(self, stage: str, plan: Plan) -> bool:
        """Reads and commits, newest files first. Returns whether it has come to the end of the plan."""
        if not plan:
            return True
        sizes = [_bytes_left(entry, extractors) for entry, extractors in plan]
        self._begin(stage, sizes)
        self._parser.expect(sum(sizes))
        most_files = None if self._is_alone() else FILES_A_ROUND
        newest = sorted(plan, key=lambda item: item[0].source.mtime_ns, reverse=True)[:most_files]
        self._end_of_round()
        # A file has come as far as its slowest extractor.
        reached = {}
        for entry, extractors in newest:
            slowest = min(extractors, key=entry.offset)
            reached[entry.source.id, slowest.name] = entry.offset(slowest)
        files = itertools.starmap(_to_read, newest)
        with self._long_round_if_quiet(sum(sizes)) as is_long:
            events = self._parser.events(files, has_time=self._has_time, is_alone=is_long or self._is_alone())
            with contextlib.closing(events):
                for event in events:
                    self._committer.take(event)
                    if isinstance(event, Advance) and (key := (event.file_id, event.reader)) in reached:
                        cursor = event.cursor
                        size, reached[key] = cursor.offset - reached[key], cursor.offset
                        self._progress.advance(stage, files=bool(cursor.stamp), size=size)
            self._committer.finish()
        return len(newest) == len(plan) and not self._parser.is_cut_short

    @contextlib.contextmanager
    def _long_round_if_quiet(self, backlog_bytes: int) -> Iterator[bool]:
        """Beside a server, reads a large backlog as a scan that is alone does, until it has to give way."""
        is_worthwhile = backlog_bytes >= LARGE_BACKLOG_BYTES and connection.vendor == "sqlite" and is_served()
        if not (is_worthwhile and self._lookout.has_been_quiet(self.likely_places())):
            yield False
            return
        self._deadline, self._committer.lookout = time.monotonic() + LONG_ROUND_S, self._lookout
        try:
            yield True
        finally:
            self._deadline, self._committer.lookout = time.monotonic(), None

    def _begin(self, stage: str, sizes: Sequence[int]) -> None:
        present = [entry.source.size for entry in self._catalogue.present()]
        self._progress.begin(stage, left=sizes, present=present)

    def _run_intakes(self) -> None:
        for intake in readers.intakes.values():
            try:
                intake.run()
            except DATABASE_IS_AWAY:
                raise
            except Exception:
                logger.exception("The intake of %s failed", intake.name)

    def _run_file_steps(self) -> bool:
        for step in sorted(readers.file_steps.values(), key=lambda step: step.priority):
            entries = self._behind(step)
            if entries:
                self._begin(progress.FILES, [entry.source.size for entry in entries])
            for group in file_steps.in_groups(entries):
                self._end_of_round()
                for entry in file_steps.run(step, group):
                    if not self._is_single_pass:
                        entry.rest(step.name, step.gap_s)
                size = sum(entry.source.size for entry in group)
                self._progress.advance(progress.FILES, files=len(group), size=size)
                if not self._has_time():
                    return False
        return True

    def _sweep(self) -> bool:
        """Runs the sweeps that are due, and returns whether all have finished."""
        for sweep in readers.sweeps.values():
            last = self._swept_at.get(sweep.name)
            if last is None or time.monotonic() - last >= sweep.every_s():
                self._swept_at[sweep.name] = time.monotonic()
                try:
                    if sweep.run() is readers.UNFINISHED:
                        del self._swept_at[sweep.name]
                        return False
                except Exception:
                    logger.exception("The %s sweep failed", sweep.name)
        return True


def _bytes_left(entry: FileState, extractors: list[Extractor[Any]]) -> int:
    return entry.source.size - min(map(entry.offset, extractors))


def _to_read(entry: FileState, extractors: list[Extractor[Any]]) -> FileToRead:
    cursors = {extractor.name: entry.cursors.get(extractor.name) for extractor in extractors}
    return FileToRead(entry.source, cursors, _bytes_left(entry, extractors))
