"""Empty, migrated databases for tests to copy. Migrating takes seconds, so each schema gets it once."""

import contextlib
import functools
import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from common import home
from tests.support.lab import CHECKOUT

KEPT_IN = CHECKOUT / ".tools/migrated"
SCHEMA_SOURCES = ("*/migrations/*.py", "*/*/migrations/*.py", "core/fulltext/*.py")


@functools.cache
def _schema_name():
    digest = hashlib.sha256((CHECKOUT / "requirements.txt").read_bytes())
    for path in sorted(path for pattern in SCHEMA_SOURCES for path in CHECKOUT.glob(pattern)):
        digest.update(path.name.encode() + path.read_bytes())
    return f"migrated_{digest.hexdigest()[:16]}"


@contextlib.contextmanager
def _alone():
    KEPT_IN.mkdir(exist_ok=True)
    with home.locked(KEPT_IN / "lock"):
        yield


def _migrate(folder, database_url=""):
    env = {"HOME": folder, "COMMANDER_HOME": folder, "DATABASE_URL": database_url}
    command = [sys.executable, CHECKOUT / "manage.py", "migrate", "--skip-checks"]
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def sqlite_file():
    """It is kept between runs, until a migration changes."""
    path = KEPT_IN / f"{_schema_name()}.sqlite3"
    with _alone():
        if not path.exists():
            for outdated in KEPT_IN.glob("*.sqlite3"):
                outdated.unlink()
            with tempfile.TemporaryDirectory(dir=KEPT_IN) as folder:
                _migrate(folder)
                Path(folder, "commander.sqlite3").rename(path)
    return path


def postgres_template(server_url):
    """The name of a database on that server."""
    name = _schema_name()
    with _alone(), psycopg.connect(server_url, autocommit=True) as server:
        if not server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
            draft = f"{name}_draft"
            server.execute(f"DROP DATABASE IF EXISTS {draft} WITH (FORCE)")
            server.execute(f"CREATE DATABASE {draft}")
            with tempfile.TemporaryDirectory() as folder:
                _migrate(folder, urlsplit(server_url)._replace(path=f"/{draft}").geturl())
            server.execute(f"ALTER DATABASE {draft} RENAME TO {name}")
    return name
