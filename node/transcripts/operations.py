"""Finds, moves and deletes the live files of conversations."""

import contextlib
import errno
import filecmp
import json
import os
import shutil
import time
from pathlib import Path

import zstandard

from claude_code.transcript import layout, side_files
from common.errors import Conflict
from common.files import FileError, create_whole, writing
from node.accounts import history_file
from node.transcripts.data import FoundTranscript, LiveFile

TRASH_NOTE = ".trashmeta.json"
TRASH_NOTE_FORMAT = 1


class Transcripts:
    """The operations on transcripts. The server may read the files under `root` and `trash_folder`."""

    def __init__(self, home: Path) -> None:
        self._trash = home / "trash"

    def root(self, config_dir: str) -> str:
        """The real folder that holds an account's transcripts. Accounts may share one through a link."""
        return os.path.realpath(layout.root_of(Path(config_dir)))

    def find(self, config_dir: str, conversation_id: str) -> str | None:
        """The path of a conversation's transcript, under the account's root."""
        try:
            found = layout.find_transcript(Path(config_dir), conversation_id)
        except OSError as error:
            raise FileError(f"The transcripts in {config_dir} could not be listed", error) from error
        return os.path.join(self.root(config_dir), found.parent.name, found.name) if found else None

    def describe(self, config_dir: str, conversation_id: str) -> FoundTranscript | None:
        """Finds a conversation's transcript, and reads how it starts."""
        if (path := self.find(config_dir, conversation_id)) is None:
            return None
        try:
            return FoundTranscript(path, layout.identify(path).cwd, layout.is_stub(Path(path)))
        except OSError as error:
            raise FileError("The transcript could not be read", error) from error

    def open_conversations(self, config_dir: str) -> list[str]:
        """The ids of the conversations that an account's running CLIs say they have open."""
        return sorted(layout.open_conversations(Path(config_dir)))

    def files(self, conversation_id: str, transcripts: list[str]) -> list[LiveFile]:
        """Those of a conversation's `transcripts` that exist, and their side files."""
        with writing():
            facts = {path: path.stat() for path in _files(conversation_id, transcripts)}
        return [LiveFile(str(path), of.st_size, time.time() - of.st_mtime) for path, of in facts.items()]

    def trash_folder(self, conversation_id: str) -> str:
        """Where a conversation's trashed files are, each under its whole original path."""
        return str(self._trash / conversation_id)

    def trashed(self, conversation_id: str) -> list[str]:
        """The original paths of a conversation's files in the trash."""
        folder = self._trash / conversation_id
        kept = (path for path in side_files.plain_files(folder) if path.parent != folder)
        return [f"/{path.relative_to(folder)}" for path in kept]

    def trash(self, conversation_id: str, transcripts: list[str], *, by: str, at: str) -> None:
        """Moves a conversation's files to the trash: all, or none. Repeating it finishes one cut short."""
        with writing():
            files = _files(conversation_id, transcripts)
            note = {
                "format": TRASH_NOTE_FORMAT,
                "claude_session_id": conversation_id,
                "trashed_at": at,
                "trashed_by": by,
                "files": sorted({*map(str, files), *self.trashed(conversation_id)}),
            }
            (self._trash / conversation_id).mkdir(parents=True, exist_ok=True)
            (self._trash / conversation_id / TRASH_NOTE).write_text(json.dumps(note, indent=2))
            try:
                for path in files:
                    _move(path, self._in_trash(conversation_id, path))
            except OSError:
                self.restore(conversation_id)
                raise
            _remove_empty_side_folders(conversation_id, transcripts)

    def restore(self, conversation_id: str) -> None:
        """Moves a conversation's files out of the trash, unless one has been written again since."""
        with writing():
            originals = [Path(path) for path in self.trashed(conversation_id)]
            for path in originals:
                if path.exists() and not _are_equal(self._in_trash(conversation_id, path), path):
                    raise Conflict(
                        f"{path} has been written again since it was trashed. Move it away, then restore.",
                        code="EXISTS",
                    )
            for path in originals:
                _move(self._in_trash(conversation_id, path), path)
        self.empty_trash(conversation_id)

    def empty_trash(self, conversation_id: str) -> None:
        with writing(), contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._trash / conversation_id)

    def follow_in_trash(self, conversation_id: str, moves: dict[str, str]) -> None:
        """Gives trashed files new original paths, after their account's folder has moved."""
        with writing():
            for old, new in moves.items():
                if not (target := self._in_trash(conversation_id, Path(new))).exists():
                    os.renames(self._in_trash(conversation_id, Path(old)), target)

    def put_back(self, path: str, compressed: bytes) -> None:
        """Writes a missing file from its copy in the archive, which is Zstandard frames."""
        decompressor = zstandard.ZstdDecompressor()
        with writing(), decompressor.stream_reader(compressed, read_across_frames=True) as content:
            try:
                create_whole(Path(path), content)
            except zstandard.ZstdError as error:
                raise OSError(f"the archive's copy of {path} is damaged ({error})") from error

    def copy_to_account(self, conversation_id: str, source_dir: str, target_dir: str) -> dict[str, str]:
        """Copies a conversation to another config folder: all of it, or none. Returns each file's copy."""
        old, new = self.root(source_dir), self.root(target_dir)
        if old == new or (transcript := self.find(source_dir, conversation_id)) is None:
            return {}
        self.require_room(conversation_id, source_dir, target_dir)
        copies: dict[str, str] = {}
        try:
            folder = side_files.side_folder(Path(transcript), conversation_id)
            for path in (*side_files.plain_files(folder), Path(transcript)):
                copies[str(path)] = str(new / path.relative_to(old))
                _copy(path, Path(copies[str(path)]))
        except OSError as error:
            self.remove(list(copies.values()))
            raise FileError("The transcript could not be copied", error) from error
        return copies

    def require_room(self, conversation_id: str, source_dir: str, target_dir: str) -> None:
        """Refuses if the target has a copy of its own. An equal one is left from an unfinished move."""
        original, twin = self.find(source_dir, conversation_id), self.find(target_dir, conversation_id)
        if twin is None or twin == original:
            return
        with writing():
            is_leftover = original and _are_equal(Path(original), Path(twin))
        if not is_leftover:
            raise Conflict(
                f"The other account already has a copy of this conversation, at {twin}. "
                "Move that file away first.",
                code="EXISTS",
            )

    def remove(self, paths: list[str]) -> None:
        """Removes the originals or the copies after `copy_to_account`, as far as it can."""
        for path in paths:
            with contextlib.suppress(OSError):
                os.unlink(path)

    def delete(self, conversation_id: str, transcripts: list[str], config_dirs: list[str]) -> None:
        """Deletes a conversation's `transcripts`, their side files, and what else each account has of it."""
        with writing():
            for path in _files(conversation_id, transcripts):
                path.unlink(missing_ok=True)
            _remove_empty_side_folders(conversation_id, transcripts)
            for config_dir in config_dirs:
                history_file.forget(Path(config_dir), conversation_id)
                for path in side_files.outside_projects(Path(config_dir), conversation_id):
                    if path.is_dir() and not path.is_symlink():
                        shutil.rmtree(path)
                    else:
                        path.unlink()

    def _in_trash(self, conversation_id: str, original: Path) -> Path:
        return self._trash / conversation_id / original.relative_to("/")


def _files(conversation_id: str, transcripts: list[str]) -> list[Path]:
    files: set[Path] = set()
    for path in map(Path, transcripts):
        files.update(file for file in (path, side_files.agent_notes(path)) if file.is_file())
        files.update(side_files.plain_files(side_files.side_folder(path, conversation_id)))
    return sorted(files)


def _are_equal(first: Path, second: Path) -> bool:
    return filecmp.cmp(first, second, shallow=False)


def _copy(source: Path, target: Path) -> None:
    target.unlink(missing_ok=True)  # left over from a crash
    with source.open("rb") as content:
        create_whole(target, content)
    shutil.copystat(source, target)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not source.is_symlink():  # a link might lead nowhere from its new place
        try:
            source.rename(target)
            return
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
    _copy(source, target)
    source.unlink()


def _remove_empty_side_folders(conversation_id: str, transcripts: list[str]) -> None:
    for path in transcripts:
        for folder, _, _ in os.walk(side_files.side_folder(Path(path), conversation_id), topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
