"""Fills an empty home from a backup. Nothing is put in place until the whole file has been read."""

import shutil
import tarfile
import tempfile
from pathlib import Path, PurePosixPath

import zstandard
from django.conf import settings
from django.contrib.sessions.models import Session as Login
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from automation import tasks
from common import home
from common.errors import Conflict
from core import audit, startup, upgrades
from core.models import Host
from evaluations import services as evaluations
from landing.queue import services as landings
from operations import ownership
from operations.backups import contents, postgres, sqlite
from operations.backups import description as descriptions
from operations.backups.description import DATABASE_FOLDER, HOME_FOLDER, MEMBER, BadBackup, Description
from sessions_app.launch import pool_hosts
from sessions_app.models import Launch
from starters import services as starters
from workflows import controls as workflows

VENDORS = {"sqlite": "SQLite. Unset DATABASE_URL", "postgresql": "PostgreSQL. Set DATABASE_URL"}
BLOCK = 1 << 20
RESTORED_HOST = (
    "This Commander was restored from a backup. Once the original has stopped, try the host again."
)


def restore(*, actor: audit.Actor, source: Path) -> Description:
    database = sqlite if connection.vendor == "sqlite" else postgres
    with home.locked(settings.HOME / "prepare.lock"):
        found = [entry.name for entry in contents.top_level()] if database.is_empty() else ["a database"]
        if found:
            raise Conflict(
                f"This Commander is not empty: it has {found[0]}. Set COMMANDER_HOME to a new folder, and on "
                "PostgreSQL, DATABASE_URL to a new database."
            )
        with tempfile.TemporaryDirectory(prefix=contents.STAGING_PREFIX, dir=settings.HOME) as name:
            staging = Path(name)
            description = _unpack(source, staging)
            restored = sorted((staging / HOME_FOLDER).glob("*"))
            _refuse_other_key(restored)
            # The database last: with it the home counts as in use, and its rows name these files.
            placed = [entry.replace(settings.HOME / entry.name) for entry in restored]
            try:
                database.load(staging / DATABASE_FOLDER, description)
            except BaseException:
                for entry in placed:
                    if not entry.match(contents.KEYS):
                        entry.rename(staging / HOME_FOLDER / entry.name)
                raise
    startup.prepare()
    ownership.claim_restored()
    # Those launches, and the tokens that their end would revoke, belong to the original.
    Launch.objects.exclude(state=Launch.State.ENDED).update(undo=[])
    # So do the hosts' nodes. Two servers would take them from each other, and end each other's agents.
    Host.objects.update(state=Host.State.LOST, problem=RESTORED_HOST)
    Launch.objects.exclude(host=None).exclude(state=Launch.State.ENDED).update(is_reachable=False)
    stop_unattended_work()
    pool_hosts.disown_spent()
    Login.objects.all().delete()
    audit.record(actor, "backup.restore", str(source), made_at=description.created_at.isoformat())
    return description


def stop_unattended_work() -> None:
    """The original may be doing this work still, or may have done it since the backup."""
    evaluations.stop_restored()
    starters.stop_restored()
    workflows.stop_restored()
    landings.stop_restored()
    tasks.stop_restored()


def _refuse_other_key(restored: list[Path]) -> None:
    for entry in restored:
        present = settings.HOME / entry.name
        is_replaced = entry.match(contents.KEYS) and present.exists()
        if is_replaced and present.read_bytes().split() != entry.read_bytes().split():
            raise Conflict(f"{present} is not the backup's key. Move it away first.")


def _unpack(source: Path, staging: Path) -> Description:
    with source.open("rb") as file, zstandard.ZstdDecompressor().stream_reader(file) as stream:
        try:
            with tarfile.open(fileobj=stream, mode="r|", bufsize=BLOCK) as tar:
                description = _described(tar)
                _check_fit(description)
                while member := tar.next():
                    _extract(tar, member, staging)
            while stream.read(BLOCK):  # the checksum is at the very end
                pass
        except (tarfile.TarError, zstandard.ZstdError) as error:
            raise BadBackup(f"{source} is damaged, or is not a backup of Commander: {error}.") from error
    if not (staging / descriptions.LAST_MEMBER).exists():
        raise BadBackup(f"{source} is damaged: it ends too early. Copy it again.")
    return description


def _described(tar: tarfile.TarFile) -> Description:
    first = tar.next()
    content = tar.extractfile(first) if first and first.name == MEMBER and first.isfile() else None
    if content is None:
        raise tarfile.ReadError(f"it does not begin with {MEMBER}")
    return descriptions.parse(content.read(descriptions.MAX_BYTES))


def _check_fit(description: Description) -> None:
    if description.vendor != connection.vendor:
        raise BadBackup(f"The backup is of {VENDORS.get(description.vendor, '?')} to restore it.")
    if upgrades.unknown_migrations(MigrationLoader(None), description.migrations):
        raise BadBackup(
            f"The backup is from a newer Commander ({description.version}) than this one "
            f"({settings.VERSION}). Upgrade this one first."
        )


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, staging: Path) -> None:
    name = PurePosixPath(member.name)
    content = tar.extractfile(member) if member.isfile() else None
    if content is None or name.is_absolute() or ".." in name.parts:
        raise tarfile.ReadError(f"it holds {member.name!r}, which no backup does")
    folder = staging
    for part in name.parent.parts:
        folder /= part
        folder.mkdir(mode=0o700, exist_ok=True)
    (staging / name).touch(mode=member.mode & 0o700 | 0o600)
    with (staging / name).open("wb") as file:
        shutil.copyfileobj(content, file, BLOCK)
