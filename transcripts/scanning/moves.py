"""Makes the rows, the archive and the trash follow transcripts that have moved.

An account's whole folder moves after a restore on another machine. One conversation's files move when its
agent enters or leaves a worktree. All of this runs under the scan lock, and is repeated after a crash.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from django.db import transaction

from claude_code.transcript import layout, side_files
from claude_code.transcript.lines import OpenFile
from common import files
from core import changes, nodes
from core.models import Account
from transcripts.mirror import places
from transcripts.models import (
    HISTORY_TOPIC,
    TRANSCRIPTS_TOPIC,
    ArchivedFile,
    Outline,
    ScanCursor,
    ScannedRoot,
    TranscriptFile,
    Trashed,
)
from transcripts.scanning.catalogue import Catalogue, FileState
from transcripts.scanning.survey import Survey
from transcripts.search import indexing, titles
from transcripts.storage import archive


def follow_accounts(roots: dict[str, list[Account]]) -> bool:
    """Follows each account whose folder is not where it was last scanned. Returns whether any had moved."""
    scanned = dict(ScannedRoot.objects.values_list("account", "path"))
    own = set(Account.objects.values_list("pk", "host"))  # a pool's host never moves a borrowed folder
    has_moved = _follow_mirrors()
    for root, accounts in roots.items():
        for account in accounts:
            if (before := scanned.get(account.pk)) == root or (account.pk, account.host_id) not in own:
                continue
            if before:
                _move_root(Path(before), Path(root), in_use=list(map(Path, roots)))
                has_moved = True
            ScannedRoot.objects.update_or_create(account=account, defaults={"path": root})
    return has_moved


def follow_files(catalogue: Catalogue, found: Survey, roots: Iterable[str]) -> bool:
    """Follows known files that have turned up in another project folder. Returns whether any had."""
    present = {entry.source.path for entry in catalogue.present()}
    # A whole walk also looks at known files, which may have been given rows in both places.
    seen = [path for path in found.files if found.is_whole or path not in present]
    unseen = [path for path in catalogue.by_path if path not in found.files] if seen else []
    if not unseen:
        return False
    has_moved = False
    seen_by_mirror, known_by_mirror = _by_mirror(seen), _by_mirror(unseen)
    for root in roots:
        by_name = defaultdict(list)
        for path in known_by_mirror[places.root_of(root)]:
            if folder := layout.project_folder_of(path, root):
                by_name[path.removeprefix(folder)].append(catalogue.by_path[path])
        for path in seen_by_mirror[places.root_of(root)]:
            folder = layout.project_folder_of(path, root)
            for entry in by_name.get(path.removeprefix(folder), ()):
                if _has_moved(entry, to=path):
                    _move_files(entry, Path(layout.project_folder_of(entry.source.path, root)), Path(folder))
                    has_moved = True
                    break
    return has_moved


def rename_row(original: str, moved: str) -> None:
    """Gives a file's row a new path, in place of any row there, so that nothing is indexed twice."""
    if row := TranscriptFile.objects.filter(path=original).first():
        replaced = TranscriptFile.objects.filter(path=moved)
        indexing.drop(replaced)
        with transaction.atomic():
            has_new_outline = Outline.objects.filter(file__in=replaced).update(file=row)
            replaced.delete()
            if has_new_outline:
                titles.index([row.claude_session_id])
            TranscriptFile.objects.filter(pk=row.pk).update(path=moved)
            changes.announce(TRANSCRIPTS_TOPIC, HISTORY_TOPIC)


def _by_mirror(paths: Iterable[str]) -> defaultdict[str, list[str]]:
    grouped = defaultdict(list)
    for path in paths:
        grouped[places.root_of(path)].append(path)
    return grouped


def _follow_mirrors() -> bool:
    """Follows the mirrors when the home has moved, as it has after a restore. Returns whether it had."""
    note = places.top() / places.PLACE_NOTE
    before = note.read_text() if note.exists() else ""
    if before == str(places.top()) or not places.top().exists():
        return False
    if before:
        _move_root(Path(before), places.top(), in_use=[])
    files.replace_whole(note, str(places.top()).encode())
    return bool(before)


def _move_root(old: Path, new: Path, *, in_use: list[Path]) -> None:
    """Moves all that is kept under one root to another. A path that is known there keeps what it has."""

    def destinations(paths: Iterable[str]) -> dict[str, str]:
        known = set(paths)
        moves = {
            str(path): str(new / path.relative_to(old))
            for path in map(Path, sorted(known))
            if path.is_relative_to(old) and not any(map(path.is_relative_to, in_use))
        }
        return {original: moved for original, moved in moves.items() if moved not in known}

    for original, moved in destinations(ArchivedFile.objects.values_list("path", flat=True)).items():
        archive.rename(Path(original), Path(moved))
    live = nodes.local().transcripts
    for conversation_id in list(Trashed.objects.values_list("pk", flat=True)):
        live.follow_in_trash(conversation_id, destinations(live.trashed(conversation_id)))
    for original, moved in destinations(TranscriptFile.objects.values_list("path", flat=True)).items():
        TranscriptFile.objects.filter(path=original).update(path=moved)
    changes.announce(TRANSCRIPTS_TOPIC, HISTORY_TOPIC)


def _has_moved(entry: FileState, *, to: str) -> bool:
    """Whether a known file has left its place, and the file at `to` has all that was read of it."""
    source = entry.source
    if source.path == to or not _is_missing(source.path):
        return False
    if Trashed.objects.filter(pk=source.claude_session_id).exists():
        return False
    try:
        with open(to, "rb", buffering=0) as stream:
            file = OpenFile(stream)
            read = ScanCursor.objects.filter(file=source.id).exclude(fingerprint="")
            return all(file.has_content_of(cursor.offset, cursor.fingerprint) for cursor in read)
    except OSError:
        return False


def _move_files(entry: FileState, old: Path, new: Path) -> None:
    """Follows one transcript from a project folder to another, with the side files that have left too."""
    path, conversation_id = Path(entry.source.path), entry.source.claude_session_id
    side_folder = side_files.side_folder(path, conversation_id) if conversation_id else path
    copies = ArchivedFile.objects.filter(
        claude_session_id=conversation_id, path__startswith=f"{side_folder}/"
    )
    for side_file in map(Path, copies.values_list("path", flat=True)):
        if side_file.suffix != layout.SUFFIX and _is_missing(side_file):  # a sub-agent has its own turn
            archive.rename(side_file, new / side_file.relative_to(old))
    archive.rename(path, new / path.relative_to(old))
    rename_row(str(path), str(new / path.relative_to(old)))


def _is_missing(path: str | Path) -> bool:
    """Whether a file is surely gone. One that cannot be looked for is not."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
