"""SQLite's part of a backup: a copy of the file."""

import shutil
from pathlib import Path

from django.db import connection

from core import upgrades
from operations.backups.description import Description

FILE = "commander.sqlite3"


def _path() -> Path:
    return Path(connection.settings_dict["NAME"])


def is_empty() -> bool:
    return not _path().exists() or not connection.introspection.table_names()


def dump(folder: Path, description: Description) -> None:
    upgrades.copy_sqlite(_path(), folder / FILE)


def load(folder: Path, description: Description) -> None:
    connection.close()
    draft = shutil.move(folder / FILE, f"{_path()}.part")  # it may be on another disk
    Path(draft).replace(_path())
