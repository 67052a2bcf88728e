"""The quick checks. None starts an agent or calls a model."""

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection
from django.template.defaultfilters import filesizeformat

from common import home
from core import accounts, cli_program, keys, nodes, sealing, startup
from core.models import Account
from operations.doctor.findings import CheckResult
from personas import descriptor
from transcripts.models import TranscriptFile

LOW_DISK = 2 << 30
NO_DISK = 200 << 20


def run() -> Iterator[CheckResult]:
    database = _database()
    yield database
    yield _disk()
    if database.state != "failed":  # the others read settings and accounts
        yield _key()
        yield _file_modes()
        yield _program()
        yield from map(_account, Account.objects.all())
    yield from _managed_settings()
    yield _sandbox()
    yield _server()


def _from_message(check: str, message: str) -> CheckResult:
    """A failed check, made from a refusal: its first sentence is the cause, and the rest is the remedy."""
    cause, stop, remedy = message.replace("\n", ". ").replace(".. ", ". ").partition(". ")
    return CheckResult(check, "failed", cause + stop.strip(), remedy)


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
        return _from_message("Database", str(error))
    except DatabaseError as error:
        return CheckResult(
            "Database", "failed", str(error), f"If the disk is not full, it is damaged. {restore}"
        )
    if verdict != "ok":
        return CheckResult("Database", "failed", f"It is damaged: {verdict}", restore)
    return CheckResult("Database", "ok", f"SQLite, {connection.settings_dict['NAME']}")


def _disk() -> CheckResult:
    free = shutil.disk_usage(settings.HOME).free
    detail = f"{filesizeformat(free)} free for {settings.HOME}"
    if free >= LOW_DISK:
        return CheckResult("Disk", "ok", detail)
    remedy = "Free some space, purge conversations, or set transcript_archive_retention_days."
    return CheckResult("Disk", "failed" if free < NO_DISK else "warning", detail, remedy)


def _key() -> CheckResult:
    opened = 0
    try:
        keys.verify()
        for column, rows in keys.sealed_rows():
            for row in rows:
                sealing.unseal(row, column)
                opened += 1
    except keys.KeyProblem as problem:
        return _from_message("Encryption key", str(problem))
    return CheckResult("Encryption key", "ok", f"{keys.location()} opens every stored secret ({opened})")


def _file_modes() -> CheckResult:
    """Checks who may read the keys and logins, which may have been copied or linked from elsewhere."""
    secrets = settings.HOME.glob("*.key*")
    exposed = [str(path) for path in secrets if os.path.isfile(path) and path.stat().st_mode & 0o077]
    reports = [nodes.local().accounts.examine(account.config) for account in Account.objects.all()]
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


def _program() -> CheckResult:
    status, tested = cli_program.status(), descriptor.get().tested_version
    if status.problem:
        return _from_message("Claude Code", status.problem)
    if status.version != tested:
        detail = f"{status.version} at {status.path}. This release was tested with {tested}."
        return CheckResult("Claude Code", "warning", detail, "Try it with `commander doctor --cli`.")
    return CheckResult("Claude Code", "ok", f"{status.version} at {status.path}")


def _account(account: Account) -> CheckResult:
    check = f"Account {account.name}"
    folder = nodes.local().accounts.examine(account.config)
    if folder.is_gone and TranscriptFile.objects.filter(account=account).exists():
        remedy = "If it has moved, change the account's config folder in admin. Its history follows."
        return CheckResult(check, "failed", f"Its config folder {account.config_dir} is gone", remedy)
    if folder.problems:
        return CheckResult(check, "failed", " ".join(folder.problems), "Fix or remove it.")
    status = accounts.status(account)
    if status.logged_in is None:
        return _from_message(check, f"Its login is unknown: {status.detail}")
    if not status.logged_in:
        return CheckResult(check, "failed", "Not logged in", status.detail)
    return CheckResult(check, "ok", f"Logged in ({status.method})")


def _managed_settings() -> Iterator[CheckResult]:
    """Checks an organisation's settings. Most machines have none, and then it says nothing."""
    check = "Managed settings"
    managed = nodes.local().accounts.managed_settings()
    if managed.problems:
        yield CheckResult(
            check, "warning", " ".join(managed.problems), "Tell whoever manages Claude Code here."
        )
    if blocker := managed.hook_blocker:
        detail = (
            f"{blocker} is set in {managed.folder}, so spend caps, limits on tools and approvals cannot work"
        )
        yield CheckResult(check, "failed", detail, "Ask whoever manages Claude Code here to allow hooks.")
    elif managed.settings:
        yield CheckResult(check, "ok", f"Those in {managed.folder} allow hooks")


def _sandbox() -> CheckResult:
    if problem := nodes.local().shell.sandbox_problem():
        failure = _from_message("Sandbox", problem)
        return CheckResult(failure.check, "warning", failure.detail, failure.remedy)
    return CheckResult("Sandbox", "ok", "Available")


def _server() -> CheckResult:
    if home.is_locked(settings.HOME / "server.lock"):
        return CheckResult("Server", "ok", "Running")
    return CheckResult("Server", "warning", "Not running", "Start it with `commander serve`.")
