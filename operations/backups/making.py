"""Writes a backup while Commander runs."""

import io
import os
import tarfile
import tempfile
from pathlib import Path

import msgspec
import zstandard
from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from common.errors import Conflict
from core import audit, keys
from operations.backups import contents, postgres, sqlite
from operations.backups.description import (
    DATABASE_FOLDER,
    FORMAT,
    HOME_FOLDER,
    LAST_MEMBER,
    MEMBER,
    Description,
)


def back_up(*, actor: audit.Actor, target: Path, with_key: bool = False) -> None:
    """Writes a backup. The file appears whole or not at all, and never replaces another."""
    if os.path.lexists(target):
        raise Conflict(f"{target} exists. Choose another name, or remove it first.")
    ring = keys.ring() if with_key else []
    description = Description(
        format=FORMAT,
        version=settings.VERSION,
        created_at=timezone.now(),
        home=str(settings.HOME),
        vendor=connection.vendor,
        migrations=list(MigrationRecorder(connection).applied_migrations()),
        has_key=with_key,
    )
    with (
        tempfile.TemporaryDirectory(prefix=contents.STAGING_PREFIX, dir=target.parent) as name,
        open(Path(name, "draft"), "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as draft,
    ):
        dumped = Path(name, DATABASE_FOLDER)
        dumped.mkdir()
        # The database first: a file is written before the row that names it, so no row lacks its file.
        (sqlite if connection.vendor == "sqlite" else postgres).dump(dumped, description)
        compressor = zstandard.ZstdCompressor(write_checksum=True, threads=1)
        with (
            compressor.stream_writer(draft, closefd=False) as stream,
            tarfile.open(fileobj=stream, mode="w|", bufsize=1 << 20) as tar,
        ):
            _add_bytes(tar, MEMBER, msgspec.json.encode(description))
            for path in sorted(dumped.iterdir()):
                _add_file(tar, f"{DATABASE_FOLDER}/{path.name}", path)
            for path in contents.files():
                _add_file(tar, f"{HOME_FOLDER}/{path.relative_to(settings.HOME)}", path)
            for file_name, held in ((keys.FILE, ring[:1]), (keys.PREVIOUS_FILE, ring[1:])):
                if held:
                    _add_bytes(tar, f"{HOME_FOLDER}/{file_name}", keys.as_file(held))
            _add_bytes(tar, LAST_MEMBER, b"")
        draft.flush()
        os.fsync(draft.fileno())
        Path(name, "draft").rename(target)
    audit.record(actor, "backup.create", str(target), with_key=with_key)


def _add_bytes(tar: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = len(data), 0o600, timezone.now().timestamp()
    tar.addfile(member, io.BytesIO(data))


def _add_file(tar: tarfile.TarFile, name: str, path: Path) -> None:
    try:
        file = path.open("rb")
    except FileNotFoundError:  # deleted meanwhile
        return
    with file:
        facts = os.fstat(file.fileno())
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = facts.st_size, facts.st_mode & 0o700, int(facts.st_mtime)
        tar.addfile(member, file)
