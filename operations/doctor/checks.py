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
from operations.doctor.findings import Finding
from personas import descriptor
from transcripts.models import TranscriptFile

LOW_DISK = 2 << 30
NO_DISK = 200 << 20


def run() -> Iterator[Finding]:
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


def _from_message(check: str, message: str) -> Finding:
    """Commander's refusals give the cause in their first sentence, and then the next step."""
    cause, stop, remedy = message.replace("\n", ". ").replace(".. ", ". ").partition(". ")
    return Finding(check, "failed", cause + stop.strip(), remedy)


def _database() -> Finding:
    restore = "Restore a backup into a new home with `commander restore`."
    try:
        startup.prepare()
        if connection.vendor == "postgresql":
            return Finding("Database", "ok", f"PostgreSQL, {connection.settings_dict['NAME']}")
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check(1)")
            (verdict,) = cursor.fetchone()
    except ImproperlyConfigured as error:
        return _from_message("Database", str(error))
    except DatabaseError as error:
        return Finding("Database", "failed", str(error), f"If the disk is not full, it is damaged. {restore}")
    if verdict != "ok":
        return Finding("Database", "failed", f"It is damaged: {verdict}", restore)
    return Finding("Database", "ok", f"SQLite, {connection.settings_dict['NAME']}")


def _disk() -> Finding:
    free = shutil.disk_usage(settings.HOME).free
    detail = f"{filesizeformat(free)} free for {settings.HOME}"
    if free >= LOW_DISK:
        return Finding("Disk", "ok", detail)
    remedy = "Free some space, purge conversations, or set transcript_archive_retention_days."
    return Finding("Disk", "failed" if free < NO_DISK else "warning", detail, remedy)


def _key() -> Finding:
    opened = 0
    try:
        keys.verify()
        for column, rows in keys.sealed_rows():
            for row in rows:
                sealing.unseal(row, column)
                opened += 1
    except keys.KeyProblem as problem:
        return _from_message("Encryption key", str(problem))
    return Finding("Encryption key", "ok", f"{keys.location()} opens every stored secret ({opened})")


def _file_modes() -> Finding:
    """The home itself is closed at every start, but these may be copied or linked from elsewhere."""
    secrets = settings.HOME.glob("*.key*")
    exposed = [str(path) for path in secrets if os.path.isfile(path) and path.stat().st_mode & 0o077]
    reports = [nodes.local().accounts.examine(account.config) for account in Account.objects.all()]
    exposed += [report.exposed_login for report in reports if report.exposed_login]
    if exposed:
        detail = f"Other users may read {', '.join(exposed)}"
        return Finding("File modes", "failed", detail, "Run `chmod 600` on each.")
    if foreign := [str(path) for path in settings.HOME.iterdir() if _is_foreign(path)]:
        remedy = f"Run `sudo chown -R {os.geteuid()}` on each, and do not run Commander with sudo."
        return Finding("File modes", "failed", f"Another user owns {', '.join(foreign)}", remedy)
    return Finding("File modes", "ok", f"The home is {stat.filemode(settings.HOME.stat().st_mode)}")


def _is_foreign(path: Path) -> bool:
    return os.path.exists(path) and path.stat().st_uid != os.geteuid()


def _program() -> Finding:
    status, tested = cli_program.status(), descriptor.get().tested_version
    if status.problem:
        return _from_message("Claude Code", status.problem)
    if status.version != tested:
        detail = f"{status.version} at {status.path}. This release was tested with {tested}."
        return Finding("Claude Code", "warning", detail, "Try it with `commander doctor --cli`.")
    return Finding("Claude Code", "ok", f"{status.version} at {status.path}")


def _account(account: Account) -> Finding:
    check = f"Account {account.name}"
    folder = nodes.local().accounts.examine(account.config)
    if folder.is_gone and TranscriptFile.objects.filter(account=account).exists():
        remedy = "If it has moved, change the account's config folder in admin. Its history follows."
        return Finding(check, "failed", f"Its config folder {account.config_dir} is gone", remedy)
    if folder.problems:
        return Finding(check, "failed", " ".join(folder.problems), "Fix or remove it.")
    status = accounts.status(account)
    if status.logged_in is None:
        return _from_message(check, f"Its login is unknown: {status.detail}")
    if not status.logged_in:
        return Finding(check, "failed", "Not logged in", status.detail)
    return Finding(check, "ok", f"Logged in ({status.method})")


def _managed_settings() -> Iterator[Finding]:
    """Most machines have none, and then there is nothing to say."""
    check = "Managed settings"
    managed = nodes.local().accounts.managed_settings()
    if managed.problems:
        yield Finding(check, "warning", " ".join(managed.problems), "Tell whoever manages Claude Code here.")
    if blocker := managed.hook_blocker:
        detail = (
            f"{blocker} is set in {managed.folder}, so spend caps, limits on tools and approvals cannot work"
        )
        yield Finding(check, "failed", detail, "Ask whoever manages Claude Code here to allow hooks.")
    elif managed.settings:
        yield Finding(check, "ok", f"Those in {managed.folder} allow hooks")


def _sandbox() -> Finding:
    if problem := nodes.local().shell.sandbox_problem():
        failure = _from_message("Sandbox", problem)
        return Finding(failure.check, "warning", failure.detail, failure.remedy)
    return Finding("Sandbox", "ok", "Available")


def _server() -> Finding:
    if home.is_locked(settings.HOME / "server.lock"):
        return Finding("Server", "ok", "Running")
    return Finding("Server", "warning", "Not running", "Start it with `commander serve`.")
