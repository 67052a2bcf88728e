"""Makes a home ready for any command: migrated and seeded, even when two commands start at once."""

import contextlib
import importlib.util
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from common import home
from core import upgrades

# Each runs before every command, so it must be quick when there is nothing to do.
seeds: list[Callable[[], object]] = []  # set in commander_site.wiring


def seed_all() -> None:
    for seed in seeds:
        with transaction.atomic():
            seed()


def prepare() -> None:
    with home.locked(settings.HOME / "prepare.lock"):
        if not is_migrated(settings.INSTALLED_APPS):
            executor = _executor()
            upgrades.refuse_newer(executor.loader)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        seed_all()


def is_migrated(installed_apps: Iterable[str]) -> bool:
    """Whether the database has exactly these apps' migrations. It compares names, and loads no app."""
    with _opening_the_database():
        applied = set(MigrationRecorder(connection).applied_migrations())
    # Admin is installed under the name of our own AppConfig.
    return applied == {name for app in (*installed_apps, "django.contrib.admin") for name in _migrations(app)}


def _migrations(app: str) -> list[upgrades.MigrationName]:
    package, *inner = app.split(".")
    spec = importlib.util.find_spec(package)
    if not spec or not spec.submodule_search_locations:
        return []
    folder = Path(spec.submodule_search_locations[0], *inner)
    return [(folder.name, file.stem) for file in folder.glob("migrations/[0-9]*.py")]


def is_new() -> bool:
    return not _executor().loader.applied_migrations


def _executor() -> MigrationExecutor:
    with _opening_the_database():
        return MigrationExecutor(connection)


@contextlib.contextmanager
def _opening_the_database() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        where = connection.settings_dict["NAME"]
        raise ImproperlyConfigured(
            f"The database {where} cannot be opened: {str(error).strip()}\n"
            "Check DATABASE_URL and the database server, or restore the file from a backup."
        ) from error


def create_schema(using: str, **signal: Any) -> None:
    database = connections[using]
    if database.vendor == "postgresql":
        with database.cursor() as cursor:
            # IF NOT EXISTS would still need the right to create, which a schema's owner may lack.
            cursor.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'commander'")
            if not cursor.fetchone():
                cursor.execute("CREATE SCHEMA commander")
