"""Checks a machine that runs agents: a host, or the server's own for `commander doctor`."""

from collections.abc import Iterator

from django.template.defaultfilters import filesizeformat

from common.errors import Refusal
from core import accounts, cli_program, nodes
from core.findings import CheckResult
from core.models import Account, Host
from personas import descriptor
from transcripts.models import TranscriptFile

LOW_DISK = 2 << 30
NO_DISK = 200 << 20
OLDEST_GIT = (2, 38)
NOTABLE_LEAD_S = 30


def of_host(host: Host) -> Iterator[CheckResult]:
    """Every check of a host, over the link that this process has to it."""
    try:
        yield from _machine(host)
        yield program(host.pk)
        yield from managed_settings(host.pk)
        if not host.is_pooled:  # a container takes the sandbox's place, and borrows its accounts
            yield sandbox(host.pk)
            yield from _accounts(host)
    except Refusal as refusal:
        is_known = host.problem and host.state != Host.State.ONLINE
        yield CheckResult("Link", "failed", host.problem if is_known else str(refusal))


def on_own_link(host: Host) -> Iterator[CheckResult]:
    """The same from a command, which has no link yet. It installs nothing."""
    if host.state == Host.State.LOST:
        yield CheckResult("Link", "warning", "Declared lost", "If it is back, run `commander hosts retry`.")
        return
    try:
        link = nodes.connect(host)
    except Refusal as refusal:
        remedy = "If its node is missing or of another version, run `commander hosts install`."
        yield CheckResult("Link", "failed", str(refusal), remedy)
        return
    with nodes.visiting(host.pk, link):
        yield from of_host(host)


def _machine(host: Host) -> Iterator[CheckResult]:
    node = nodes.of(host.pk)
    machine, lead_s = node.shell.examine(str(node.home)), nodes.clock_lead_s(host.pk)
    clock = f". Its clock is {abs(lead_s):.0f} s {'ahead' if lead_s > 0 else 'behind'}, which does no harm"
    yield CheckResult("Link", "ok", machine.system + (clock if abs(lead_s) > NOTABLE_LEAD_S else ""))
    yield disk(machine.free_bytes, str(node.home), "Free some space there.")
    if machine.shell_problem:
        yield CheckResult.from_message("Login shell", machine.shell_problem, "warning")
    yield git(machine.git_version)


def git(version: tuple[int, int] | None) -> CheckResult:
    remedy = "Install git {}.{} or later, for diffs, worktrees and landing.".format(*OLDEST_GIT)
    if version is None:
        return CheckResult("git", "failed", "Not found", remedy)
    if version < OLDEST_GIT:
        return CheckResult("git", "failed", "{}.{}".format(*version), remedy)
    return CheckResult("git", "ok", "{}.{}".format(*version))


def _accounts(host: Host) -> Iterator[CheckResult]:
    if not host.accounts.exists():
        yield CheckResult("Accounts", "warning", "It has none", "Add one on the Accounts page, and log in.")
    for row in host.accounts.all():
        yield account(row)
        if exposed := nodes.of(host.pk).accounts.examine(row.config).exposed_login:
            yield CheckResult(
                "File modes", "failed", f"Other users may read {exposed}", "Run `chmod 600` on it."
            )


def disk(free: int, folder: str, remedy: str) -> CheckResult:
    detail = f"{filesizeformat(free)} free for {folder}"
    if free >= LOW_DISK:
        return CheckResult("Disk", "ok", detail)
    return CheckResult("Disk", "failed" if free < NO_DISK else "warning", detail, remedy)


def program(host_id: int | None) -> CheckResult:
    status, tested = cli_program.status(host_id), descriptor.get().tested_version
    if status.problem:
        return CheckResult.from_message("Claude Code", status.problem)
    if status.version != tested:
        detail = f"{status.version} at {status.path}. This release was tested with {tested}."
        remedy = "" if host_id else "Try it with `commander doctor --cli`."
        return CheckResult("Claude Code", "warning", detail, remedy)
    return CheckResult("Claude Code", "ok", f"{status.version} at {status.path}")


def account(row: Account) -> CheckResult:
    check = f"Account {row.name}"
    folder = nodes.of(row.host_id).accounts.examine(row.config)
    if folder.is_gone and TranscriptFile.objects.filter(account=row).exists():
        remedy = "If it has moved, change the account's config folder in admin. Its history follows."
        return CheckResult(check, "failed", f"Its config folder {row.config_dir} is gone", remedy)
    if folder.problems:
        return CheckResult(check, "failed", " ".join(folder.problems), "Fix or remove it.")
    status = accounts.status(row)
    if status.logged_in is None:
        return CheckResult.from_message(check, f"Its login is unknown: {status.detail}")
    if not status.logged_in:
        return CheckResult(check, "failed", "Not logged in", status.detail)
    return CheckResult(check, "ok", f"Logged in ({status.method})")


def managed_settings(host_id: int | None) -> Iterator[CheckResult]:
    """Checks an organisation's settings. Most machines have none, and then it says nothing."""
    check = "Managed settings"
    managed = nodes.of(host_id).accounts.managed_settings()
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


def sandbox(host_id: int | None) -> CheckResult:
    if problem := nodes.of(host_id).shell.sandbox_problem():
        return CheckResult.from_message("Sandbox", problem, "warning")
    return CheckResult("Sandbox", "ok", "Available")
