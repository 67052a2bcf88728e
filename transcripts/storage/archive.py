"""A compressed copy of every transcript and side file. A file that grows gains a Zstandard frame."""

import contextlib
import itertools
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

import zstandard

from claude_code.transcript import side_files
from claude_code.transcript.lines import OpenFile
from claude_code.transcript.records import storable
from common.files import writing
from core import nodes
from transcripts.mirror import originals
from transcripts.models import ArchivedFile, TranscriptFile
from transcripts.scanning.readers import FileStep, Source
from transcripts.storage import exclusions, places
from transcripts.storage.places import BLOCK, SUFFIX

LEVEL = 3
THREADS = 3


class Archiver(FileStep):
    """Copies each transcript that has changed, with its side files."""

    name = "archive"
    gap_s = 30  # each copy of a live transcript is one more frame, and small frames compress badly

    def wanted(self) -> Callable[[Source], bool]:
        return exclusions.allowed()

    def run(self, source: Source) -> None:
        keep(Path(source.path), source.claude_session_id)
        _keep_companions(source)

    def run_together(self, sources: Sequence[Source]) -> list[Source]:
        """Makes first copies on several threads, since Zstandard lets the others run meanwhile."""
        paths = [source.path for source in sources]
        known = set(ArchivedFile.objects.filter(path__in=paths).values_list("path", flat=True))
        new = [source for source in sources if source.path not in known]
        with ThreadPoolExecutor(THREADS) as threads:
            rows = {
                source: row for source, row in zip(new, threads.map(_first_copy, new), strict=True) if row
            }
        ArchivedFile.objects.bulk_create(rows.values())
        done = []
        for source in rows:
            with contextlib.suppress(OSError):  # `run` meets it again, and reports it
                _keep_companions(source)
                done.append(source)
        return done


def _first_copy(source: Source) -> ArchivedFile | None:
    """Copies a file that has no row, and returns the row to save. It does not use the database."""
    row = ArchivedFile(path=source.path)
    with contextlib.suppress(OSError), open(source.path, "rb") as file:  # `run` reports a failure
        _bring_up_to_date(row, file, source.claude_session_id)
        return row
    return None


def _keep_companions(source: Source) -> None:
    path, conversation_id = Path(source.path), source.claude_session_id
    if source.kind == TranscriptFile.Kind.PRIMARY:
        keep_side_files(path, conversation_id)
    else:
        keep(side_files.agent_notes(path), conversation_id)


def keep_side_files(transcript: Path, conversation_id: str) -> None:
    for path in side_files.plain_files(side_files.side_folder(transcript, conversation_id)):
        # A sub-agent's transcript has its own turn.
        if path.suffix != ".jsonl" and storable(str(path)) == str(path):
            keep(path, conversation_id)


def keep(original: Path, conversation_id: str) -> None:
    """Brings the copy of one file up to date. Call it under the scan lock."""
    try:
        file = original.open("rb")
    except FileNotFoundError:
        return
    with file:
        row = ArchivedFile.objects.filter(path=original).first() or ArchivedFile(path=str(original))
        if _bring_up_to_date(row, file, conversation_id):
            row.save()


def _bring_up_to_date(row: ArchivedFile, file: IO[bytes], conversation_id: str) -> bool:
    """Writes what the copy lacks. Returns whether that has changed the row, which is left unsaved."""
    opened = OpenFile(file)
    facts = opened.facts
    copy = places.in_archive(Path(row.path))
    is_whole = row.pk and copy.exists() and copy.stat().st_size >= row.stored_size
    state = (facts.st_size, facts.st_mtime_ns, conversation_id)
    if is_whole and state == (row.size, row.mtime_ns, row.claude_session_id):
        return False
    has_only_grown = facts.st_size > row.size and opened.continues(row.size, row.fingerprint)
    if not is_whole or not (has_only_grown or _checksum(file, row.size) == row.checksum):
        _start_again(row, file)
    _append(row, file, facts.st_size)
    row.mtime_ns, row.claude_session_id = facts.st_mtime_ns, conversation_id
    row.fingerprint = opened.fingerprint(row.size)
    return True


def keep_for_good(original: Path, conversation_id: str) -> None:
    """As `keep`, for a file that is about to be deleted. Raises OSError unless the copy is whole."""
    keep(original, conversation_id)
    copy = places.in_archive(original)
    with original.open("rb") as file, copy.open("rb") as stored:
        if not _is_start_of(copy, file) or file.read(1):
            raise OSError(f"{copy} is damaged")
        os.fsync(stored.fileno())


def _checksum(file: IO[bytes], size: int) -> int | None:
    checksum = 0
    while size and (block := file.read(min(size, BLOCK))):
        checksum, size = zlib.crc32(block, checksum), size - len(block)
    return None if size else checksum


