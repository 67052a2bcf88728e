"""Which secrets a host may be given: those granted to it, or to its pool. The server has them all."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Model, Q, QuerySet

from common.errors import Forbidden
from core import audit, changes
from core.models import HOSTS_TOPIC, POOLS_TOPIC, Host, Pool

Secret = TypeVar("Secret", bound=Model)  # a row with `hosts` and `pools`, such as a vault entry

SENT_PROVIDERS = ("anthropic", "datashield_auth")  # the server alone uses every other integration


class NotGranted(Forbidden):
    code = "NOT_GRANTED"


def among(rows: QuerySet[Secret], host_id: int | None) -> QuerySet[Secret]:
    if host_id is None:
        return rows
    granted = rows.model._default_manager.filter(Q(hosts=host_id) | Q(pools__hosts=host_id))
    return rows.filter(pk__in=granted.values("pk"))


def lack(row: Model, host_id: int | None, pool: Pool | None = None) -> str | None:
    """Why a machine may not be given this secret, if it may not. `pool` stands for a host yet to be made."""
    rows: QuerySet[Any] = type(row)._default_manager.filter(pk=row.pk)
    secret = f"the {row._meta.verbose_name} '{row}'"
    if pool:
        return None if rows.filter(pools=pool).exists() else _not_granted(secret, f"the pool {pool}")
    return None if host_id is None or among(rows, host_id).exists() else wording(secret, host_id)


def wording(secret: str, host_id: int) -> str:
    host = Host.objects.get(pk=host_id)
    return _not_granted(secret, f"the pool {host.pool}" if host.pool else f"the host {host}")


def _not_granted(secret: str, grantee: str) -> str:
    return f"{secret} is not granted to {grantee}. An admin can grant it on its page in admin"


def require(row: Model, host_id: int | None, pool: Pool | None = None) -> None:
    if reason := lack(row, host_id, pool):
        raise NotGranted(f"{reason[0].upper()}{reason[1:]}.")


@transaction.atomic
def replace(*, actor: audit.Actor, grantee: Host | Pool, **granted: Iterable[Any]) -> None:
    """Sets its `vault_entries`, `integrations` or `mcp_servers`. A host may have kept what it was given."""
    for name, rows in granted.items():
        held = getattr(grantee, name)
        before, after = set(held.all()), set(rows)
        if before != after:
            held.set(after)
            added, removed = sorted(map(str, after - before)), sorted(map(str, before - after))
            audit.record(actor, "vault.grant", grantee, kind=name, added=added, removed=removed)
            changes.announce(HOSTS_TOPIC if isinstance(grantee, Host) else POOLS_TOPIC)
