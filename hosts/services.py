"""Adds, changes and removes the hosts that admins look after."""

from django.core.exceptions import ValidationError
from django.db import transaction

from common.errors import Conflict, NotFound
from core import accounts, audit, changes, deletion, projects
from core.models import HOSTS_TOPIC, Host
from hosts import commands, links, losing

MAX_NAMED = 5


def named(name: str) -> Host:
    if host := Host.objects.exclude(phase=Host.Phase.GONE).filter(name=name).first():
        return host
    raise NotFound(f"There is no host named {name!r}. `commander hosts list` names them.")


def validate(host: Host) -> None:
    require_unpooled(host)
    try:
        host.command = commands.words_of(host.command)
    except ValidationError as error:
        raise ValidationError({"command": error.messages}) from None
    if not (host.command and host.command[0]):
        raise ValidationError({"command": "Give a command, such as: ssh build commander node"})
    if not host.name.isprintable():
        raise ValidationError({"name": "Use one line, without control characters."})
    host.full_clean(exclude=["pool"])


@transaction.atomic
def save(*, actor: audit.Actor, host: Host) -> Host:
    """Creates or changes a host. The server then connects to it, and installs its code there if need be."""
    before = Host.objects.select_for_update().filter(pk=host.pk).first()
    if host.pk and before is None:
        raise NotFound("This host has been removed.")
    validate(host)
    if before is None:
        host.save()
    else:  # the link writes the other columns
        host.program = before.program if host.command == before.command else ""
        host.save(update_fields=["name", "command", "program"])
    # Only the program is logged, since an argument may be a secret.
    audit.record(actor, "host.change" if before else "host.create", host, program=host.command[0])
    changes.announce(HOSTS_TOPIC, projects.TOPIC, accounts.TOPIC)
    return host


def retry(*, actor: audit.Actor, host: Host) -> None:
    """Has the server try an offline or lost host now."""
    losing.try_again(actor=actor, host=host)
    links.wake(host.pk)


def require_unpooled(host: Host) -> None:
    if host.is_pooled:
        raise Conflict(
            f"{host} belongs to a pool, and goes with its worktree. Remove that on the Work page.",
            code="POOLED_HOST",
        )


def require_unused(host: Host) -> None:
    require_unpooled(host)
    for kind, rows in (("projects", host.projects), ("accounts", host.accounts)):
        if names := list(rows.values_list("name", flat=True)[:MAX_NAMED]):
            raise Conflict(f"{host} still has {kind}: {', '.join(names)}. Remove them first.", code="IN_USE")
    if ids := list(host.launches.order_by().values_list("session", flat=True).distinct()[:MAX_NAMED]):
        numbers = ", ".join(map(str, ids))
        raise Conflict(f"These sessions ran on {host}: {numbers}. Delete them first.", code="IN_USE")


@transaction.atomic
def delete(*, actor: audit.Actor, host: Host) -> None:
    """Forgets a host. Nothing on that machine is removed."""
    list(Host.objects.select_for_update().filter(pk=host.pk))
    deletion.check(host)
    audit.record(actor, "host.delete", host)
    host.delete()
    changes.announce(HOSTS_TOPIC)