def _start_again(row: ArchivedFile, file: IO[bytes]) -> None:
    """Begins a new copy of a rewritten file. The old one is set aside if it has what the file lacks."""
    copy = places.in_archive(Path(row.path))
    if row.pk:
        # After a crash, a row must never describe a copy other than its own.
        row.delete()
    if copy.exists() and not _is_start_of(copy, file):
        copy.rename(_version(copy, len(_earlier_versions(copy)) + 1))
    row.size = row.checksum = row.stored_size = 0
    row.earlier_size = sum(path.stat().st_size for path in _earlier_versions(copy))


def _version(copy: Path, number: int) -> Path:
    return copy.with_suffix(f".{number}{SUFFIX}")


def _earlier_versions(copy: Path) -> list[Path]:
    return list(itertools.takewhile(Path.exists, (_version(copy, number) for number in itertools.count(1))))


def _is_start_of(copy: Path, file: IO[bytes]) -> bool:
    file.seek(0)
    with contextlib.suppress(OSError), places.decompressed(copy) as copied:
        return all(block == file.read(len(block)) for block in iter(lambda: copied.read(BLOCK), b""))
    return False


def _append(row: ArchivedFile, file: IO[bytes], size: int) -> None:
    if row.stored_size and row.size == size:
        return
    copy = places.in_archive(Path(row.path))
    copy.parent.mkdir(parents=True, exist_ok=True)
    file.seek(row.size)
    with open(copy, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as target:
        target.truncate(row.stored_size)  # a crash may have left a frame that the row does not know
        compressor = zstandard.ZstdCompressor(level=LEVEL, write_checksum=True)
        with compressor.stream_writer(target, closefd=False) as frame:
            while block := file.read(min(size - row.size, BLOCK)):
                frame.write(block)
                row.size, row.checksum = row.size + len(block), zlib.crc32(block, row.checksum)
        target.flush()
        row.stored_size = os.fstat(target.fileno()).st_size


def missing_files(conversation_id: str) -> list[ArchivedFile]:
    """The copies of a conversation's files whose originals are gone."""
    rows = ArchivedFile.objects.filter(claude_session_id=conversation_id)
    return [row for row in rows if not os.path.lexists(row.path)]


def put_back(conversation_id: str) -> None:
    """Writes a conversation's missing files where they were."""
    with originals.changing(conversation_id) as hosts:
        missing = missing_files(conversation_id)
        # The transcript goes last, because it is the sign that the conversation is back.
        for row in sorted(missing, key=lambda row: Path(row.path).stem == conversation_id):
            compressed = _checked_copy(row)
            for host in hosts:
                for path in host.paths([row.path]):
                    host.node.transcripts.put_back(path, compressed)
            nodes.local().transcripts.put_back(row.path, compressed)


def _checked_copy(row: ArchivedFile) -> bytes:
    copy = places.in_archive(Path(row.path))
    with writing():
        with places.decompressed(copy) as content:
            if _checksum(content, row.size) is None:  # a frame that is cut short raises nothing
                raise OSError(f"{copy} is damaged (it ends too early)")
        with copy.open("rb") as file:
            return file.read(row.stored_size)


def rename(original: Path, moved: Path) -> None:
    """Makes a copy follow its file, in place of any copy there. It may be repeated after a crash."""
    old, new = places.in_archive(original), places.in_archive(moved)
    if old.exists():
        ArchivedFile.objects.filter(path=moved).delete()
        first_free = len(_earlier_versions(new)) + 1
        for number, version in reversed(list(enumerate(_earlier_versions(old), start=first_free))):
            os.renames(version, _version(new, number))
        os.renames(old, new)
    if not ArchivedFile.objects.filter(path=moved).exists():
        ArchivedFile.objects.filter(path=original).update(path=str(moved))


def copies_of(conversation_ids: Iterable[str]) -> list[ArchivedFile]:
    """The rows of some conversations' copies, and an unsaved one for each that a crash has left without."""
    rows = list(ArchivedFile.objects.filter(claude_session_id__in=conversation_ids))
    files = TranscriptFile.objects.filter(claude_session_id__in=conversation_ids)
    paths = files.exclude(path__in=ArchivedFile.objects.values("path")).values_list("path", flat=True)
    return rows + [ArchivedFile(path=path) for path in paths if places.in_archive(Path(path)).exists()]


def remove(rows: Iterable[ArchivedFile]) -> None:
    for row in rows:
        copy = places.in_archive(Path(row.path))
        for path in (*reversed(_earlier_versions(copy)), copy):
            path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            os.removedirs(copy.parent)  # their names tell where the user worked
        if row.pk:
            row.delete()


def remove_if_redundant(row: ArchivedFile) -> None:
    """Removes a copy whose original still has all of it.

    A copy with earlier versions stays, since a purge finds those through its row.
    """
    copy = places.in_archive(Path(row.path))
    if _earlier_versions(copy):
        return
    try:
        with open(row.path, "rb") as original:
            is_redundant = not copy.exists() or _is_start_of(copy, original)
    except OSError:
        return
    if is_redundant:
        remove([row])
