"""The quick checks of the installation itself. None starts an agent or calls a model."""

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection

from common import home
from core import keys, nodes, sealing, startup
from core.findings import CheckResult
from core.models import Account
from hosts import checks
from operations.doctor import features
from people.sign_on import checks as sign_on


def run() -> Iterator[CheckResult]:
    database = _database()
    yield database
    remedy = "Free some space, purge conversations, or set transcript_archive_retention_days."
    yield checks.disk(shutil.disk_usage(settings.HOME).free, str(settings.HOME), remedy)
    if database.state != "failed":  # the others read settings and accounts
        yield _key()
        yield _file_modes()
        yield from sign_on.run()
        yield checks.program(None)
        yield from map(checks.account, Account.objects.filter(host=None))
    yield from checks.managed_settings(None)
    yield checks.git(nodes.local().shell.examine(str(settings.HOME)).git_version)
    yield checks.sandbox(None)
    yield _server()
    if database.state != "failed":
        yield from features.run()


def _database() -> CheckResult:
    restore = "Restore a backup into a new home with `commander restore`."
    try:
        startup.prepare()
        if connection.vendor == "postgresql":
            return CheckResult("Database", "ok", f"PostgreSQL, {connection.settings_dict['NAME']}")
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check(1)")
            (verdict,) = cursor.fetchone()
    except ImproperlyConfigured as error:
        return CheckResult.from_message("Database", str(error))
    except DatabaseError as error:
        return CheckResult(
            "Database", "failed", str(error), f"If the disk is not full, it is damaged. {restore}"
        )
    if verdict != "ok":
        return CheckResult("Database", "failed", f"It is damaged: {verdict}", restore)
    return CheckResult("Database", "ok", f"SQLite, {connection.settings_dict['NAME']}")


def _key() -> CheckResult:
    opened = 0
    try:
        keys.verify()
        for column, rows in keys.sealed_rows():
            for row in rows:
                sealing.unseal(row, column)
                opened += 1
    except keys.KeyProblem as problem:
        return CheckResult.from_message("Encryption key", str(problem))
    return CheckResult("Encryption key", "ok", f"{keys.location()} opens every stored secret ({opened})")


def _file_modes() -> CheckResult:
    """Checks who may read the keys and logins, which may have been copied or linked from elsewhere."""
    secrets = settings.HOME.glob("*.key*")
    exposed = [str(path) for path in secrets if os.path.isfile(path) and path.stat().st_mode & 0o077]
    reports = [
        nodes.local().accounts.examine(account.config) for account in Account.objects.filter(host=None)
    ]
    exposed += [report.exposed_login for report in reports if report.exposed_login]
    if exposed:
        detail = f"Other users may read {', '.join(exposed)}"
        return CheckResult("File modes", "failed", detail, "Run `chmod 600` on each.")
    if foreign := [str(path) for path in settings.HOME.iterdir() if _is_foreign(path)]:
        remedy = f"Run `sudo chown -R {os.geteuid()}` on each, and do not run Commander with sudo."
        return CheckResult("File modes", "failed", f"Another user owns {', '.join(foreign)}", remedy)
    return CheckResult("File modes", "ok", f"The home is {stat.filemode(settings.HOME.stat().st_mode)}")


def _is_foreign(path: Path) -> bool:
    return os.path.exists(path) and path.stat().st_uid != os.geteuid()


def _server() -> CheckResult:
    if home.is_locked(settings.HOME / "server.lock"):
        return CheckResult("Server", "ok", "Running")
    return CheckResult("Server", "warning", "Not running", "Start it with `commander serve`.")
