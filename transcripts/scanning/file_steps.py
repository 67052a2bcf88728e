"""Runs a `FileStep` on a group of files, and saves their cursors in one commit."""

import logging
from collections.abc import Iterator

from transcripts.scanning.catalogue import FileState
from transcripts.scanning.committing import DATABASE_IS_AWAY, save_cursors
from transcripts.scanning.extracting import Advance, Cursor, explain
from transcripts.scanning.readers import FileStep

logger = logging.getLogger(__name__)

GROUP_FILES = 100
GROUP_BYTES = 16 << 20


def in_groups(entries: list[FileState]) -> Iterator[list[FileState]]:
    group: list[FileState] = []
    size = 0
    for entry in entries:
        group.append(entry)
        size += entry.source.size
        if len(group) >= GROUP_FILES or size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def run(step: FileStep, entries: list[FileState]) -> list[FileState]:
    """Returns the files on which the step succeeded. The others have their errors."""
    try:
        done = set(step.run_together([entry.source for entry in entries]))
    except DATABASE_IS_AWAY:
        raise
    except Exception:
        logger.exception("The %s step failed on several files, and takes them one by one", step.name)
        done = set()
    finished = [entry for entry in entries if entry.source in done or _run_on_file(step, entry)]
    save_cursors([Advance(entry.source.id, step.name, _cursor(step, entry), ()) for entry in finished])
    for entry in finished:
        entry.cursors[step.name] = _cursor(step, entry)
        entry.succeed(step.name)
    return finished


def _cursor(step: FileStep, entry: FileState) -> Cursor:
    return Cursor(step.version, entry.source.size, stamp=entry.stamp)


def _run_on_file(step: FileStep, entry: FileState) -> bool:
    try:
        step.run(entry.source)
    except DATABASE_IS_AWAY:
        raise
    except Exception as error:
        if not isinstance(error, OSError):
            logger.exception("The %s step failed on %s", step.name, entry.source.path)
        entry.fail(step.name, explain(step.name, error))
        return False
    return True
