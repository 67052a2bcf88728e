"""What protects a database when the release that opens it is not the one that wrote it."""

import contextlib
import sqlite3
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connections
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from common import home

FOLDER = "before-upgrade"
COPIES_KEPT = 3

MigrationName = tuple[str, str]


def unknown_migrations(loader: MigrationLoader, applied: Iterable[MigrationName]) -> list[str]:
    known = set(loader.disk_migrations)
    known.update(name for migration in loader.disk_migrations.values() for name in migration.replaces)
    return sorted(".".join(name) for name in applied if name not in known)


def refuse_newer(loader: MigrationLoader) -> None:
    if unknown := unknown_migrations(loader, loader.applied_migrations):
        raise ImproperlyConfigured(
            f"The database was written by a newer Commander than this one ({settings.VERSION}): it has the "
            f"migration {unknown[0]}. Install that release again, or restore a backup made before it."
        )


def before_migrating(using: str, plan: Sequence[object], **signal: Any) -> None:
    database = connections[using]
    loader = MigrationLoader(database)
    refuse_newer(loader)
    if not plan or not loader.applied_migrations:
        return
    if home.is_locked(settings.HOME / "server.lock"):
        raise ImproperlyConfigured(
            "This release must upgrade the database, and an older one is serving it. Stop the server, and "
            "start it again. Its agents keep running."
        )
    if database.vendor == "sqlite":
        copy = _keep_copy(Path(database.settings_dict["NAME"]))
        print(f"Upgrading the database. A copy from before is in {copy}", file=sys.stderr)


def copy_sqlite(source: Path, target: Path) -> None:
    """Copies the database as it is at one moment, whoever is writing."""
    target.touch(mode=0o600)
    with contextlib.closing(sqlite3.connect(source, timeout=20)) as database:
        database.execute("VACUUM INTO ?", [str(target)])


def _keep_copy(source: Path) -> Path:
    folder = home.private_folder(settings.HOME / FOLDER)
    draft = folder / "unfinished"
    draft.unlink(missing_ok=True)
    try:
        copy_sqlite(source, draft)
    except (sqlite3.Error, OSError) as error:
        draft.unlink(missing_ok=True)
        raise ImproperlyConfigured(
            f"The database was not upgraded, because it could not be copied to {folder} first: {error}."
        ) from error
    copy = draft.replace(folder / f"{timezone.now():%Y%m%dT%H%M%S%f}-before-{settings.VERSION}.sqlite3")
    # The first copy for a release stays, since an upgrade that fails halfway is tried again and again.
    *_, first = sorted(folder.glob(f"*-before-{settings.VERSION}.sqlite3"), reverse=True)
    for old in sorted(set(folder.glob("*.sqlite3")) - {first})[: 1 - COPIES_KEPT]:
        old.unlink()
    return copy
