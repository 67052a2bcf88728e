"""SQLite in the home, or PostgreSQL through DATABASE_URL."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

from django.core.exceptions import ImproperlyConfigured

# Checkpoints are rare enough for a scan to make them itself, and not a request.
PRAGMAS = ("journal_mode=WAL", "synchronous=NORMAL", "wal_autocheckpoint=8000")


def database_settings(url: str, home: Path) -> dict[str, Any]:
    if not url:
        return _sqlite(str(home / "commander.sqlite3"))
    import environ

    scheme = url.partition(":")[0]
    if scheme == "sqlite":
        return _sqlite(environ.Env.db_url_config(url)["NAME"])
    if scheme not in ("postgres", "postgresql"):
        raise ImproperlyConfigured("DATABASE_URL must start with postgres://. Unset it to use SQLite.")
    config: dict[str, Any] = environ.Env.db_url_config(url)
    config["HOST"] = unquote(config["HOST"])  # libpq's way to name a socket's folder
    config["ENGINE"] = "commander_site.postgresql"
    config["OPTIONS"] = {"connect_timeout": 10, **config.get("OPTIONS", {})}
    config["DISABLE_SERVER_SIDE_CURSORS"] = True  # they outlive a transaction, which a pooler does not allow
    return config


def _sqlite(path: str) -> dict[str, Any]:
    """The settings for SQLite.

    With Django's defaults, writers in several processes fail with "database is locked".
    """
    return {
        "ENGINE": "commander_site.sqlite",
        "NAME": path,
        "OPTIONS": {
            "timeout": 20,
            "transaction_mode": "IMMEDIATE",
            "init_command": "; ".join(f"PRAGMA {pragma}" for pragma in PRAGMAS),
        },
    }
